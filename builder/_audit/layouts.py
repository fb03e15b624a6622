"""Finds the question, the options and the answer in a row of anyone's benchmark."""

import json
import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from builder._audit.questions import Question
from builder._errors import BuilderError
from builder._records import LETTERS, Record, digest
from builder._tables import unpacked

_Row = dict[str, Any]
_QUESTION = ("question.stem", "question", "query", "input", "prompt", "problem_description")
_BACKGROUND = ("passage", "context", "problem_description")
_CHOICES = ("choices", "options", "question.choices", "mc1_targets", "mc2_targets", "endings")
_ANSWER = ("answer", "answerKey", "label", "gold", "target", "answer_index", "correct_answer")
_OPTION_COLUMN = re.compile(r"(?:option|choice|op)?([a-j])|(?:option|choice)(\d)")
_LABEL = re.compile(r"\(?([A-Z]|[0-9]{1,3})[.)]?")
_SEVERAL = re.compile(r"[A-J](?:(?:[\s,;/&]|AND)*[A-J])+|\d(?:[\s,;]+\d)+")
_PREFIX = re.compile(r"\s*\(?([A-Z])[.):]\s*")
_INLINE = re.compile(r"\s\(([A-J1-9])\)\s")


class Fields(Record, frozen=True, kw_only=True):
    """Where a row keeps each part. One that is not named is looked for under its usual names."""

    question: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    answer: str = ""
    group: str = ""
    task: str = ""
    # The number by which an answer means the first option.
    first_index: int = 0


class Unusable(Exception):  # noqa: N818 (the row is sound, so this is no error)
    """Why a row is not a question with one right answer."""


def is_heading(names: Iterable[str], fields: Fields) -> bool:
    wanted = {_plain(name.partition(".")[0]) for name in fields.question or _QUESTION}
    present = [_plain(name) for name in names]
    return sum(map(bool, present)) > 1 and not wanted.isdisjoint(present)


def question_of(row: _Row, fields: Fields, default_id: str) -> Question:
    text = _question(row, fields)
    text, labels, options, marks = _options(row, fields, text)
    # Tables pad the rows that have fewer options.
    kept = [index for index, option in enumerate(options) if not _is_empty(option)]
    if not kept:
        raise Unusable("no options")
    if not 2 <= len(kept) <= len(LETTERS):
        raise BuilderError(f"a question needs 2 to {len(LETTERS)} options, not {len(kept)}")
    texts = [_text(option) for option in options]
    given = marks if marks and fields.answer in ("", *fields.choices) else _given(row, fields)
    answer = _answer(given, labels, texts, fields.first_index)
    if answer not in kept:
        raise Unusable("an empty cell as the answer")
    choices = _without_letters([texts[index] for index in kept])
    group = _field(row, fields.group, "group") if fields.group else row.get("group")
    return Question(
        # Repeats of a question are not independent, and must not be learned from each other.
        group=_text(group) or digest(ascii(text), ascii(sorted(choices))),
        question=text,
        choices=choices,
        answer=kept.index(answer),
        id=_text(row.get("id")) or default_id,
        task=_text(_field(row, fields.task, "task") if fields.task else row.get("task")),
        tier=_text(row.get("tier")),
        language=_text(row.get("language")),
        twin_set=_text(row.get("twin_set")),
        is_single=row.get("twin_set") == "" and row.get("schema_version") != 1,
        symptom_span=_span(row.get("symptom_span")),
        code_span=_span(row.get("code_span")),
    )


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _find(row: _Row, name: str) -> Any:
    """A field in any capitals, or one within another, as in `question.stem`. Absent is `...`."""
    if name in row:
        return row[name]
    for key, value in row.items():
        if _plain(key) == _plain(name):
            return value
    outer, dot, inner = name.partition(".")
    within = unpacked(_find(row, outer)) if dot else None
    return _find(within, inner) if isinstance(within, dict) else ...


def _field(row: _Row, name: str, part: str) -> Any:
    if (value := _find(row, name)) is ...:
        present = ", ".join(row)[:300] or "no fields"
        raise BuilderError(f"no field {name!r}; the row has {present}. Set --{part}-field")
    return value


def _usual(row: _Row, names: Iterable[str]) -> str:
    """The first of these fields that is filled in or, failing that, that is there."""
    present = []
    for name in names:
        if (value := _find(row, name)) is not ...:
            if not _is_empty(value):
                return name
            present.append(name)
    return present[0] if present else ""


def _question(row: _Row, fields: Fields) -> str:
    if fields.question:
        return "\n\n".join(_text(_field(row, name, "question")) for name in fields.question)
    names = dict.fromkeys([_usual(row, _BACKGROUND), _usual(row, _QUESTION) or "question"])
    return "\n\n".join(filter(None, (_text(_field(row, n, "question")) for n in names if n)))


