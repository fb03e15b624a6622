"""Finds what a regression test rests on: its helpers, fixtures, constants and set-up."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from builder._defects.context.project import Project, is_distinctive, stem_of
from builder._records import Defect, Definition, Objects, RegressionTest
from builder._syntax.languages import Language, file_role
from builder._syntax.lines import indentation
from builder._syntax.outline import SourceFile, Span

_MOST_HELPERS = 12
_MOST_LINES = 120
_NEAREST_FILES = 60
_NAME = re.compile(r"[A-Za-z_]\w*")
_STRING = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
_DECLARES = re.compile(
    r"\s*(?:(?:export )?(?:class|struct|type) (\w+)|(?:let!?|subject)\(:(\w+)\)"
    r"|(?:[\w<>\[\],.?*&]+ +)*?[$*]?(\w+)(?:\[\])?(?: *:[^=]+| [\w.*\[\]]+)? *:?=(?![=>]))"
)
_SETS_UP = re.compile(r"\s*(?:[\w@]+ )*(?:[sS]et_?[uU]p\w*|before(?:Each|All)?)\b")
_ASSIGNED = re.compile(r"(\w+) *=(?![=>])")
_CONTINUES = re.compile(r"""[)\]}{"'`]|end\b""")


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
        spans = (span for span in file.outline(lines).spans if span.symbol == test.name)
        own = next((span for span in spans if new_line in file.text_of(span)), None)
        if own is None:
            return
        found = [self._definition(test.path, own.name, own.start, file.text_of(own), "test")]
        nearby = self._declarations_around(own)
        tried = {own.name}
        for definition in found:
            for name in _NAME.findall(_STRING.sub("", definition.text)):
                if name not in tried and len(found) <= _MOST_HELPERS:
                    tried.add(name)
                    found += nearby.get(name) or self._function(name, own, definition.text)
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
            text=text if text.count("\n") < _MOST_LINES else "",
            relation=relation,
        )

    def _declarations_around(self, test: Span) -> dict[str, list[Definition]]:
        """Constants, classes and set-up in the blocks that hold the test, by what they bind."""
        lines, path = self._file.lines, self._test.path
        # Beside tests that stand in a source file is the project's own code.
        least = 0 if file_role(path) == "test" else 1
        found: dict[str, list[Definition]] = {}
        for number in _lines_in_scope(lines, test):
            line = lines[number]
            if len(indentation(line)) < least or re.search(r"\b(?:require|import)\b", line):
                continue
            if _SETS_UP.match(line):
                names = _ASSIGNED.findall(_statement_at(lines, number))
            else:
                declared = _DECLARES.match(line)
                names = list(filter(None, declared.groups())) if declared else []
            text = _statement_at(lines, number) if names else ""
            if not number <= test.start <= number + text.count("\n"):
                for name in names:
                    found.setdefault(name, [self._definition(path, name, number, text)])
        return found

    def _function(self, name: str, test: Span, user: str) -> list[Definition]:
        file, path = self._file, self._test.path
        is_called = re.search(rf"(?:(?<![\w.>:])|(?:self|this)(?:\.|->|::)){name}!?[(<]", user)
        is_parameter = re.search(rf"\bdef \w+\([^)]*\b{name}\b", user)
        if not is_called and not is_parameter:
            return []
        spans = [span for span in file.functions_named(name) if not test.holds(span)]
        spans = [span for span in spans if span.is_test or file_role(path) == "test"]
        if len(spans) > 1:
            in_scope = set(_lines_in_scope(file.lines, test))
            spans = [span for span in spans if span.start in in_scope]
        homes = [(path, file, span) for span in spans[:2]] or self._elsewhere(name, not is_called)
        return [self._definition(at, name, span.start, f.text_of(span)) for at, f, span in homes]

    def _elsewhere(self, name: str, is_fixture: bool) -> list[tuple[str, SourceFile, Span]]:
        """The one function of that name among the test files that this one can see."""
        home, text = PurePosixPath(self._test.path), self._file.text
        is_imported = re.search(rf"\b{name}\b(?![(<])", text)
        found = []
        for path in self._project.paths_naming(name):
            folder = PurePosixPath(path).parent
            is_shared = is_fixture and stem_of(path) == b"conftest" and folder in home.parents
            is_beside = folder == home.parent and is_distinctive(name) and not is_imported
            is_named = re.search(rf"[./ ]{re.escape(stem_of(path).decode())}\b(?![.(]\w*\()", text)
            if path != self._test.path and (is_shared or is_beside or (is_named and is_imported)):
                file = self._project.file(path)
                spans = file.functions_named(name)
                found += [(path, file, span) for span in spans if is_beside or span.symbol == name]
        return found if len(found) == 1 else []


def _lines_in_scope(lines: list[str], test: Span) -> Iterator[int]:
    """The lines that start a statement in a block around the test, the nearest first."""
    for numbers in (range(test.start - 1, -1, -1), range(test.end, len(lines))):
        depth = len(indentation(lines[test.start]))
        for number in numbers:
            line = lines[number]
            own = len(indentation(line))
            # At the margin between two methods, a line is most likely part of a long string.
            is_code = own or not depth or re.match(r"\w+ \w|\w+\(|[@}]", line)
            if line.strip() and own <= depth and is_code:
                depth = own
                yield number


def _statement_at(lines: list[str], start: int) -> str:
    depth, end = len(indentation(lines[start])), start + 1
    while end < len(lines):
        line, text = lines[end], "\n".join(lines[start:end])
        in_string = any(text.count(quote) % 2 for quote in ('"""', "'''", "`"))
        is_deeper = len(indentation(line)) > depth or not line.strip()
        closes = len(indentation(line)) == depth and _CONTINUES.match(line.lstrip())
        if end - start > _MOST_LINES or not (in_string or is_deeper or closes):
            break
        end += 1
    return "\n".join(lines[start:end]).rstrip()
