"""What surrounds each test: a limit on its CPU time, and the tracer."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from .events import emit
from .reach import traced


class HungError(BaseException):
    """Stops a test that loops for ever, so that the others can still give their results."""


@contextmanager
def guarded(test: str, request: dict[str, Any]) -> Iterator[None]:
    def stop(*_: object) -> None:
        emit("hung", test)
        raise HungError

    emit("started", test)
    with traced(test) if request["trace"] else nullcontext():
        signal.signal(signal.SIGPROF, stop)
        signal.setitimer(signal.ITIMER_PROF, request["test_seconds"], 0.2)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
