"""Where tasks run: in local processes, or on a Dask cluster."""

import os

from builder._errors import BuilderError
from builder._workers.executor import Workers


def open_executor(jobs: int | None = None, scheduler: str | None = None) -> Workers:
    """Use it in a `with` block. Leaving the block by an exception stops all tasks at once."""
    if scheduler:
        from builder._workers.cluster import ClusterWorkers

        return ClusterWorkers(scheduler)
    from builder._workers.processes import LocalWorkers

    if jobs is not None and jobs < 1:
        raise BuilderError(f"jobs must be at least 1, not {jobs}.")
    return LocalWorkers(jobs or _usable_cores())


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
