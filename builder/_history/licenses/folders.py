"""What the licence files of one folder grant."""

import posixpath
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from builder._history.licenses.expressions import UNKNOWN, Expression, all_of
from builder._history.licenses.remarks import (
    PERMISSIVE_NAME,
    THE_REST,
    Remark,
    copyleft_in,
    is_offer,
    remarks_in,
)
from builder._history.licenses.texts import find_texts
from builder._limits import LICENSE_BYTES
from builder._records.licenses import PERMISSIVE_LICENSES

_KINDS = r"(?:(?:un)?licen[cs]e|licensing|copying|copyright|eula)"
_FILE_NAME = re.compile(rf"(?i)(?:[\w.-]+[-_.])?{_KINDS}(?:[-_. ][\w. -]+)?")
_PLAIN_NAME = re.compile(r"(?i)(?:licen[cs]e|copying|copyright)(?:\.(?:txt|md|markdown|rst|adoc))?")
_NOT_OURS = re.compile(
    r"(?i)third|3rd|depend|vendor|bundle|header|docs?\b|template|check"
    r"|\.(?:pyi?|[cm]?[jt]sx?|go|rs|rb|php|java|cs|[ch](?:pp|c)?|sh|json|toml|ya?ml|xml|tpl|spdx"
    r"|license|svg|png|vue|css|snap|cmake|gradle|kts?)$"
)
_GRANT = re.compile(r"(?i)\b(?:follow\w*|below|this licen[cs]e)\b")


class Snapshot(NamedTuple):
    """A commit's files."""

    # The names in a folder, "" being the root. Those of folders end in a slash.
    names: Callable[[str], Mapping[str, object]]
    # None for a file that is absent, too large or a broken link.
    read: Callable[[str], bytes | None]

    def has(self, path: str) -> bool:
        folder, name = posixpath.split(path.rstrip("/"))
        return name in self.names(folder) or f"{name}/" in self.names(folder)


class _Document(NamedTuple):
    licenses: frozenset[str]
    # The remarks before the first standard text, and all of them.
    preface: tuple[Remark, ...]
    remarks: tuple[Remark, ...]


def license_files(snapshot: Snapshot, folder: str) -> list[str]:
    """A folder's own licence files or, failing those, the ones in its REUSE folder."""
    names = list(filter(_is_license_file, snapshot.names(folder)))
    if not names and "LICENSES/" in snapshot.names(folder):
        inner = snapshot.names(posixpath.join(folder, "LICENSES"))
        names = [f"LICENSES/{name}" for name in inner if not name.endswith("/")]
    return [posixpath.join(folder, name) for name in sorted(names)]


@lru_cache(maxsize=8192)
def _is_license_file(name: str) -> bool:
    return bool(_FILE_NAME.fullmatch(name)) and not _NOT_OURS.search(name)


def granted(snapshot: Snapshot, folder: str, files: list[str], path: str) -> Expression:
    """The licence that these files of a folder give to a path within it."""
    documents = {file: _read(snapshot.read(file)) for file in files}
    at_once: set[str] = set()
    named: set[str] = set()
    offered = False
    for file, document in documents.items():
        name = posixpath.basename(file)
        if not document or not _covers(document, snapshot, folder, path):
            return UNKNOWN
        if not document.licenses and not _is_pointer(name, document):
            return UNKNOWN
        offers = _PLAIN_NAME.fullmatch(name) and _offers(document)
        offered = offered or bool(offers)
        for spdx in document.licenses:
            if offers:
                named.add(spdx)
            elif _PLAIN_NAME.fullmatch(name) or "LICENSES/" in file:
                at_once.add(spdx)
            elif _family(spdx) in name.upper().replace("LESSER", "LGPL"):
                (named if len(document.licenses) == 1 else at_once).add(spdx)
            # LICENSE.jquery is for a bundled library: it can restrict, but it grants nothing.
            elif spdx not in PERMISSIVE_LICENSES:
                at_once.add(spdx)
    return _join(at_once, named, offered)


def _join(at_once: set[str], named: set[str], offered: bool) -> Expression:
    """Files named for their licence are a choice, if the project says so or all are permissive."""
    if not at_once and (offered or named <= set(PERMISSIVE_LICENSES)):
        return frozenset(frozenset([spdx]) for spdx in named)
    every = at_once | named
    # The third LGPL is shipped beside the GPL, which it amends.
    return all_of(every - {"GPL-3.0"} if "LGPL-3.0" in every else every)


@lru_cache(maxsize=256)
def _read(content: bytes | None) -> _Document | None:
    if content is None or len(content) > LICENSE_BYTES:
        return None
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    licenses, passages = find_texts(text)
    remarks = [tuple(remarks_in(passage)) for passage in passages]
    return _Document(licenses, remarks[0], tuple(each for part in remarks for each in part))


def _covers(document: _Document, snapshot: Snapshot, folder: str, path: str) -> bool:
    """Whether every remark is harmless, or is an exception for some other path."""
    for remark in document.remarks:
        named = [
            name.strip("/")
            for name in remark.paths
            if name.endswith("/")
            or snapshot.has(posixpath.join(folder, name))
            or f"/{name}/" in f"/{path}/"
        ]
        if any(f"/{name}/" in f"/{path}/" for name in named):
            return False
        if not (named or remark.harmless or _names_its_texts(remark, document)):
            return False
        # "The files in sdk/ are licensed as follows" says nothing for the others.
        grants = _GRANT.search(remark.text) or PERMISSIVE_NAME.search(remark.text)
        rest = any(THE_REST.search(each.text) for each in document.remarks)
        if named and grants and remark in document.preface and not rest:
            return False
    return True


def _offers(document: _Document) -> bool:
    """Whether it opens by offering a choice, in words that name each text that follows."""
    return any(
        is_offer(remark.text)
        and not remark.paths
        and all(_family(spdx) in remark.text.upper() for spdx in document.licenses)
        for remark in document.preface[:4]
    )


def _family(spdx: str) -> str:
    return spdx.partition("-")[0].upper()


def _names_its_texts(remark: Remark, document: _Document) -> bool:
    """An offer, or a title such as "GPL v3" over a text that is not permissive anyway."""
    if is_offer(remark.text):
        return _offers(document)
    is_title = len(remark.text.split()) <= 8 and copyleft_in(remark.text)
    return bool(is_title and document.licenses - set(PERMISSIVE_LICENSES))


def _is_pointer(name: str, document: _Document) -> bool:
    """A file with no licence text may credit the authors, or refer to the files beside it."""
    said = " ".join(remark.text for remark in document.remarks)
    is_credit = name.upper().startswith("COPYRIGHT") and "rights reserved" not in said.lower()
    return is_credit or bool(PERMISSIVE_NAME.search(said))
