"""Cuts a long test down to its new statements and what they need, by indentation alone."""

import re

from builder._syntax.lines import indentation, quoted_lines, tokens

_WHOLE_LINES = 25
_MOST_LINES = 80
_ASSIGNED = re.compile(
    r"(?<![.\w])([$@\w]+(?:, *[$\w]+)*)[)\]}]?(?::[^=]+)? *:?=(?![=>])|(?:def|class|function) (\w+)"
)
_UNPACKS = re.compile(r"(?<=let )\(|\bmut ")
_OPENS_SCOPE = re.compile(r"(?:async )?(?:with|try|using)\b")
_PREPARES = re.compile(r"@?([$\w]+)(?:\.|->|\[)")
_DRAINS = re.compile(r"([$\w]+)(?:\.|->)(?:read(?:outerr|line)?|recv|pop(?:left)?|next|shift)\(")
_CHECKS = re.compile(r"(?i)assert|expect")
_CONTINUES = re.compile(r"[)\]}.\"'`]|(?:end|else|elif|except|finally|catch)\b")
_EVERYWHERE = frozenset({"self", "t", "$this", "_", "err"})


def abridged(lines: list[str], name: str, added: set[int]) -> list[int]:
    """The numbers of the lines to show. None are left of a test that stays too long."""
    kept = list(range(len(lines)))
    if len(lines) > _WHOLE_LINES:
        heading = next((n for n, line in enumerate(lines) if name[:20] in line), 0)
        kept = _needed_lines(lines, heading, added)
    if len(kept) > _MOST_LINES:
        kept = _needed_table_rows(lines, kept, added)
    return kept if len(kept) <= _MOST_LINES else []


def _statements(lines: list[str], numbers: list[int], depth: int) -> list[list[int]]:
    """Splits lines wherever one starts at the given indentation."""
    quoted = quoted_lines("\n".join(lines))
    groups: list[list[int]] = []
    for number in numbers:
        line = lines[number]
        starts = len(indentation(line)) == depth and line.strip() and number not in quoted
        if not groups or (starts and not _CONTINUES.match(line.lstrip())):
            groups.append([])
        groups[-1].append(number)
    return groups


def _assigned(statement: list[str]) -> set[str]:
    """What a block such as `with` assigns lives on after it."""
    heads = statement if _OPENS_SCOPE.match(statement[0].lstrip()) else statement[:1]
    found = (_ASSIGNED.search(_UNPACKS.sub("", line).partition("(")[0]) for line in heads)
    return {name for each in found if each for name in re.split(", *", each[1] or each[2])}


def _needed_lines(lines: list[str], heading: int, added: set[int]) -> list[int]:
    """The heading, the new statements, and those that set up or check what they use."""
    outer, quoted = len(indentation(lines[heading])), quoted_lines("\n".join(lines))
    after = range(heading + 1, len(lines))
    inside = [n for n in after if len(indentation(lines[n])) > outer or n in quoted]
    if not inside or min(added) <= heading:
        return list(range(len(lines)))
    body = list(range(inside[0], inside[-1] + 1))
    groups = _statements(lines, body, len(indentation(lines[inside[0]])))
    new = _with_their_users(lines, groups, added)
    needed: list[int] = []
    wanted: set[str] = set()
    for group in reversed(groups):
        statement = [lines[number] for number in group]
        names, prepared = _assigned(statement), _PREPARES.match(statement[0].lstrip())
        # A line such as `parser.add(...)` or `@app.route` may prepare an object that is used.
        prepares = prepared and prepared[1] in wanted and not _CHECKS.search(statement[0])
        # Without a line such as `out = stream.read()`, a later read would give more.
        drains = not wanted.isdisjoint(_DRAINS.findall(statement[0]))
        # And what it reads is likely to come from the statement just before it.
        fills = needed and needed[0] == group[-1] + 1 and _DRAINS.search(lines[needed[0]])
        if group[0] in new or names & wanted or prepares or drains or fills:
            used = tokens(" ".join(statement))
            # A name that stands twice, as in `total = total + 1`, needs its earlier value.
            wanted |= set(used) - _EVERYWHERE
            wanted -= {name for name in names if used.count(name) == 1}
            needed[:0] = group
    return [*range(body[0]), *needed, *range(body[-1] + 1, len(lines))]


def _with_their_users(lines: list[str], groups: list[list[int]], added: set[int]) -> set[int]:
    """The first line of each new statement, and of each that is first to use a new value."""
    found = set()
    unused: set[str] = set()
    for group in groups:
        statement = [lines[number] for number in group]
        used = unused.intersection(tokens(" ".join(statement)))
        if used or added.intersection(group):
            found.add(group[0])
            unused = (unused - used) | (_assigned(statement) - _EVERYWHERE)
    return found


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
