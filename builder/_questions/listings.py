"""Prints a regression test with what it rests on, and tells how it gets to the faulty code."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from builder._privacy import scrubbed
from builder._questions.printing import dedented, fenced
from builder._questions.titles import stems_of_the_fix, without_telling_title
from builder._records import Context, Defect, Definition, RegressionTest
from builder._records.context import CONSTRUCTORS
from builder._syntax.comments import without_comments
from builder._syntax.languages import Language, language_named, language_of
from builder._syntax.lines import quoted_lines, word_offsets

_HELPER_CHARACTERS = 2500
_NUMBERED = re.compile(r"(?i)(?<![a-z])((?:test_?)?(?:issue|bug|gh|ticket|pr))[-_ #]*\d{2,}")
_TICKET_IN_NAME = re.compile(r"(?<=\b[Tt]est)(\w*?)_?\d{3,}")
_TICKET_LINK = re.compile(r"https?://[^\s)]*/(?:issues|pull|browse|advisories)/[\w-]+")
_COMMENTED_DATA = (".yaml", ".yml", ".sql")
_QUOTE_OR_ASSIGNMENT = re.compile(r"""["']| *=[^=]""")
_REMARK = re.compile(r"\s*(#|//|--) ")


class Helpers(NamedTuple):
    definitions: tuple[Definition, ...]
    # False if one that is called for was too long.
    is_complete: bool


def test_listing(defect: Defect, test: RegressionTest, telling: set[str] | None = None) -> str:
    """A test without its comments, which explain the fix, and without issue numbers.

    Its title goes if it has a `telling` stem: by default, any that points at the fault.
    """
    if not test.name:
        return _data_listing(test)
    language = _language(defect, test.path)
    telling = stems_of_the_fix(defect) if telling is None else telling
    code = without_telling_title(test, without_comments(language, test.text), telling)
    return fenced(dedented(_anonymous(code)), language.name)


def _data_listing(test: RegressionTest) -> str:
    """In a text file, what looks like a comment may be the input, as a Markdown heading is."""
    lines = test.text.split("\n")
    if language_of(test.path) or test.path.endswith(_COMMENTED_DATA):
        quoted = quoted_lines(test.text)
        lines = [line for n, line in enumerate(lines) if n in quoted or not _REMARK.match(line)]
    text = _anonymous(_TICKET_LINK.sub("", "\n".join(lines)))
    return f"In `{_anonymous(PurePosixPath(test.path).name)}`:\n{fenced(dedented(text))}"


def helpers_of(context: Context, tests: list[RegressionTest], text: str = "") -> Helpers:
    """What these tests use of the test suite, or what `text` does, if it is made from them."""
    owners = {test.name for test in tests}
    waiting = [d for d in context.definitions if d.relation == "helper" and d.symbol in owners]
    names = _names(text or " ".join(test.text for test in tests))
    found: dict[tuple[str, int], Definition] = {}
    room, is_complete = _HELPER_CHARACTERS, True
    while used := [each for each in waiting if each.name in names or not each.name]:
        waiting = [each for each in waiting if each not in used]
        for each in used:
            if (each.path, each.start_line) in found:
                continue
            if each.text and len(each.text) <= room:
                found[each.path, each.start_line] = each
                room -= len(each.text)
                names |= _names(each.text)
            else:
                is_complete = False
    # One may be found twice, with and without its annotations, or within another.
    shown = (d for _, d in sorted(found.items()) if not _is_within_another(d, found.values()))
    return Helpers(tuple(shown), is_complete)


def _is_within_another(helper: Definition, helpers: Iterable[Definition]) -> bool:
    return any(f"\n{helper.text}\n" in f"{each.text}\n" for each in helpers)


def helper_listing(defect: Defect, helpers: Helpers) -> str:
    if not helpers.definitions:
        return ""
    language = _language(defect, helpers.definitions[0].path)
    parts = [dedented(without_comments(language, each.text)) for each in helpers.definitions]
    code = _NUMBERED.sub(r"\1", "\n\n".join(parts))
    return f"From the test suite:\n{fenced(code, language.name)}"


def route_to_fault(
    defect: Defect, context: Context, path: str, code: str
) -> tuple[Definition, ...] | None:
    """The callers through which the test code of a file gets to a faulty function.

    Empty if it calls that function itself, and None if no way can be seen.
    """
    callers = [each for each in context.definitions if each.relation == "caller"]
    if any(_calls(path, code, site.symbol) for site in defect.sites):
        return tuple(each for each in callers if each.symbol == defect.symbol)  # Overloads.
    return tuple(each for each in callers if _calls(path, code, each.symbol))[:2] or None


def _calls(path: str, code: str, symbol: str) -> bool:
    *owners, name = symbol.replace("::", ".").split(".")
    code = _body(code)
    # A constructor or an operator is reached through its class.
    if owners and (name in CONSTRUCTORS or name.endswith("__")):
        name = owners.pop()
    # A method's name alone may be that of another class's.
    if owners and owners[-1] not in _names(code):
        stem = PurePosixPath(path).stem.lower().replace("_", "")
        if owners[-1].lower().replace("_", "") not in stem:
            return False
    return any(_is_used(code, start, start + len(name)) for start in word_offsets(name, code))


def _is_used(code: str, start: int, end: int) -> bool:
    """Whether a name there is neither quoted nor assigned to."""
    return not code.endswith(("'", '"'), 0, start) and not _QUOTE_OR_ASSIGNMENT.match(code, end)


def _body(code: str) -> str:
    """Without titles, which often name a function that is never called."""
    return re.sub(r"""(?m)\b(?:it|test|describe|Run)\(? *(["'`]).*?\1|\b(?:def|fn) \w+""", "", code)


def _names(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def _language(defect: Defect, path: str) -> Language:
    """A project's tests need not be in its own language."""
    language = language_named(defect.language, path)
    return language if path.endswith(language.grammar.extensions) else language_of(path) or language


def _anonymous(code: str) -> str:
    """Only a test's heading is scrubbed as prose: its body may hold addresses and ids as data."""
    lines = _NUMBERED.sub(r"\1", code).split("\n")
    for number, line in enumerate(lines[:3]):
        if re.search(r"(?i)\b(?:test\w*|it|specify|fact|theory|workitem)\b", line):
            is_titled = re.search(r"#\d|github\.com|\b[A-Z]{2,}-\d{2,}", line)
            lines[number] = _TICKET_IN_NAME.sub(r"\1", scrubbed(line) if is_titled else line)
    return "\n".join(lines)
