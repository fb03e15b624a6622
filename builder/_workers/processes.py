"""Local worker processes that can die one at a time, and that never outlive the run.

The standard process pool fails every task when one worker dies, hangs if it dies while sending
a result, and leaves its workers and their children behind when the parent is killed.
"""

import gc
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

from builder._workers.executor import WorkerLostError, Workers

T = TypeVar("T")
# A fork starts with everything imported, and asks no `__main__` guard of a calling script.
_FORK = multiprocessing.get_context("fork")


class _Worker:
    def __init__(self) -> None:
        self._connection, theirs = _FORK.Pipe()
        self._process = _FORK.Process(target=_serve, args=(theirs,))
        self._process.start()
        theirs.close()

    def call(self, task: Callable[[], Any]) -> tuple[Any, BaseException | None]:
        self._connection.send(task)
        result, error = self._connection.recv()
        return result, error

    def kill(self) -> int | None:
        """End the worker and all that it started, and return its exit code."""
        self._process.kill()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid or 0, signal.SIGKILL)
        self._process.join()
        return self._process.exitcode


class LocalWorkers(Workers):
    """Each worker is waited on by a thread, which replaces it if it dies."""

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._workers = {_Worker() for _ in range(slots)}
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._changing = threading.Lock()
        self._threads = ThreadPoolExecutor(slots)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._threads.submit(self._run, partial(fn, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        try:
            self._threads.shutdown(wait, cancel_futures=cancel_futures)
        finally:
            with self._changing:
                while self._workers:
                    self._workers.pop().kill()

    def _run(self, task: Callable[[], T]) -> T:
        worker = self._idle.get()
        try:
            result: T
            result, error = worker.call(task)
        except (EOFError, OSError):
            with self._changing:
                if worker not in self._workers:
                    raise WorkerLostError("The run was stopped.") from None
                self._workers.remove(worker)
                timed_out = worker.kill() == -signal.SIGALRM
                worker = _Worker()
                self._workers.add(worker)
            cause = "ran out of time" if timed_out else "crashed or was killed"
            raise WorkerLostError(f"A worker process {cause}.") from None
        finally:
            self._idle.put(worker)
        if error:
            raise error
        return result


def _serve(connection: Connection) -> None:
    os.setsid()  # One signal then ends the worker with its children, and Ctrl-C passes it by.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    # Syntax trees are many small cycles, so scan less often. Cached ones die old, so scan all ages.
    gc.freeze()
    gc.set_threshold(50_000, 3, 1)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    while True:
        task = connection.recv()
        try:
            connection.send((task(), None))
        except Exception as error:
            error.add_note(f"In the worker:\n{traceback.format_exc()}")
            connection.send((None, error))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.killpg(0, signal.SIGKILL)
