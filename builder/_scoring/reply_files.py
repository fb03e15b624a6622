"""Reads replies from plain JSONL, a provider's batch results, or the log of either harness."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from builder._errors import BuilderError
from builder._records import Record
from builder._replies.responses import marked
from builder._scoring.batches import BatchResult
from builder._scoring.inspect_logs import is_inspect_log, read_inspect_log
from builder._scoring.lm_eval_logs import Sample, read_samples
from builder._scoring.replies import Replies, Tokens

_PLAIN = '{"id": "...", "response": "..."}'


class _Plain(Record, frozen=True):
    id: str
    response: str | None
    finish_reason: str | None = None
    stop_reason: str | None = None


def read_replies(path: Path) -> Replies:
    if path.is_dir():
        raise BuilderError(f"{path} is a folder; name the files of replies that are in it")
    if is_inspect_log(path):
        return read_inspect_log(path)
    model, texts, samples, tokens, failed = path.stem, [], [], Tokens(), 0
    for number, row in _rows(path):
        try:
            if "custom_id" in row:
                result = msgspec.convert(row, BatchResult)
                if result.body:
                    texts.append((result.prompt_id, result.text))
                    model, tokens = str(result.body.get("model") or model), tokens + result.tokens
                failed += not result.body
            elif "doc" in row and "resps" in row:
                samples.append(msgspec.convert(row, Sample))
            elif (plain := msgspec.convert(row, _Plain)).response is not None:
                ending = plain.finish_reason or plain.stop_reason
                texts.append((plain.id.strip(), marked(plain.response, ending)))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise BuilderError(f"{path}, line {number}: {_fault(row, error)}") from error
    if samples and texts:
        raise BuilderError(f"{path} mixes the samples of lm-eval with other replies; part them")
    if samples:
        return read_samples(path, samples)
    notes = (f"{failed:,} requests in {path} failed, and count as missing.",) if failed else ()
    return Replies(source=str(path), model=model, texts=tuple(texts), tokens=tokens, notes=notes)


def _fault(row: dict[str, Any], error: Exception) -> str:
    if "custom_id" in row:
        is_request = "params" in row or "method" in row
        return "this is a request, not its result" if is_request else f"not a batch result: {error}"
    if "resps" in row:
        return f"not a sample of lm-eval: {error}"
    return f'a reply needs "id" and "response" as text ({error})'


def _rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Read by `json`, which unlike msgspec takes NaN and a reply that ends in half an emoji."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, text in enumerate(file, 1):
                try:
                    if text.strip():
                        yield number, msgspec.convert(json.loads(text), dict[str, Any])
                except (ValueError, RecursionError) as error:
                    raise BuilderError(
                        f"{path}, line {number}: expected {_PLAIN} on each line ({error})"
                    ) from error
    except UnicodeDecodeError as error:
        raise BuilderError(f"{path} is not UTF-8 text; save it as UTF-8") from error
