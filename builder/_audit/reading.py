"""Reads a store, a release, or anyone's multiple-choice benchmark."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

from builder._audit.layouts import Fields, Unusable, is_heading, question_of
from builder._audit.questions import Question
from builder._errors import BuilderError
from builder._records import LETTERS
from builder._tables import Row, files_in, is_table, rows_of

# A title and notes may stand above the heading.
_OPENING_ROWS = 10
_NOT_DATA = ("dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json")


def read_questions(
    path: Path, fields: Fields, skipped: Counter[str] | None = None
) -> Iterator[Question]:
    """`skipped` counts, by reason, the rows that are not questions with one right answer."""
    skipped = Counter() if skipped is None else skipped
    for number, (name, row) in enumerate(_rows(path, fields), 1):
        try:
            if not isinstance(row.value, dict):
                raise BuilderError("not a JSON object")
            yield question_of(row.value, fields, str(number))
        except Unusable as reason:
            skipped[str(reason)] += 1
        except BuilderError as error:
            raise BuilderError(f"{name}, {row.place}: {error}") from None


def _rows(path: Path, fields: Fields) -> Iterator[tuple[str, Row]]:
    own = list(path.glob("items.jsonl"))
    if (path / "manifest.json").is_file():
        own = sorted(path.glob("data/*.jsonl"))
    tables = 0
    for part in own or [path]:
        with closing(files_in(part)) as files:
            for file in files:
                if file.name == str(path) or (is_table(file) and not file.name.endswith(_NOT_DATA)):
                    tables += 1
                    yield from ((file.name, row) for row in _records(rows_of(file), fields))
    if not tables:
        raise BuilderError(f"{path} holds no JSON, JSONL, CSV or Parquet file.")


def _records(rows: Iterator[Row], fields: Fields) -> Iterator[Row]:
    opening = list(islice(rows, _OPENING_ROWS))
    if opening and isinstance(opening[0].value, tuple):
        yield from _with_heading(opening, rows, fields)
    elif len(opening) == 1 and (inner := _wrapped(opening[0].value, fields)):
        yield from (Row(f"row {number}", value) for number, value in enumerate(inner, 1))
    else:
        yield from chain(opening, rows)


def _with_heading(opening: list[Row], rest: Iterator[Row], fields: Fields) -> Iterator[Row]:
    found = next((n for n, row in enumerate(opening) if is_heading(row.value, fields)), None)
    if found is None and _is_bare(opening[-1].value):
        # As MMLU has it: the question, each option, and a letter.
        start = next(n for n, row in enumerate(opening) if _is_bare(row.value))
        for place, cells in chain(opening[start:], rest):
            kept = _trimmed(cells)
            yield Row(place, {"question": kept[0], "choices": kept[1:-1], "answer": kept[-1]})
        return
    heading = opening[found or 0].value
    names = [name.strip() for name in heading]
    for place, cells in chain(opening[(found or 0) + 1 :], rest):
        if len(_trimmed(cells)) > len(names):
            raise BuilderError(f"{place} has more cells than the heading. Check its quotes.")
        if cells != heading:
            yield Row(place, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False)))


def _trimmed(cells: tuple[str, ...]) -> list[str]:
    kept = list(cells)
    while not kept[-1].strip():
        kept.pop()
    return kept


def _is_bare(cells: tuple[str, ...]) -> bool:
    kept = _trimmed(cells)
    return len(kept) >= 4 and kept[-1].strip().upper() in set(LETTERS[: len(kept) - 2])


def _wrapped(document: Any, fields: Fields) -> list[Any]:
    """The rows of one JSON object: lists under a key, rows by id, or a data frame's columns."""
    if not isinstance(document, dict) or not document:
        return []
    values = list(document.values())
    if is_heading(document, fields):
        if all(isinstance(each, list) for each in values):
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=False)]
        if all(isinstance(each, dict) and each.keys() == values[0].keys() for each in values):
            return [{name: column[key] for name, column in document.items()} for key in values[0]]
        return []
    inner = (row for each in values for row in (each if isinstance(each, list) else [each]))
    return [row for row in inner if isinstance(row, dict) and is_heading(row, fields)]
