"""The column of repositories in a CSV file."""

import re
from collections.abc import Callable
from itertools import takewhile

from builder._errors import BuilderError
from builder._tables import read_csv

# The best heading first.
_HEADINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(repo\w*|clone|git(hub|lab)?)( (urls?|links?|address|path))?",
        r"(html )?(urls?|links?|address|path|folder|location)",
        r"(.* )?(repo(s|sitory|sitories)?|urls?|links?)( .*)?",
    )
]
_Rows = list[tuple[int, list[str]]]


def repository_column(text: str, is_address: Callable[[str], bool]) -> list[tuple[int, str]] | None:
    """Each line's number and cell, or None if the text is no table."""
    lines = text.splitlines(keepends=True)
    try:
        rows = [
            (number, [cell.strip() for cell in cells])
            for number, cells in read_csv(lines)
            if not cells[0].lstrip().startswith(("#", "//")) or cells[0].strip() == "#"
        ]
    except BuilderError:
        if any(_rank(cell) < len(_HEADINGS) for cell in re.split("[,;\t]", "".join(lines[:1]))):
            raise
        return None
    above = list(takewhile(lambda row: not any(map(is_address, row[1])), rows))
    body = rows[len(above) :]
    columns = sorted({n for _, cells in body for n, cell in enumerate(cells) if is_address(cell)})
    if not columns or (len(above) < 2 and all(len(cells) == 1 for _, cells in rows)):
        return None
    if heading := _heading(above, columns):
        line, names = heading
        ranks = {n: _rank(_cell(names, n)) for n in columns}
        columns = [n for n in columns if ranks[n] == min(ranks.values())]
        body = [row for row in rows if row[0] > line and row[1] != names]
    elif above or not all(any(c and not is_address(c) for c in cells) for _, cells in body):
        return None  # A plain list, which may have several addresses on a line.
    if len(columns) > 1:
        raise BuilderError(
            f"columns {columns[0] + 1} and {columns[1] + 1} both hold addresses. "
            "Head the one with the repositories `repository`."
        )
    cells = ((number, _cell(row, columns[0])) for number, row in body)
    return [(number, cell) for number, cell in cells if cell.strip("-: ")]


def _heading(above: _Rows, columns: list[int]) -> tuple[int, list[str]] | None:
    """Of the rows above the first address, the last that names a column of addresses."""
    named = [row for row in above if any(_rank(_cell(row[1], n)) < len(_HEADINGS) for n in columns)]
    wide = [row for row in above if sum(map(bool, row[1])) > 1 and _cell(row[1], columns[0])]
    return next(reversed(named or wide), None)


def _cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _rank(heading: str) -> int:
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+s?|/", heading))
    matches = (n for n, pattern in enumerate(_HEADINGS) if pattern.fullmatch(words))
    return len(_HEADINGS) if "/" in words else next(matches, len(_HEADINGS))
