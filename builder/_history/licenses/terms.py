"""Puts together what a file's header, REUSE and its nearest licence files say."""

import posixpath
import re
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from builder._history.licenses.expressions import UNKNOWN, Expression, both, names_in, spell
from builder._history.licenses.folders import Snapshot, granted, license_files
from builder._history.licenses.headers import HEADER_BYTES, read_header
from builder._history.licenses.reuse import declared
from builder._history.licenses.texts import standard_texts

_NOTICE = re.compile(r"(?i)notice(?:\.(?:md|txt|rst))?")
_RIDER = re.compile(rb"(?i)commons\s+clause|non-?commercial\s+(?:use|purposes)\s+only")
# Other people's code, for which the licence of the project around it does not speak.
_BUNDLED = re.compile(r"(?i)(?:.*/)?(?:_?vendor(?:ed)?|(?:third|3rd)[-_]?party|node_modules)")


class _Terms(NamedTuple):
    expression: Expression
    # The files that grant it, and any text to ship that no such file holds.
    files: list[str]
    extra: dict[str, bytes]


def license_of(files: Iterable[tuple[Snapshot, str]]) -> str:
    """The SPDX expression that holds for all these files, or "" if that of one is unknown."""
    return spell(reduce(both, (_terms(snapshot, path).expression for snapshot, path in files)))


def license_texts(files: Iterable[tuple[Snapshot, str]]) -> dict[str, bytes]:
    """The licence and notice files that must travel with these files, by path."""
    texts: dict[str, bytes] = {}
    for snapshot, path in files:
        terms = _terms(snapshot, path)
        # Apache-2.0 requires that a NOTICE file travel with the code.
        names = terms.files + (_notices(snapshot, _folders(path)) if terms.expression else [])
        texts |= {name: snapshot.read(name) or b"" for name in names} | terms.extra
    return texts


def _terms(snapshot: Snapshot, path: str) -> _Terms:
    folders = _folders(path)
    source = snapshot.read(f"{path}.license" if snapshot.has(f"{path}.license") else path)
    header = read_header((source or b"")[:HEADER_BYTES])
    home, files = _nearest(snapshot, folders)
    inherited = granted(snapshot, home, files, path) if files else UNKNOWN
    tags = [each for each in (header.tagged, declared(snapshot, folders, path)) if each is not None]
    spelled = [] if header.spelled is None else [header.spelled]
    if tags:
        files = [file for file in files if "LICENSES/" not in file]
    # A project that adds terms to a licence often leaves its files' tags as they were.
    parts = tags if tags and (inherited or not files) else [inherited] * bool(files)
    expression = reduce(both, parts + spelled) if parts or spelled else UNKNOWN
    names = names_in(expression)
    if not any(name.startswith(header.copyleft) for name in names) or any(
        _RIDER.search(snapshot.read(name) or b"") for name in _notices(snapshot, folders)
    ):
        return _Terms(UNKNOWN, files, {})
    extra = {}
    for name in sorted(names - names_in(inherited) if files else names):
        if text := _reuse_text(snapshot, folders, name):
            if name in standard_texts() and names_in(granted(snapshot, "", [text], path)) != {name}:
                return _Terms(UNKNOWN, files, {})
            files.append(text)
            continue
        extra[f"{path}.license"] = header.text.encode()
        if tags and name in standard_texts():
            extra[f"LICENSES/{name}.txt"] = standard_texts()[name].encode()
    return _Terms(expression, files, extra)


def _folders(path: str) -> list[str]:
    """Those that hold a path, the nearest first."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]


def _nearest(snapshot: Snapshot, folders: list[str]) -> tuple[str, list[str]]:
    for folder in folders:
        if (files := license_files(snapshot, folder)) or _BUNDLED.fullmatch(folder):
            return folder, files
    return "", []


def _notices(snapshot: Snapshot, folders: list[str]) -> list[str]:
    return [
        posixpath.join(folder, name)
        for folder in folders
        for name in filter(_NOTICE.fullmatch, snapshot.names(folder))
    ]


def _reuse_text(snapshot: Snapshot, folders: list[str], name: str) -> str:
    paths = (
        posixpath.join(folder, "LICENSES", name + suffix)
        for folder in folders
        for suffix in (".txt", ".md", "")
    )
    return next(filter(snapshot.has, paths), "")
