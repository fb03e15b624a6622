"""The rows of a JSON, JSONL, CSV, Parquet or Arrow file."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from builder._errors import BuilderError
from builder._tables.cells import read_csv
from builder._tables.files import DataFile

_JSON, _CSV = (".json", ".jsonl", ".ndjson"), (".csv", ".tsv")
_ARROW = (".parquet", ".pq", ".arrow", ".feather")
_PARQUET, _ARROW_FILE = b"PAR1", b"ARROW1"
_OPENS_AS_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_BATCH_ROWS = 256


class Row(NamedTuple):
    # Such as "line 3".
    place: str
    # From CSV, which may have a title or no heading, a tuple of cells.
    value: Any


def is_table(file: DataFile) -> bool:
    by_content = file.start.startswith((_PARQUET, _ARROW_FILE)) or _is_unnamed_json(file)
    return file.suffix in (*_JSON, *_CSV, *_ARROW) or by_content


def _is_unnamed_json(file: DataFile) -> bool:
    is_unnamed = file.suffix in ("", ".txt", ".jl", ".jsonlines") or file.suffix[1:2].isdigit()
    return is_unnamed and bool(_OPENS_AS_JSON.match(file.start))


def rows_of(file: DataFile) -> Iterator[Row]:
    """A file of no known kind is read as JSON if it opens so, and otherwise as CSV."""
    try:
        if file.suffix in _ARROW or file.start.startswith((_PARQUET, _ARROW_FILE)):
            yield from _arrow(file)
            return
        if b"\0" in file.start[:4]:
            raise UnicodeError
        text = io.TextIOWrapper(file.stream, encoding="utf-8-sig", newline="")
        if file.suffix in _JSON or _OPENS_AS_JSON.match(file.start):
            yield from _json(text)
        else:
            yield from (Row(f"line {number}", tuple(cells)) for number, cells in read_csv(text))
    except UnicodeError:
        raise BuilderError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from None
    except BuilderError as error:
        raise BuilderError(f"{file.name}, {error}") from None


def _json(text: io.TextIOBase) -> Iterator[Row]:
    """A value on each line, or values that span lines. A lone list is a list of rows."""
    values = _values(text)
    first, second = next(values, None), next(values, None)
    if first and not second and isinstance(first.value, list):
        yield from (Row(f"row {n}", value) for n, value in enumerate(first.value, 1))
        return
    yield from filter(None, (first, second))
    yield from values


def _values(text: io.TextIOBase) -> Iterator[Row]:
    # The standard decoder reads the NaN that data frames write.
    decoder, blank = json.JSONDecoder(strict=False), re.compile(r"[\s\ufeff]*")
    for number, line in enumerate(text, 1):
        if line.isspace():
            continue
        try:
            yield Row(f"line {number}", decoder.decode(line))
        except (ValueError, RecursionError):
            break
    else:
        return
    rest, end = line + text.read(), 0
    while (start := blank.match(rest, end).end()) < len(rest):  # type: ignore[union-attr]
        number += rest.count("\n", end, start)
        try:
            value, end = decoder.raw_decode(rest, start)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "nested too deeply, or a number is too long")
            number += rest.count("\n", start, getattr(error, "pos", start))
            raise BuilderError(f"line {number}: not valid JSON ({cause})") from None
        yield Row(f"line {number}", value)
        number += rest.count("\n", start, end)


def _arrow(file: DataFile) -> Iterator[Row]:
    import pyarrow
    from pyarrow import ipc, parquet

    try:
        if file.start.startswith(_ARROW_FILE):
            reader = ipc.open_file(file.stream)
            batches = map(reader.get_batch, range(reader.num_record_batches))
        elif file.suffix == ".arrow" and not file.start.startswith(_PARQUET):
            batches = ipc.open_stream(file.stream)
        else:
            batches = parquet.ParquetFile(file.stream).iter_batches(_BATCH_ROWS, use_threads=False)
        rows = (row for batch in batches for row in batch.to_pylist())
        yield from (Row(f"row {number}", row) for number, row in enumerate(rows, 1))
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise BuilderError(f"not valid Parquet or Arrow: {' '.join(str(error).split())}") from None
