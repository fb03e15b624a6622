"""Collects the callers, callees and neighbours of a defect."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from builder._defects.context.declarations import declared_name, lines_in_scope, statement_at
from builder._defects.context.helpers import test_definitions
from builder._defects.context.project import Found, Project, owner_of
from builder._records import Context, Defect, Definition, Objects
from builder._records.context import CONSTRUCTORS
from builder._syntax.calls import Usage, calls_of
from builder._syntax.languages import Language, language_named
from builder._syntax.outline import Span
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import parse_function

_LONGEST_DEFINITION = 120
_CALLEES, _CALLERS, _SIBLINGS = 12, 4, 4
_CALLS, _TESTED = 24, 6
_LONGEST_CONSTANT = 25
_CONSTANT = re.compile(r"^_*[A-Z][A-Z_\d]+$|^_[a-z]|(?i:_re|regexp?|pattern)$")
_INFERRED = ("var", "auto", "auto&", "auto*")
# Lines above and below the defect in which a function is its neighbour.
_REACH = 60


@lru_cache(maxsize=1024)
def _first_calls(language: Language, text: str) -> dict[str, Usage]:
    """The first call that a function makes to each name."""
    function = parse_function(language, text)
    calls: dict[str, Usage] = {}
    for call in calls_of(function) if function else []:
        calls.setdefault(call.name, call)
    return calls


class _Gathering:
    def __init__(self, defect: Defect, objects: Objects) -> None:
        self.language = language_named(defect.language, defect.path)
        self.project = Project(objects, defect.parent, self.language, defect.path)
        self.definitions: list[Definition] = []
        self._taken = [
            (site.path, site.start_line - 1, site.start_line + site.before.count("\n"))
            for site in defect.sites
        ]

    def add(self, found: Found, relation: str) -> bool:
        span = found.span
        overlaps = any(
            path == found.path and start < span.end and span.start < end
            for path, start, end in self._taken
        )
        if (overlaps and relation != "added") or span.end - span.start > _LONGEST_DEFINITION:
            return False
        self._taken.append((found.path, span.start, span.end))
        self.definitions.append(
            Definition(
                path=found.path,
                symbol=span.symbol,
                name=span.name,
                start_line=span.start + 1,
                text=found.text,
                relation=relation,
            )
        )
        return True

    def called_by(self, text: str, path: str) -> dict[str, Usage]:
        return _first_calls(self.project.file(path).language, text)

    def resolve(
        self, project: Project, call: Usage, text: str, path: str, symbol: str
    ) -> Found | None:
        """What a call in a function reaches."""
        function = parse_function(project.file(path).language, text)
        locals_ = {each.name: each for each in scopes_of(function).locals} if function else {}
        if not call.receiver and call.name in locals_:
            return None
        receiver = locals_.get(call.receiver)
        declared = receiver.declared_type if receiver else ""
        return project.definition(call, path, symbol, "" if declared in _INFERRED else declared)

    def callees(self, text: str, path: str, symbol: str) -> Iterator[Found]:
        for call in islice(self.called_by(text, path).values(), _CALLS):
            if found := self.resolve(self.project, call, text, path, symbol):
                yield found

    def callers(self, name: str, path: str, start_line: int) -> Iterator[Found]:
        for found in self.project.users(name, path):
            is_short = found.span.end - found.span.start <= _LONGEST_DEFINITION
            call = self.called_by(found.text, found.path).get(name) if is_short else None
            place = (found.text, found.path, found.span.symbol)
            reached = self.resolve(self.project, call, *place) if call else None
            if reached and (reached.path, reached.span.start + 1) == (path, start_line):
                yield found

    def take(self, candidates: Iterator[Found], relation: str, most: int) -> list[Found]:
        return list(islice((found for found in candidates if self.add(found, relation)), most))

    def called_by_tests(self, defect: Defect) -> Iterator[Found]:
        """Of the faulty function's own class or file, with the constructor of that class."""
        file, owner = self.project.file(defect.path), owner_of(defect.symbol)
        code = " ".join(test.text for test in defect.tests if test.name)
        names = dict.fromkeys(re.findall(r"(\w+)\(", code))
        if owner.rpartition(".")[2] in names:
            names |= dict.fromkeys(CONSTRUCTORS)
        for name in (each for each in names if each in file.text):
            spans = [span for span in file.functions_named(name) if not span.is_test]
            spans = [span for span in spans if owner_of(span.symbol) in ("", owner)]
            if len(spans) == 1:
                yield Found(defect.path, file, spans[0])

    def neighbours(self, defect: Defect) -> Iterator[Found]:
        file = self.project.file(defect.path)
        first, last = defect.start_line - 1, defect.start_line + defect.before.count("\n")
        lines = range(max(first - _REACH, 0), min(last + _REACH, len(file.lines)))
        for span in sorted(file.functions_at(lines[::2]), key=lambda span: abs(span.start - first)):
            if not span.is_test:
                yield Found(defect.path, file, span)


