"""Reads multiple-choice JSONL, whoever wrote it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from builder._audit.questions import Question
from builder._errors import BuilderError
from builder._records import LETTERS, Record, digest

_Row = dict[str, Any]
_LABEL = re.compile(r"\(?([A-Za-z]|[0-9]{1,3})[.)]?")


class Fields(Record, frozen=True, kw_only=True):
    """Where a row keeps each part. A part named "" is read from our own field, if there is one."""

    question: tuple[str, ...] = ("question",)
    choices: tuple[str, ...] = ("choices",)
    answer: str = "answer"
    group: str = ""
    task: str = ""
    # The number by which an answer means the first option.
    first_index: int = 0


def read_questions(path: Path, fields: Fields) -> Iterator[Question]:
    """The questions in a JSONL file, a store or a release."""
    for file in _files(path):
        try:
            with file.open(encoding="utf-8-sig") as lines:
                for number, line in enumerate(lines, 1):
                    if line.strip():
                        yield _parse(line, fields, file, number)
        except UnicodeDecodeError as error:
            raise BuilderError(f"{file} is not UTF-8 text: save it as UTF-8 JSONL") from error


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise BuilderError(f"{path} does not exist")
    if not path.is_dir():
        return [path]
    files = list(path.glob("items.jsonl")) or sorted(path.glob("data/*.jsonl"))
    if not files:
        raise BuilderError(f"{path} holds neither items.jsonl nor data/*.jsonl: name a JSONL file")
    return files


def _parse(line: str, fields: Fields, file: Path, number: int) -> Question:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        row = None
    try:
        if not isinstance(row, dict):
            raise BuilderError("not a JSON object; the file must hold one on each line")
        return _question(row, fields, str(number))
    except BuilderError as error:
        raise BuilderError(f"{file}, line {number}: {error}") from None


def _question(row: _Row, fields: Fields, default_id: str) -> Question:
    text = "\n\n".join(_text(_field(row, name, "question")) for name in fields.question)
    labels, choices = _choices([_field(row, name, "choices") for name in fields.choices])
    answer = _answer(_field(row, fields.answer, "answer"), labels, len(choices), fields.first_index)
    group = _field(row, fields.group, "group") if fields.group else row.get("group")
    return Question(
        # Repeats of a question are not independent, and must not be learned from each other.
        group=_text(group) or digest(ascii(text), ascii(sorted(choices))),
        question=text,
        choices=choices,
        answer=answer,
        id=_text(row.get("id")) or default_id,
        task=_text(_field(row, fields.task, "task") if fields.task else row.get("task")),
        tier=_text(row.get("tier")),
        language=_text(row.get("language")),
        symptom_span=_span(row.get("symptom_span")),
        code_span=_span(row.get("code_span")),
    )


def _field(row: _Row, name: str, part: str) -> Any:
    if name not in row:
        present = ", ".join(row)[:300] or "no fields"
        raise BuilderError(f"no field {name!r}; the row has {present}. Set --{part}-field")
    return row[name]


def _text(value: object) -> str:
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which UTF-8 cannot.
        return value.encode(errors="replace").decode()
    return "" if value is None else json.dumps(value)


def _choices(values: list[Any]) -> tuple[list[str], tuple[str, ...]]:
    """The options' own labels, if they have any, and their texts."""
    match values:
        case [{"text": list(texts), "label": list(labels)}] if len(texts) == len(labels):
            pass
        case [dict(by_label)]:
            labels, texts = list(by_label), list(by_label.values())
        case [list(texts)]:
            labels = []
        case [_]:
            raise BuilderError(
                "the options are not a list; if each has its own field, repeat --choices-field"
            )
        case _:
            labels, texts = [], values
    # Tables pad the rows that have fewer options.
    while texts and texts[-1] is None:
        texts.pop()
    if not 2 <= len(texts) <= len(LETTERS):
        raise BuilderError(f"a question needs 2 to {len(LETTERS)} options, not {len(texts)}")
    return [_text(label).upper() for label in labels[: len(texts)]], tuple(map(_text, texts))


def _answer(value: object, labels: list[str], count: int, first_index: int) -> int:
    written = _text(value).strip().removesuffix(".0").upper()
    found = _LABEL.fullmatch(written)
    label = found[1] if found else written
    if label in labels:
        return labels.index(label)
    if not found:
        raise BuilderError(f"the answer {_text(value)[:40]!r} is neither a letter nor an index")
    index = int(label) - first_index if label.isdigit() else LETTERS.index(label)
    if not 0 <= index < count:
        from_one = label.isdigit() and index == count and first_index == 0
        hint = "; if answers count from 1, pass --first-index 1" if from_one else ""
        raise BuilderError(f"the answer {label} is not one of the {count} options{hint}")
    return index


def _span(value: object) -> tuple[int, int] | tuple[()]:
    match value:
        case [int(start), int(end)] if 0 <= start <= end:
            return start, end
    return ()
