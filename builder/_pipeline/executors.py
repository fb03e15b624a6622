"""Where tasks run: in local processes, or on a Dask cluster."""

import os
from concurrent.futures import Executor

from builder._errors import BuilderError


class WorkerLostError(BuilderError):
    """The process that ran a task died. Other tasks are unharmed, and more can be submitted."""


class ClusterLostError(BuilderError):
    """No task can be run any more."""


class Workers(Executor):
    """An executor that knows how many tasks it runs at once."""

    slots: int

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.shutdown(wait=kind is None, cancel_futures=kind is not None)


def open_executor(jobs: int | None = None, scheduler: str | None = None) -> Workers:
    """Use it in a `with` block. Leaving the block by an exception stops all tasks at once."""
    if scheduler:
        from builder._pipeline.cluster import ClusterWorkers

        return ClusterWorkers(scheduler)
    from builder._pipeline.processes import LocalWorkers

    if jobs is not None and jobs < 1:
        raise BuilderError(f"jobs must be at least 1, not {jobs}.")
    return LocalWorkers(jobs or _usable_cores())


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
