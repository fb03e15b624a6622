"""Workers of a Dask cluster, behind the same interface as local ones."""

from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Future
from functools import partial
from importlib import import_module
from typing import Any, TypeVar

from builder import _limits
from builder._errors import BuilderError
from builder._workers.executor import ClusterLostError, WorkerLostError, Workers

try:
    distributed: Any = import_module("distributed")
except ImportError as error:
    advice = 'In builder\'s folder, run: pip install ".[dask]"'
    raise BuilderError(f"--scheduler needs Dask. {advice}") from error

T = TypeVar("T")


class ClusterWorkers(Workers):
    """Dask itself gives the tasks of a lost worker to another, a few times over."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._running: dict[Future[Any], Any] = {}
        seconds = _limits.SCHEDULER_SECONDS
        try:
            self._client = distributed.Client(address, timeout=seconds, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise BuilderError(f"Cannot reach a Dask scheduler at {address}.") from error
        try:
            self._client.wait_for_workers(1, timeout=seconds)
            # Twice the threads, so that workers which join later find tasks waiting.
            self.slots = 2 * sum(self._client.nthreads().values())
        except TimeoutError:
            self._client.close()
            raise BuilderError(f"The Dask scheduler at {address} has no workers.") from None
        ours = _version_reader()()
        if others := sorted(a for a, v in self._client.run(_version_reader()).items() if v != ours):
            self._client.close()
            advice = "Install the same on both."
            raise BuilderError(
                f"{others[0]} has another version of builder than this machine. {advice}"
            )

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if self._client.status != "running":
            raise self._lost()
        remote = self._client.submit(partial(fn, *args, **kwargs), pure=False)
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()
        self._running[future] = remote
        remote.add_done_callback(partial(self._finish, future))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        try:
            if wait:
                futures.wait(list(self._running))
        finally:
            self._client.close()

    def _finish(self, future: Future[T], remote: Any) -> None:
        try:
            future.set_result(remote.result())
        except distributed.KilledWorker:
            future.set_exception(WorkerLostError("Every Dask worker that tried it died."))
        except BaseException as error:
            is_ours = remote.status == "error"
            future.set_exception(error if is_ours else self._lost())
        finally:
            del self._running[future]

    def _lost(self) -> ClusterLostError:
        advice = "Run this again to go on."
        return ClusterLostError(f"Lost the Dask scheduler at {self._address}. {advice}")


def _version_reader() -> Callable[[], str]:
    """A nested function is sent whole, so it also runs where builder is old or missing."""

    def read() -> str:
        import hashlib
        import importlib.util
        import pathlib

        found = importlib.util.find_spec("builder")
        files = (
            pathlib.Path(found.origin).parent.glob("_*/**/*.py") if found and found.origin else ()
        )
        return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()

    return read
