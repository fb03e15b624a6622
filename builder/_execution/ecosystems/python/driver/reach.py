"""Which lines of the checkout run."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from .events import ROOT, emit

_TOOL = 4


@contextmanager
def traced(test: str) -> Iterator[None]:
    seen: set[tuple[str, int]] = set()
    try:
        with (_monitored if hasattr(sys, "monitoring") else _followed)(seen):
            yield
    finally:
        reached: dict[str, list[int]] = {}
        for path, line in list(seen):
            if path.startswith(ROOT) and line:
                reached.setdefault(path[len(ROOT) :], []).append(line)
        emit("reached", test, reached=reached)


@contextmanager
def _monitored(seen: set[tuple[str, int]]) -> Iterator[None]:
    """From Python 3.12 on, a line costs time only when it first runs."""
    monitoring = vars(sys)["monitoring"]

    def on_line(code: CodeType, line: int) -> object:
        seen.add((code.co_filename, line))
        return monitoring.DISABLE

    monitoring.use_tool_id(_TOOL, "builder")
    monitoring.register_callback(_TOOL, monitoring.events.LINE, on_line)
    monitoring.restart_events()
    monitoring.set_events(_TOOL, monitoring.events.LINE)
    try:
        yield
    finally:
        monitoring.set_events(_TOOL, 0)
        monitoring.free_tool_id(_TOOL)


@contextmanager
def _followed(seen: set[tuple[str, int]]) -> Iterator[None]:
    def on_line(frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            seen.add((frame.f_code.co_filename, frame.f_lineno))
        return on_line

    def on_call(frame: FrameType, event: str, _: object) -> Any:
        return on_line if frame.f_code.co_filename.startswith(ROOT) else None

    threading.settrace(on_call)
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(None)
        threading.settrace(None)
