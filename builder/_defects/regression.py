"""Finds the tests that a fix added or changed."""

import re
from collections import Counter
from collections.abc import Iterator

from builder._defects.abridgement import abridged
from builder._defects.drops import DroppedError
from builder._defects.files import ChangedFile
from builder._records import Commit, Edit, FileChange, Objects, RegressionTest
from builder._syntax.languages import file_role, language_of
from builder._syntax.lines import added_lines, line_hunks, tokens
from builder._syntax.outline import Span

_MOST_FILES = 4
_MOST_TESTS = 10
_MOST_DATA_LINES = 50
_MOST_DATA_CHARACTERS = 3000
_LITERAL = re.compile(
    r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\b\d[\w.]*|(?i:\b(?:true|false|none|null|nil|not)\b)"""
)
_CHECK = re.compile(r"(?i)\b(?:assert|expect|raises|must|should|to[A-Z])\w*|\w+(?:Error|Exception)")


def regression_tests(
    commit: Commit, objects: Objects, sources: list[ChangedFile]
) -> tuple[RegressionTest, ...]:
    """`sources` are searched too, since some languages keep tests beside the code."""
    mixed = [file for file in sources if file.functions.is_near_tests]
    tests = [test for file in mixed for test in _changed_tests(file)]
    changes = [c for c in commit.changes if c.blob and file_role(c.path) == "test"]
    for change in [c for c in changes if language_of(c.path)][:_MOST_FILES]:
        try:
            tests += _changed_tests(ChangedFile(change, objects))
        except DroppedError:
            continue
    if not tests:
        tests = [test for change in changes[:_MOST_FILES] for test in _added_data(change, objects)]
    return tuple(tests[:_MOST_TESTS])


def _added_data(change: FileChange, objects: Objects) -> Iterator[RegressionTest]:
    """Cases added to a fixture file, or to a table outside any test."""
    old, new = (objects.read(blob) or b"" for blob in (change.old_blob, change.blob))
    try:
        before, after = (data.decode("utf-8-sig").splitlines() for data in (old, new))
    except UnicodeDecodeError:
        return
    hunks = line_hunks(before, after)
    text = "\n".join(line for hunk in hunks for line in _as_a_case(hunk, before)).strip("\n")
    # Changed lines, or lines scattered about, do not read as a case.
    is_one_piece = 0 < len(hunks) <= 2 and all(hunk.start == hunk.end for hunk in hunks)
    is_case = len(tokens(text)) >= 5 and text.count("\n") < _MOST_DATA_LINES and "\0" not in text
    if is_one_piece and is_case and len(text) <= _MOST_DATA_CHARACTERS:
        added = tuple(range(text.count("\n") + 1))
        yield RegressionTest(path=change.path, name="", text=text, added=added)


def _as_a_case(hunk: Edit, lines: list[str]) -> tuple[str, ...]:
    """Cases end alike, so a diff may take the end of the one before for the start of a new one."""
    added = hunk.added
    gap = added.index("") if "" in added else 0
    is_borrowed = list(added[:gap]) == lines[hunk.start : hunk.start + gap]
    return (*added[gap:], *added[:gap]) if is_borrowed else added


def _changed_tests(file: ChangedFile) -> Iterator[RegressionTest]:
    is_test_file = file_role(file.change.path) == "test"
    new = [
        line
        for hunk, lines in zip(file.hunks, added_lines(file.hunks), strict=True)
        if tokens("".join(hunk.added)) != tokens("".join(file.before.lines[hunk.start : hunk.end]))
        for line in lines
        if file.after.lines[line].strip()
    ]
    spans = [span for span in file.after.spans(new) if span.is_test or is_test_file]
    spans = [span for span in spans if span.name]
    # Where a language marks its tests, other functions of a test file are only helpers.
    spans = [span for span in spans if span.is_test] or spans
    for span in spans:
        added = {line - span.start for line in new if span.start <= line < span.end}
        if added and not any(other != span and other.holds(span) for other in spans):
            is_new = len(added) == span.end - span.start
            if is_new or not _is_only_reworded(file, span):
                yield from _excerpt(file, span, added)


def _is_only_reworded(file: ChangedFile, span: Span) -> bool:
    """Whether a test was there already, with the same checks and no new literal."""
    earlier = file.before.functions_named(span.name) if span.name in file.before.text else []
    old = next((file.before.text_of(each) for each in earlier if each.symbol == span.symbol), "")
    texts = [text.replace("'", '"') for text in (old, file.after.text_of(span))]
    checks = [[tokens(line) for line in text.split("\n") if _CHECK.search(line)] for text in texts]
    before, after = (Counter(_LITERAL.findall(text)) for text in texts)
    return bool(checks[0]) and checks[0] == checks[1] and after <= before


def _excerpt(file: ChangedFile, span: Span, added: set[int]) -> Iterator[RegressionTest]:
    lines = file.after.lines[span.start : span.end]
    if kept := abridged(lines, span.name, added):
        yield RegressionTest(
            path=file.change.path,
            name=span.symbol,
            text="\n".join(lines[number] for number in kept),
            added=tuple(index for index, number in enumerate(kept) if number in added),
            is_whole=len(kept) == len(lines),
        )