def gather(defect: Defect, objects: Objects, callees_only: bool = False) -> Context:
    """What is gathered does not depend on where in the function the fault lies."""
    gathering = _Gathering(defect, objects)
    for site in defect.sites:
        gathering.take(gathering.callees(site.before, site.path, site.symbol), "callee", _CALLEES)
    if not callees_only:
        _add_ways_in(gathering, defect)
    _add_what_the_fix_calls(gathering, defect, objects)
    constants = _constants(gathering, defect, objects)
    tests = test_definitions(defect, objects, gathering.language)
    return Context(definitions=(*gathering.definitions, *constants, *tests))


def _add_ways_in(gathering: _Gathering, defect: Defect) -> None:
    """The code through which a test may get to the fault."""
    name = defect.symbol.replace("::", ".").rpartition(".")[2]
    users = gathering.callers(name, defect.path, defect.start_line)
    if "in_constant" in defect.evidence:
        users = gathering.project.users(name, defect.path)
    callers = gathering.take(users, "caller", _CALLERS)
    for caller in callers[:2]:
        gathering.take(
            gathering.callees(caller.text, caller.path, caller.span.symbol), "sibling", _SIBLINGS
        )
    gathering.take(gathering.called_by_tests(defect), "tested", _TESTED)
    gathering.take(gathering.neighbours(defect), "neighbour", 6)


def _constants(gathering: _Gathering, defect: Defect, objects: Objects) -> Iterator[Definition]:
    """Those of the sites' own files that the sites, or their callees there, name."""
    project = Project(objects, defect.commit, gathering.language, defect.after_path, most_files=0)
    # A constant that is a site is shown as one. Its fixed text beside it would be the answer.
    taken = {re.split(r"\.|::", site.symbol)[-1] for site in defect.sites}
    for site in defect.sites:
        file, start = project.file(site.after_path), site.after_start_line - 1
        callees = (d for d in gathering.definitions if d.relation in ("callee", "added"))
        users = [site.before, site.after, *(d.text for d in callees if d.path == site.path)]
        names = set(re.findall(r"\w+", " ".join(users)))
        span = Span("", "", start, start + site.after.count("\n") + 1, is_test=False)
        for number in lines_in_scope(file, span) if start < len(file.lines) else ():
            name = declared_name(file.lines[number])
            if name in names and name not in taken and _CONSTANT.search(name):
                taken.add(name)
                text = statement_at(file, number)
                if text.count(
                    "\n"
                ) < _LONGEST_CONSTANT and not number <= start <= number + text.count("\n"):
                    yield Definition(
                        path=site.after_path,
                        symbol=name,
                        name=name,
                        start_line=number + 1,
                        text=text,
                        relation="constant",
                    )


def _add_what_the_fix_calls(gathering: _Gathering, defect: Defect, objects: Objects) -> None:
    known = {definition.name for definition in gathering.definitions}
    for site in defect.sites:
        old = gathering.called_by(site.before, site.path)
        new = gathering.called_by(site.after, site.path)
        if names := [name for name in new if name not in old and name not in known]:
            fixed = Project(objects, defect.commit, gathering.language, site.after_path)
            for name in names[:4]:
                found = gathering.resolve(
                    fixed, new[name], site.after, site.after_path, site.symbol
                )
                if found and found.span.symbol not in [each.symbol for each in defect.sites]:
                    gathering.add(found, "added")
