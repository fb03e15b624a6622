"""Chooses the tests that could show a defect, cheapest first."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from builder._execution.ecosystem import Project, Selection
from builder._syntax import file_role, language_of

_READERS = 5
_NEIGHBOURS = 12
_SUPPORT = re.compile(
    r"(^|/)(conftest\.py|__init__\.py|_*(helpers?|utils?|setup|common)\.\w+)$"
    r"|(^|/)(fixtures?|test_?data|__mocks__|__snapshots__)/|\.(test-d|tst|d)\.ts$"
)


def holds_tests(path: str) -> bool:
    return language_of(path) is not None and not _SUPPORT.search(path)


def usual_selections(
    project: Project, is_runnable: Callable[[str], bool] = holds_tests
) -> list[Selection]:
    """The changed tests by name, their whole files, and then the files that use changed data."""
    changed = [path for path in project.test_files if is_runnable(path)]
    named = [test for test in project.tests if test.name]  # The others are data.
    inline = [test.path for test in named if file_role(test.path) != "test"]
    files = tuple(sorted({*changed, *inline}))
    data = [path for path in project.test_files if path not in files]
    names = {re.split(r"\.|::", test.name)[-1] for test in named if test.path in files}
    found = [Selection(files=files, names=tuple(sorted(names))), Selection(files=files)]
    if data:
        paths = project.checkout.paths()
        suite = [path for path in paths if file_role(path) == "test" and is_runnable(path)]
        stems = tuple(sorted({_stem(path) for path in data} - {"__init__", "conftest", ""}))
        readers = tuple(sorted({*files, *_readers(project, data, suite)}))
        found += [Selection(files=readers, mentions=stems), Selection(files=readers)]
        found.append(Selection(files=_neighbours(project, data, suite)))
    distinct = [each for index, each in enumerate(found) if each not in found[:index]]
    return [each for each in distinct if each.files]


def _stem(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0]


def _readers(project: Project, data: list[str], suite: list[str]) -> list[str]:
    """The tests that a snapshot is named after, or that name a data file or else its folder."""
    texts = {path: project.checkout.text(path) for path in suite}
    found: list[str] = []
    for path in map(PurePosixPath, data[:50]):
        owners = [test for test in suite if _stem(test) in (_stem(path.name), path.parent.name)]
        for word in (_stem(path.name), *reversed(path.parent.parts[1:])):
            pattern = re.compile(rf"""["'`/]{re.escape(word)}(\.[\w.]+)?["'`/]""")
            if language_of(path.name) and word == _stem(path.name):
                pattern = re.compile(rf"{pattern.pattern}|\b(import|from) .*\b{re.escape(word)}\b")
            if readers := [test for test in suite if word and pattern.search(texts[test])]:
                owners += _closest(readers, [str(path), *project.sources])[:_READERS]
                break
        found += owners
    return list(dict.fromkeys(found))[: 2 * _READERS]


def _neighbours(project: Project, data: list[str], suite: list[str]) -> tuple[str, ...]:
    """For a change that no test names, such as one to conftest.py."""
    words = {_stem(path) for path in project.sources}
    words |= {word for test in project.tests for word in re.findall(r"\w+", test.name)}
    pattern = re.compile(rf"\b({'|'.join(map(re.escape, sorted(words)))})\b")
    ranked = _closest(suite, [*data, *project.sources])
    ranked.sort(key=lambda path: not pattern.search(project.checkout.text(path)))
    return tuple(sorted(ranked[:_NEIGHBOURS]))


def _closest(paths: Iterable[str], others: list[str]) -> list[str]:
    """Those first whose paths share the most words with the others."""
    words = set(re.findall(r"[a-z]+", " ".join(others).lower()))
    return sorted(paths, key=lambda path: -len(words & set(re.findall(r"[a-z]+", path.lower()))))
