"""Finds the tests that a fix added or changed, and cuts long ones down to what is new."""

import re
from collections import Counter
from collections.abc import Iterator

from builder._defects.drops import DroppedError
from builder._defects.files import ChangedFile
from builder._records import Commit, FileChange, Objects, RegressionTest
from builder._syntax.languages import file_role, language_of
from builder._syntax.lines import added_lines, indentation, line_hunks, tokens
from builder._syntax.outline import Span

_MOST_FILES = 4
_MOST_TESTS = 10
_WHOLE_LINES = 25
_MOST_LINES = 80
_MOST_DATA_CHARACTERS = 3000
_ASSIGNED = re.compile(
    r"([$@\w]+)(?:, *[$\w]+)*(?::[^=]+)? *:?=(?![=>])|(?:def|class|function) (\w+)"
)
_LITERAL = re.compile(
    r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\b\d[\w.]*|(?i:\b(?:true|false|none|null|nil|not)\b)"""
)
_CHECK = re.compile(r"(?i)\b(?:assert|expect|raises|must|should|to[A-Z])\w*|\w+(?:Error|Exception)")
_CONTINUES = re.compile(r"[)\]}.\"'`]|(?:end|else|elif|except|finally|catch)\b")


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
    text = "\n".join(line for hunk in hunks for line in hunk.added).strip("\n")
    # Changed lines, or lines scattered about, do not read as a case.
    is_one_piece = 0 < len(hunks) <= 2 and all(hunk.start == hunk.end for hunk in hunks)
    is_case = len(tokens(text)) >= 5 and text.count("\n") < 2 * _WHOLE_LINES and "\0" not in text
    if is_one_piece and is_case and len(text) <= _MOST_DATA_CHARACTERS:
        added = tuple(range(text.count("\n") + 1))
        yield RegressionTest(path=change.path, name="", text=text, added=added)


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
    kept = list(range(len(lines)))
    if len(lines) > _WHOLE_LINES:
        heading = next((n for n, line in enumerate(lines) if span.name[:20] in line), 0)
        kept = _needed_lines(lines, heading, added)
    if len(kept) > _MOST_LINES:
        kept = _needed_table_rows(lines, kept, added)
    if len(kept) <= _MOST_LINES:
        yield RegressionTest(
            path=file.change.path,
            name=span.symbol,
            text="\n".join(lines[number] for number in kept),
            added=tuple(index for index, number in enumerate(kept) if number in added),
            is_whole=len(kept) == len(lines),
        )


def _statements(lines: list[str], numbers: list[int], depth: int) -> list[list[int]]:
    """Splits lines wherever one starts at the given indentation."""
    groups: list[list[int]] = []
    for number in numbers:
        line = lines[number]
        starts = len(indentation(line)) == depth and line.strip()
        if not groups or (starts and not _CONTINUES.match(line.lstrip())):
            groups.append([])
        groups[-1].append(number)
    return groups


def _needed_lines(lines: list[str], heading: int, added: set[int]) -> list[int]:
    """The heading, the new statements, and the earlier ones that set up what those use."""
    outer = len(indentation(lines[heading]))
    inside = [n for n in range(heading + 1, len(lines)) if len(indentation(lines[n])) > outer]
    if not inside or min(added) <= heading:
        return list(range(len(lines)))
    body = list(range(inside[0], inside[-1] + 1))
    needed: list[int] = []
    wanted: set[str] = set()
    for group in reversed(_statements(lines, body, len(indentation(lines[inside[0]])))):
        first = lines[group[0]].strip()
        assigned = _ASSIGNED.search(first.partition("(")[0])
        name = (assigned[1] or assigned[2]) if assigned else None
        # A line such as `parser.add(...)` or `@app.route` may prepare an object that is used.
        prepared = re.match(r"@?([$\w]+)(?:\.|->|\[)", first)
        prepares = prepared and prepared[1] in wanted and not re.search("(?i)assert|expect", first)
        if added.intersection(group) or name in wanted or prepares:
            wanted.discard(name or "")
            used = tokens(" ".join(lines[number] for number in group))
            wanted |= {token for token in used[bool(name) :] if token not in ("self", "t", "$this")}
            needed[:0] = group
    return [*range(body[0]), *needed, *range(body[-1] + 1, len(lines))]


def _needed_table_rows(lines: list[str], kept: list[int], added: set[int]) -> list[int]:
    """Of a long table of cases, only the rows that are new, as far as they fit."""
    depth = min(len(indentation(lines[number])) for number in added)
    start = end = kept.index(min(added)) if min(added) in kept else 0

    def is_inside(index: int) -> bool:
        line = lines[kept[index]]
        return len(indentation(line)) >= depth or not line.strip()

    while start and is_inside(start - 1):
        start -= 1
    while end < len(kept) and is_inside(end):
        end += 1
    rows = _statements(lines, kept[start:end], depth)
    room, new = _MOST_LINES - len(kept) + end - start, list[int]()
    for row in rows:
        if added.intersection(row) and len(new) + len(row) <= room:
            new += row
    return [*kept[:start], *new, *kept[end:]] if new else kept
