"""Reads what a model said, from plain JSONL or from the log of either harness."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from builder._errors import BuilderError
from builder._records import LETTERS, Record
from builder._scoring.inspect_logs import is_inspect_log, read_inspect_log


class Replies(Record, frozen=True, kw_only=True):
    """One file's replies, as (id, text). The model's name is a guess unless the file gives it."""

    source: str
    model: str
    texts: tuple[tuple[str, str], ...]
    notes: tuple[str, ...] = ()


class _Doc(Record, frozen=True):
    id: str


class _Line(Record, frozen=True):
    """A plain reply, or a sample of lm-evaluation-harness."""

    id: str | msgspec.UnsetType = msgspec.UNSET
    response: str | msgspec.UnsetType | None = msgspec.UNSET
    doc: _Doc | None = None
    resps: tuple[list[Any], ...] = ()


def read_replies(path: Path) -> Replies:
    if path.is_dir():
        raise BuilderError(f"{path} is a folder; name the files of replies that are in it")
    if is_inspect_log(path):
        model, texts, notes = read_inspect_log(path)
        return Replies(source=str(path), model=model, texts=texts, notes=notes)
    model, found = path.stem, []
    for number, line in _lines(path):
        if line.doc and line.resps:
            text, manner = _sample(line.resps, f"{path}, line {number}")
            # The harness names the folder of its samples after the model.
            model = path.resolve().parent.name.replace("__", "/") + manner
            found.append((line.doc.id, text))
        elif line.id is msgspec.UNSET or line.response is msgspec.UNSET:
            raise BuilderError(f'{path}, line {number}: a reply needs "id" and "response"')
        elif line.response is not None:
            found.append((line.id.strip(), line.response))
    return Replies(source=str(path), model=model, texts=tuple(found))


def _lines(path: Path) -> Iterator[tuple[int, _Line]]:
    """Read by `json`, which unlike msgspec takes NaN and a reply that ends in half an emoji."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, text in enumerate(file, 1):
                try:
                    if text.strip():
                        yield number, msgspec.convert(json.loads(text), _Line)
                except (ValueError, RecursionError) as error:
                    raise BuilderError(
                        f'{path}, line {number}: expected {{"id": "...", "response": "..."}}'
                        f" on each line ({error})"
                    ) from error
    except UnicodeDecodeError as error:
        raise BuilderError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def _sample(responses: tuple[list[Any], ...], place: str) -> tuple[str, str]:
    """The text generated, or else the likeliest letter; and which of the two it is."""
    try:
        if isinstance(responses[0][0], str):
            return responses[0][0], ""
        likelihoods = [float(response[0][0]) for response in responses]
        return LETTERS[likelihoods.index(max(likelihoods))], " (likelihood)"
    except (LookupError, TypeError, ValueError) as error:
        raise BuilderError(f'{place}: "resps" holds neither text nor likelihoods') from error