def _options(row: _Row, fields: Fields, text: str) -> tuple[str, list[str], list[Any], list[Any]]:
    """The question's text, the options' labels if any, the options, and any marks on them."""
    names = fields.choices or tuple(filter(None, [_usual(row, _CHOICES)]))
    if len(names) == 1:
        return text, *_listed(unpacked(_field(row, names[0], "choices")))
    names = names or tuple(name for name in row if _OPTION_COLUMN.fullmatch(_plain(name)))
    if len(names) > 1:
        ordered = names if fields.choices else sorted(names, key=_plain)
        options = [_field(row, name, "choices") for name in ordered]
        # A data frame that went through str() pads with this word.
        while options and (options[-1] == "nan" or _is_empty(options[-1])):
            options.pop()
        return text, [], options, []
    if (best := _find(row, "Best Answer")) is not ...:
        # TruthfulQA's table gives the options no order, so none is made to leak.
        wrong = _text(_field(row, "Incorrect Answers", "choices")).split(";")
        options = sorted({_text(best), *map(str.strip, wrong)}, key=lambda one: digest(text, one))
        return text, [], options, [option == _text(best) for option in options]
    stem, *inline = _INLINE.split(text)
    if len(inline) < 4:
        _field(row, "choices", "choices")
    return stem, inline[::2], [option.strip() for option in inline[1::2]], []


def _listed(value: Any) -> tuple[list[str], list[Any], list[Any]]:
    match value:
        case {"text": list(texts), "label": list(labels)} if len(texts) == len(labels):
            return [_text(label).upper() for label in labels], texts, []
        case {"choices": list(texts), "labels": list(marks)} if len(texts) == len(marks):
            return [], texts, marks
        case dict() if _are_marks(value.values()) and any(len(str(key)) > 1 for key in value):
            return [], list(value), list(value.values())
        case dict():
            return [_text(label).upper() for label in value], list(value.values()), []
        case list() if all(isinstance(each, dict) and "text" in each for each in value):
            labels = [_text(each.get("label")).upper() for each in value]
            return labels, [each["text"] for each in value], []
        case list():
            return [], list(value), []
    if _is_empty(value):
        return [], [], []
    raise BuilderError(
        "the options are not a list; if each has its own field, repeat --choices-field"
    )


def _without_letters(texts: list[str]) -> tuple[str, ...]:
    """Options written as "(A) one", "(B) two" lose those letters."""
    found = [match for text in texts if (match := _PREFIX.match(text))]
    if "".join(match[1] for match in found) != LETTERS[: len(texts)]:
        return tuple(texts)
    return tuple(match.string[match.end() :] for match in found)


def _given(row: _Row, fields: Fields) -> Any:
    return _field(row, fields.answer or _usual(row, _ANSWER) or _unanswered(row), "answer")


def _unanswered(row: _Row) -> str:
    """A test split of CommonsenseQA has no answer field at all."""
    if isinstance(row.get("question"), dict) and len(row) <= 2:
        raise Unusable("no answer")
    return "answer"


def _answer(value: Any, labels: list[str], texts: list[str], first_index: int) -> int:
    value = value if value in texts else unpacked(value)
    if isinstance(value, list):
        is_marks = len(value) == len(texts) and _are_marks(value)
        right = [index for index, mark in enumerate(value) if mark] if is_marks else value
        if len(right) != 1:
            raise Unusable("several answers" if right else "no answer")
        return int(right[0]) if is_marks else _answer(right[0], labels, texts, first_index)
    if _is_empty(value) or (value in (-1, "-1") and value not in texts):
        raise Unusable("no answer")
    written = _text(value).strip().removesuffix(".0").upper()
    found = _LABEL.fullmatch(written)
    label = found[1] if found else written
    if label in labels:
        return labels.index(label)
    if found:
        index = int(label) - first_index if label.isdigit() else LETTERS.index(label)
        if 0 <= index < len(texts):
            return index
        from_one = label.isdigit() and index == len(texts) and first_index == 0
        hint = "; if answers count from 1, pass --first-index 1" if from_one else ""
        raise BuilderError(f"the answer {label} is not one of the {len(texts)} options{hint}")
    if value in texts:
        return texts.index(value)
    if _SEVERAL.fullmatch(written):
        raise Unusable("several answers")
    raise BuilderError(
        f"the answer {_text(value)[:40]!r} is neither a letter, an index nor an option"
    )


def _are_marks(values: Iterable[object]) -> bool:
    return all(mark in (0, 1) for mark in values)


def _is_empty(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, float) and math.isnan(value))


def _text(value: object) -> str:
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which UTF-8 cannot.
        return value.encode(errors="replace").decode()
    return "" if _is_empty(value) else json.dumps(value, default=str)


def _span(value: object) -> tuple[int, int] | tuple[()]:
    match unpacked(value):
        case [int(start), int(end)] if 0 <= start <= end:
            return start, end
    return ()
