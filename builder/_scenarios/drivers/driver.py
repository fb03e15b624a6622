"""The head of every Python scenario file. It runs in the sandbox, and imports nothing of ours.

A job is a function and the values of each of its parameters. Each combination is a cell.
"""

from __future__ import annotations

import itertools as _itertools
import json as _json
import re as _re
import signal as _signal
import time as _time
import zlib as _zlib
from collections.abc import Callable as _Callable
from typing import Any as _Any

_shown: list[str] = []
_LOCAL = _re.compile(r"\w+\.<locals>\.")


class _UnusableError(BaseException):
    """The job takes too long, or shows something that no reader could work out."""


def show(value: object) -> None:
    _shown.append(repr(value))


def _stop() -> None:
    raise _UnusableError


def _on_timer(_: int, frame: _Any) -> None:
    """It goes on ringing, in case the job catches everything, and so may ring after the job."""
    while frame:
        if frame.f_code is _answer.__code__:
            _stop()
        frame = frame.f_back


def _cell(function: _Callable[..., object], values: tuple[object, ...], settings: _Any) -> str:
    _shown.clear()
    try:
        function(*values)
    except (RecursionError, MemoryError, NameError, ImportError):
        _stop()
    except (Exception, SystemExit) as error:
        message = f": {error}" if settings["verbatim"] and str(error) else ""
        _shown.append(f"raises {type(error).__name__}{message}")
    text = "\n".join(_shown)
    if len(text) > settings["characters"] or " at 0x" in text:
        _stop()
    return _LOCAL.sub("", text) if "<locals>" in text else text


def _answer(job: _Any, settings: _Any) -> str:
    step = -1 if settings["backwards"] else 1
    cells = list(_itertools.product(*job[1]))[::step]
    texts = [_cell(job[0], values, settings) for values in cells][::step]
    if settings["verbatim"]:
        return texts[0].encode(errors="backslashreplace").decode()
    return "".join(f"{_zlib.crc32(text.encode(errors='replace')):08x}" for text in texts)


def _drive(jobs: list[_Any], options: str) -> str:
    """For each job that there was time for, its answer or null, and the seconds that it took."""
    settings = _json.loads(options)
    answers: list[tuple[str | None, float]] = []
    if settings["alone"]:
        return _answer(jobs[0], settings)
    # The runner keeps the other timers.
    _signal.signal(_signal.SIGVTALRM, _on_timer)
    deadline = _time.process_time() + settings["seconds"]
    for job in jobs:
        if (started := _time.process_time()) > deadline:
            break
        try:
            # The first job pays for late imports and cold caches.
            seconds = settings["job_seconds"] + (0 if answers else 0.3)
            _signal.setitimer(_signal.ITIMER_VIRTUAL, seconds, 0.05)
            answer = _answer(job, settings)
        except (_UnusableError, Exception):
            answer = None
        _signal.setitimer(_signal.ITIMER_VIRTUAL, 0)
        answers.append((answer, _time.process_time() - started))
    return _json.dumps(answers)
