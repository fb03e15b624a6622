"""Finds what a regression test rests on: its helpers, fixtures, constants and set-up."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from builder._defects.context.declarations import (
    MOST_LINES,
    declared_name,
    lines_in_scope,
    loop_around,
    statement_at,
)
from builder._defects.context.project import Project, is_distinctive, owner_of, stem_of
from builder._records import Defect, Definition, Objects, RegressionTest
from builder._syntax.languages import Language, file_role
from builder._syntax.lines import indentation, word_offsets
from builder._syntax.outline import SourceFile, Span

_MOST_HELPERS = 12
_NEAREST_FILES = 60
_NAME = re.compile(r"[A-Za-z_]\w*")
_STRING = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
_SETS_UP = re.compile(r"\s*(?:[\w@]+ )*(?:[sS]et_?[uU]p\w*|before(?:Each|All)?)\b")
_ASSIGNED = re.compile(r"(\w+) *=(?![=>])")
_PROVIDER = re.compile(
    r"""(?:[dD]ataProvider|MethodSource|MemberData|TestCaseSource)\b[ ('"]*(?:nameof\()?(\w*)"""
)
_CALLED = re.compile(r"(?:(?:self|this|static)(?:\.|->|::)|(?<![\w.>:]))(\w++)(?=!?[(<])")
_ATTRIBUTE = re.compile(r"\s*(?:#\[|//)")
_CASE = re.compile(r"\s*#\[(?:test_)?case\b")
_DECLARES_TYPE = re.compile(r"\s*(?:type|struct)\b")
_HEADING_LINES = 6


def test_definitions(defect: Defect, objects: Objects, language: Language) -> Iterator[Definition]:
    """Each test as a whole, and then its helpers, all under the test's name as their symbol."""
    projects: dict[str, Project] = {}
    for test in defect.tests:
        if test.name:
            if test.path not in projects:
                projects[test.path] = Project(
                    objects, defect.commit, language, test.path, "test", _NEAREST_FILES
                )
            yield from _Search(projects[test.path], test).definitions()


class _Search:
    def __init__(self, project: Project, test: RegressionTest) -> None:
        self._project = project
        self._test = test
        self._file = project.file(test.path)

    def definitions(self) -> Iterator[Definition]:
        file, test = self._file, self._test
        new_line = test.text.split("\n")[test.added[0] if test.added else 0]
        lines = [number for number, line in enumerate(file.lines) if line == new_line]
        spans = (span for span in file.spans(lines) if span.symbol == test.name)
        own = next((span for span in spans if new_line in file.text_of(span)), None)
        if own is None:
            return
        found = [self._definition(test.path, own.name, own.start, file.text_of(own), "test")]
        found += [*self._providers(own), *self._cases(own)]
        nearby = self._declarations_around(own)
        tried = {own.name, "_"}
        for definition in found:
            for name in _NAME.findall(_STRING.sub("", definition.text)):
                if name not in tried and len(found) <= _MOST_HELPERS:
                    tried.add(name)
                    found += nearby.get(name) or self._function(name, own, definition.text)
                    for span in self._methods(name, nearby.get(name, [])):
                        tried.add(span.name)
                        found += [self._definition(test.path, name, span.start, file.text_of(span))]
        yield from found

    def _definition(
        self, path: str, name: str, start: int, text: str, relation: str = "helper"
    ) -> Definition:
        """One that is too long to show has no text."""
        return Definition(
            path=path,
            symbol=self._test.name,
            name=name,
            start_line=start + 1,
            text=text if text.count("\n") < MOST_LINES else "",
            relation=relation,
        )

    def _providers(self, test: Span) -> Iterator[Definition]:
        """The functions that an annotation names as the test's data. They are given no name."""
        file = self._file
        above = takewhile(
            str.strip, reversed(file.lines[max(test.start - _HEADING_LINES, 0) : test.start])
        )
        for name in _PROVIDER.findall("\n".join([*above, file.text_of(test)])):
            span = next((s for s in file.functions_named(name or test.name) if s != test), None)
            text = file.text_of(span) if span else ""
            yield self._definition(self._test.path, "", span.start if span else 0, text)

    def _cases(self, test: Span) -> Iterator[Definition]:
        """The values that a loop around the test, or attributes above it, give to its variables."""
        lines = self._file.lines
        above = list(takewhile(lambda n: _ATTRIBUTE.match(lines[n]), range(test.start - 1, -1, -1)))
        rows = [n for n in reversed(above) if _CASE.match(lines[n])]
        if numbers := loop_around(self._file, test) or rows:
            text = "\n".join(lines[number] for number in numbers)
            yield self._definition(self._test.path, "", numbers[0], text)

    def _declarations_around(self, test: Span) -> dict[str, list[Definition]]:
        """Constants, classes and set-up in the blocks that hold the test, by what they bind."""
        lines, path = self._file.lines, self._test.path
        # Beside tests that stand in a source file is the project's own code.
        least = 0 if file_role(path) == "test" else 1
        found: dict[str, list[Definition]] = {}
        for number in lines_in_scope(self._file, test):
            line = lines[number]
            if len(indentation(line)) < least:
                continue
            if _SETS_UP.match(line):
                names = _ASSIGNED.findall(statement_at(self._file, number))
            else:
                names = list(filter(None, [declared_name(line)]))
            text = statement_at(self._file, number) if names else ""
            if not number <= test.start <= number + text.count("\n"):
                for name in names:
                    found.setdefault(name, [self._definition(path, name, number, text)])
        return found

    def _methods(self, name: str, declarations: list[Definition]) -> list[Span]:
        """In Go and Rust, what a test double does stands outside its declaration."""
        if not any(_DECLARES_TYPE.match(each.text) for each in declarations):
            return []
        spans = self._file.functions_at(range(len(self._file.lines)))
        return [span for span in spans if owner_of(span.symbol).rpartition(".")[2] == name]

    def _function(self, name: str, test: Span, user: str) -> list[Definition]:
        file, path = self._file, self._test.path
        called, parameters = _uses(user)
        is_called = name in called
        if not is_called and name not in parameters:
            return []
        spans = file.functions_named(name)
        if any(test.holds(span) and span != test for span in spans):
            return []  # The test's own definition hides any other.
        spans = [span for span in spans if not self._is_local_to_another(span, test)]
        spans = [span for span in spans if span.is_test or file_role(path) == "test"]
        # A class within the test's own may override a method that the test inherits.
        inner = f"{owner_of(test.symbol)}."
        spans = [span for span in spans if not owner_of(span.symbol).startswith(inner)]
        if len(spans) > 1:
            in_scope = set(lines_in_scope(file, test))
            spans = [span for span in spans if span.start in in_scope]
        homes = [(path, file, span) for span in spans[:2]] or self._elsewhere(name, not is_called)
        return [self._definition(at, name, span.start, f.text_of(span)) for at, f, span in homes]

    def _is_local_to_another(self, function: Span, test: Span) -> bool:
        around = (span for span in self._file.spans([function.start]) if span != function)
        return any(span.holds(function) and not span.holds(test) for span in around)

    def _elsewhere(self, name: str, is_fixture: bool) -> list[tuple[str, SourceFile, Span]]:
        """The one function of that name among the test files that this one can see."""
        home, text = self._test.path.rpartition("/")[0], self._file.text
        is_imported = any(
            not text.startswith(("(", "<"), start + len(name)) for start in word_offsets(name, text)
        )
        found = []
        for path in self._project.paths:
            folder, stem = path.rpartition("/")[0], stem_of(path).decode()
            is_shared = is_fixture and stem == "conftest" and f"{home}/".startswith(folder)
            is_beside = folder == home and not is_imported and is_distinctive(name)
            is_seen = is_shared or is_beside or (is_imported and stem in _modules_named(text))
            if is_seen and path != self._test.path and self._project.mentions(path, name):
                file = self._project.file(path)
                spans = file.functions_named(name)
                found += [(path, file, span) for span in spans if is_beside or span.symbol == name]
        return found if len(found) == 1 else []


@lru_cache(maxsize=4)
def _uses(code: str) -> tuple[set[str], set[str]]:
    """The names that code calls on no other object, and the names in its lists of parameters."""
    headings = " ".join(re.findall(r"\bdef \w+\(([^)]*)", code))
    return set(_CALLED.findall(code)), set(_NAME.findall(headings))


@lru_cache(maxsize=4)
def _modules_named(text: str) -> set[str]:
    """The words of a file that could name a module that it imports."""
    return set(re.findall(r"[./ ]([\w-]++)(?![.(]\w*\()", text))
