"""Licences that REUSE.toml and .reuse/dep5 declare for paths (https://reuse.software/spec/)."""

import posixpath
import re
import tomllib
from fnmatch import fnmatchcase
from functools import lru_cache, reduce

import msgspec

from builder._history.licenses.expressions import UNKNOWN, Expression, both, parse
from builder._history.licenses.folders import Snapshot

_Rules = list[tuple[list[str], Expression]]


class _Annotation(msgspec.Struct):
    path: str | list[str]
    licenses: str | list[str] = msgspec.field(default=[], name="SPDX-License-Identifier")


def declared(snapshot: Snapshot, folders: list[str], path: str) -> Expression | None:
    """From the nearest of the folders that declares one. Within a file, the last rule holds."""
    for folder in folders:
        if "REUSE.toml" in snapshot.names(folder):
            parts = path.removeprefix(folder).lstrip("/").split("/")
            for globs, expression in _toml(snapshot.read(posixpath.join(folder, "REUSE.toml"))):
                if any(_matches(glob, parts) for glob in globs):
                    return expression
    if ".reuse/" in snapshot.names(""):
        for globs, expression in _dep5(snapshot.read(".reuse/dep5") or b""):
            if any(fnmatchcase(path, glob) for glob in globs):
                return expression
    return None


def _matches(glob: str, parts: list[str]) -> bool:
    """One star stays within a folder, and two do not."""
    path, glob = "/".join(parts), glob.replace("[", "[[]").replace("?", "[?]")
    if "**" in glob:
        return fnmatchcase(path, glob) or fnmatchcase(path, glob.replace("**/", ""))
    return glob.count("/") == len(parts) - 1 and fnmatchcase(path, glob)


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


@lru_cache(maxsize=32)
def _toml(content: bytes | None) -> _Rules:
    try:
        tables = tomllib.loads((content or b"?").decode("utf-8-sig")).get("annotations", [])
        annotations = msgspec.convert(tables, list[_Annotation])
    except (ValueError, RecursionError):
        return [(["**"], UNKNOWN)]
    return [
        (_listed(each.path), reduce(both, map(parse, _listed(each.licenses))))
        for each in reversed(annotations)
        if each.licenses
    ]


@lru_cache(maxsize=32)
def _dep5(content: bytes) -> _Rules:
    from email.parser import HeaderParser  # Slow to import, and few projects have this file.

    text = re.sub(r"(?m)^#.*\n", "", content.decode(errors="replace"))
    paragraphs = map(HeaderParser().parsestr, reversed(re.split(r"\n\s*\n", text)))
    return [
        (each["Files"].split(), parse(each.get("License", "").partition("\n")[0]))
        for each in paragraphs
        if each["Files"]
    ]
