"""The head of every Python scenario file. It runs in the sandbox, and imports nothing of ours.

A job is a function, the values of each of its parameters, and the number of its template. Each
combination of values is a cell. Work is counted in steps, the lines that run, so that a busy
machine does the same jobs as an idle one.
"""

from __future__ import annotations

import itertools as _itertools
import json as _json
import math as _math
import re as _re
import signal as _signal
import sys as _sys
from collections.abc import Callable as _Callable
from typing import Any as _Any

_shown: list[str] = []
# How often the timer has rung in this cell, and how often it may.
_rings = [0, 0]
_LOCAL = _re.compile(r"\w+\.<locals>\.")
# A cell that has had so many rings of CPU time is in a loop. A template's first may have to import.
_RING_SECONDS, _STALL_RINGS, _FIRST_STALL_RINGS = 0.1, 4, 25


class _UnusableError(BaseException):
    """The job shows something that no reader could work out."""


class _StalledError(BaseException):
    """A cell loops."""


def show(value: object) -> None:
    _shown.append(repr(value))


def _on_timer(_: int, frame: _Any) -> None:
    """It goes on ringing, in case the cell catches everything, and so may ring after the cell."""
    _rings[0] += 1
    while frame and _rings[0] > _rings[1]:
        if frame.f_code is _cell.__code__:
            raise _StalledError
        frame = frame.f_back


def _cell(function: _Callable[..., object], values: _Any, settings: _Any) -> str:
    _rings[0] = 0
    _shown.clear()
    try:
        function(*values)
    except (RecursionError, MemoryError, NameError, ImportError):
        raise _UnusableError from None
    except (Exception, SystemExit) as error:
        message = f": {error}" if settings["verbatim"] and str(error) else ""
        _shown.append(f"raises {type(error).__name__}{message}")
    text = "\n".join(_shown)
    if len(text) > settings["characters"] or " at 0x" in text:
        raise _UnusableError
    return _LOCAL.sub("", text) if "<locals>" in text else text


def _answer(job: _Any, settings: _Any) -> tuple[list[str], list[int]]:
    """The different results, and which of them each cell gave."""
    step = -1 if settings["backwards"] else 1
    known: dict[str, int] = {}
    cells = _itertools.product(*(column[::step] for column in job[1]))
    numbers = [known.setdefault(_cell(job[0], values, settings), len(known)) for values in cells]
    return [text.encode(errors="backslashreplace").decode() for text in known], numbers[::step]


def _weight(job: _Any, settings: _Any) -> int:
    """The steps of one cell, once caches are filled. The most of a few, as some end at once."""
    steps, most = 0, 0

    def count(*_: object) -> _Any:
        nonlocal steps
        steps += 1
        return count if steps <= settings["cell_steps"] else _sys.settrace(None)

    for turn in range(3 if job[1] else 1):
        values = [column[(n + turn) % len(column)] for n, column in enumerate(job[1])]
        _cell(job[0], values, settings)
        steps = 0
        _sys.settrace(count)
        try:
            _cell(job[0], values, settings)
        finally:
            _sys.settrace(None)
        most = max(most, steps)
    return most


def _drive(jobs: list[_Any], options: str) -> str:
    """For each job until the steps are spent: its answer or null, and its steps."""
    settings = _json.loads(options)
    if settings["alone"]:
        return _answer(jobs[0], settings)[0][0]
    if settings["steps"]:
        # The runner keeps the other timers.
        _signal.signal(_signal.SIGVTALRM, _on_timer)
        _signal.setitimer(_signal.ITIMER_VIRTUAL, _RING_SECONDS, _RING_SECONDS)
    answers: list[tuple[object, int]] = []
    weights: dict[int, int] = {}
    left: int = settings["steps"] or _sys.maxsize
    for job in jobs:
        answer, steps, cells = None, 0, _math.prod(map(len, job[1]))
        try:
            if job[2] not in weights:
                _rings[1] = _FIRST_STALL_RINGS
                weights[job[2]] = _weight(job, settings) if settings["steps"] else 0
            _rings[1] = _STALL_RINGS
            if weights[job[2]] <= min(left / cells, settings["cell_steps"]):
                steps = weights[job[2]] * cells
                answer = _answer(job, settings)
        except _StalledError:
            # If the test's own literals loop, so will most others.
            steps = max(steps, settings["stall_steps"]) if job[2] in weights else left
        except (_UnusableError, Exception):
            steps //= 2
        answers.append((answer, steps))
        if (left := left - steps) <= 0:
            break
    _signal.setitimer(_signal.ITIMER_VIRTUAL, 0)
    return _json.dumps(answers, separators=(",", ":"))
