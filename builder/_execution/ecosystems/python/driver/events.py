"""The driver's side of the exchange folder."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

ROOT = "/scratch/repo/"
_EXCHANGE = Path(os.environ.get("BUILDER_EXCHANGE", ""))
# Taken now, since tests may replace them.
_write, _dumps = os.write, json.dumps
_events = -1
# The kinds of event that this process has written.
emitted: set[str] = set()


def read_request() -> dict[str, Any]:
    global _events
    if _events < 0:
        _events = os.open(_EXCHANGE / "events.jsonl", os.O_WRONLY | os.O_APPEND)
    return dict(json.loads((_EXCHANGE / "request.json").read_bytes()))


def emit(kind: str, test: str = "", text: str = "", **more: object) -> None:
    emitted.add(kind)
    line = _dumps({"kind": kind, "test": test, "text": text, **more}, ensure_ascii=False)
    _write(_events, line.encode(errors="replace") + b"\n")


def describe(error: BaseException) -> str:
    try:
        message = str(error)[:20_000]
    except Exception:
        message = ""
    return f"{type(error).__name__}: {message}" if message else type(error).__name__
