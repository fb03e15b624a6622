"""CSV as spreadsheets and data frames write it."""

import ast
import csv
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from builder._errors import BuilderError

_DELIMITERS = ",;\t|"
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_SAMPLE_LINES = 2000
_LITERAL = re.compile(r"""(?s)('(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")(\s+(?=['"]))?""")


def read_csv(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The first line and the cells of each row that is not blank. The lines keep their endings."""
    csv.field_size_limit(2**31 - 1)
    lines = iter(lines)
    sample = list(islice(lines, _SAMPLE_LINES))
    if declared := _DECLARATION.fullmatch("".join(sample[:1])):
        delimiter, sample[0] = declared[1], "\n"
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _regularity(sample, each))
    number = 1
    try:
        reader = csv.reader(
            chain(sample, lines), delimiter=delimiter, strict=True, **_spacing(sample, delimiter)
        )
        for cells in reader:
            if any(map(str.strip, cells)):
                yield number, cells
            number = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        if isinstance(error, UnicodeError):
            raise
        raise BuilderError(f"line {number}: not valid CSV ({error}); check its quotes") from None


def _spacing(sample: list[str], delimiter: str) -> dict[str, Any]:
    """People type a space after each comma, but a space that only some cells have is data."""
    rows = [line for line in sample[:5] if delimiter in line]
    typed = bool(rows) and all(row.count(delimiter) == row.count(f"{delimiter} ") for row in rows)
    return {"skipinitialspace": typed}


def _regularity(sample: list[str], delimiter: str) -> tuple[float, int]:
    """The share of rows with the usual number of cells. csv.Sniffer is misled by quoted code."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        rows = csv.reader(sample, delimiter=delimiter, **_spacing(sample, delimiter))
        widths.update(len(row) for row in rows if row)
    count, width = max(((n, width) for width, n in widths.items() if width > 1), default=(0, 0))
    return count / (widths.total() or 1), width


def unpacked(cell: object) -> object:
    """The list or mapping that a cell spells in JSON, Python or NumPy's way; else the cell."""
    if isinstance(cell, str) and cell[:1] + cell.rstrip()[-1:] in ("[]", "{}"):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        # NumPy wraps an array in a call, and puts no commas between its strings.
        spelled = _LITERAL.sub(lambda match: match[1] + ("," if match[2] else ""), cell)
        spelled = re.sub(
            r"(?<=': )array\(|(?<=\])(?:,\s*dtype=\w+)?\)(?=, '\w+': |\}$)", "", spelled
        )
        failures = (ValueError, TypeError, SyntaxError, RecursionError, MemoryError)
        with suppress(*failures), warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(spelled)
    return cell
