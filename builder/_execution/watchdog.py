"""Holds a sandboxed command to its limits."""

import os
import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO

import psutil

from builder import _limits
from builder._execution.errors import DeadlineError

INTERVAL_SECONDS = 0.25
# A command that gets little of a core can do little between two looks, so they may be fewer.
_STARVED_SECONDS = 1
# However busy the machine is, a command ends after this multiple of its time.
_WALL_FACTOR = 20
# The kernel does not count the time of processes that it ends together with their sandbox.
_uncounted = 0.0
_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


def cpu_seconds() -> float:
    """The CPU time of this process, and of the commands that it has run to their end."""
    return time.process_time() + _waited_for() + _uncounted


def _waited_for() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return children.ru_utime + children.ru_stime


@contextmanager
def stopping_at(deadline: float | None) -> Iterator[None]:
    """Past this time of the clock, every command ends with a DeadlineError."""
    token = _deadline.set(deadline)
    try:
        check_deadline()
        yield
    finally:
        _deadline.reset(token)


def check_deadline() -> None:
    if (deadline := _deadline.get()) and time.time() > deadline:
        raise DeadlineError("The time is up.")


class Watchdog:
    """Counts the time that a command computes or sleeps, but not its wait for a free core."""

    def __init__(self, pid: int, output: IO[bytes], seconds: float, *, is_new: bool) -> None:
        self._pid, self._output, self._seconds = pid, output, seconds
        self._started = self._looked = time.monotonic()
        self._spent, self._is_starved = 0.0, False
        self._ours: dict[int, psutil.Process] = {}
        self._others: set[int] = set()
        # A warm process has a past, which the first look subtracts.
        self._cpu = 0.0 if is_new else None
        self._waited_for = _waited_for()

    @contextmanager
    def ending(self, *, is_alive: bool) -> Iterator[None]:
        """The command ends within. What it was seen to use counts, even if the kernel forgets."""
        global _uncounted
        seen = max(self._cpu or 0.0, self._usage()[0] if is_alive else 0.0)
        yield
        _uncounted += max(0.0, seen - (_waited_for() - self._waited_for))

    def overflowed(self) -> bool:
        return os.fstat(self._output.fileno()).st_size > _limits.SANDBOX_OUTPUT_BYTES

    def exceeded(self) -> str:
        """The limit that has been passed, or ""."""
        check_deadline()
        if self._is_starved and time.monotonic() < self._looked + _STARVED_SECONDS:
            return ""
        cpu, memory, written = self._usage()
        self._count(cpu)
        passed = {
            "output": self.overflowed(),
            "processes": len(self._ours) > _limits.SANDBOX_PROCESSES,
            "memory": memory > _limits.SANDBOX_MEMORY_BYTES,
            "disk": written > _limits.SANDBOX_DISK_BYTES,
            "time": self._spent > self._seconds
            or self._looked - self._started > _WALL_FACTOR * self._seconds + 60,
        }
        return next((limit for limit, is_passed in passed.items() if is_passed), "")

    def _usage(self) -> tuple[float, int, int]:
        """Seconds of CPU, bytes of memory, and bytes written."""
        cpu, memory, written = 0.0, 0, 0
        for process in self._processes():
            with suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                memory += process.memory_info().rss
                if hasattr(process, "io_counters"):  # Not every kernel counts.
                    written += process.io_counters().write_bytes
        return cpu, memory, written

    def _processes(self) -> list[psutil.Process]:
        """The command's processes. Each of the machine's is asked only once for its parent."""
        alive = set(psutil.pids())
        self._others &= alive
        new = {}
        for pid in alive - self._others - self._ours.keys():
            with suppress(OSError, IndexError):
                status = Path(f"/proc/{pid}/stat").read_bytes()
                new[pid] = int(status.rpartition(b")")[2].split()[1])
        while born := [p for p in new if new[p] == self._pid or new[p] in self._ours]:
            for pid in born:
                del new[pid]
                with suppress(psutil.Error):
                    self._ours[pid] = psutil.Process(pid)
        # One whose parent has just ended is on neither side, and is asked again next time.
        while born := [p for p in new if not new[p] or new[p] in self._others]:
            self._others.update(born)
            new = {pid: parent for pid, parent in new.items() if pid not in self._others}
        self._ours = {pid: process for pid, process in self._ours.items() if pid in alive}
        return list(self._ours.values())

    def _count(self, cpu: float) -> None:
        now = time.monotonic()
        waited, used = now - self._looked, 0.0 if self._cpu is None else max(0.0, cpu - self._cpu)
        is_asleep = used < 0.015 and self._cpu is not None and not any(map(_is_busy, self._ours))
        self._spent += waited if is_asleep else min(used, waited)
        self._is_starved = not is_asleep and self._cpu is not None and used < waited / 4
        self._looked, self._cpu = now, cpu


def _is_busy(pid: int) -> bool:
    """Whether any thread runs, or waits for a core or the disk. A JVM's first one only sleeps."""
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                if (thread / "stat").read_bytes().rpartition(b") ")[2][:1] in (b"R", b"D"):
                    return True
    return False
