"""Chooses among Java's test files by the names that they mention."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from msgspec.structs import replace

from builder._execution.ecosystem import Project, Selection
from builder._execution.ecosystems.compiled import distinct
from builder._execution.selection import usual_selections
from builder._syntax import file_role

_TESTS = re.compile(
    r"@\w*Test(Factory|Template)?\b|@(Theory|Property|RunWith)\b"
    r"|\b(extends|implements) +\w*(Test|Spec)"
)
_SUBCLASSES = 6


def stem(path: str) -> str:
    return PurePosixPath(path).stem


def class_name(path: str, text: str) -> str:
    package = re.search(r"(?m)^package +([\w.]+) *;", text)
    return f"{package[1]}.{stem(path)}" if package else stem(path)


def selections(project: Project) -> list[Selection]:
    """The tests of an abstract class are run in the subclasses that are nearest to the defect."""
    paths = [p for p in project.checkout.paths() if p.endswith(".java") and file_role(p) == "test"]
    texts = {path: project.checkout.text(path) for path in paths}
    suite = {path: text for path, text in texts.items() if _TESTS.search(text)}
    stems = [stem(path) for path in project.sources]

    def closest(files: Iterable[str]) -> list[str]:
        concrete = sorted(path for path in files if not _is_abstract(path, suite[path]))
        concrete.sort(key=lambda path: not _mentions(suite[path], stems))
        concrete.sort(key=lambda path: not any(name in stem(path) for name in stems))
        return concrete[:_SUBCLASSES]

    found = []
    for selection in usual_selections(project, suite.__contains__):
        abstract = [p for p in selection.files if _is_abstract(p, texts.get(p, ""))]
        files = (
            set(selection.files).difference(abstract).union(closest(_subclasses(abstract, suite)))
        )
        found.append(replace(selection, files=tuple(sorted(files))))
    changed = [path for path in project.test_files if path in texts]
    users = [path for path, text in suite.items() if _mentions(text, map(stem, changed))]
    wider = {*_subclasses(changed, suite), *users}.difference(changed)
    return distinct([*found, Selection(files=tuple(sorted(closest(wider))))])


def needed_by(files: Iterable[str], texts: Mapping[str, str], more: str = "") -> set[str]:
    """These files, and all of `texts` that they or the words of `more` lead to."""
    by_name: dict[str, list[str]] = {}
    for path in texts:
        by_name.setdefault(stem(path), []).append(path)
    found = set(files)
    pending = [more, *(texts[path] for path in found)]
    while pending:
        code = re.sub(r"(?s)/\*\*.*?\*/", "", pending.pop())
        for name in by_name.keys() & set(re.findall(r"\w+", code)):
            paths = by_name.pop(name)
            found.update(paths)
            pending += [texts[path] for path in paths]
    return found


def _mentions(text: str, names: Iterable[str]) -> bool:
    return any(name in text and re.search(rf"\b{re.escape(name)}\b", text) for name in names)


def _is_abstract(path: str, text: str) -> bool:
    return bool(
        re.search(rf"\b(abstract +(\w+ +)?class|interface) +{re.escape(stem(path))}\b", text)
    )


def _subclasses(paths: Iterable[str], suite: Mapping[str, str]) -> set[str]:
    found: set[str] = set()
    while names := "|".join(re.escape(stem(path)) for path in paths):
        pattern = re.compile(rf"\b(extends|implements)\s+({names})\b")
        paths = [path for path, text in suite.items() if path not in found and pattern.search(text)]
        found.update(paths)
    return found
