"""Runs tasks that lead to more tasks, with only a few in memory at a time."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from builder import _limits
from builder._errors import BuilderError
from builder._workers.executor import ClusterLostError, WorkerLostError, Workers

T = TypeVar("T")
# The stages share parsers and caches, and a Dask worker may have several threads.
_STAGES = threading.Lock()


class Task(NamedTuple):
    """`work` runs on a worker. Its result or its error is handled here, and may give more tasks."""

    work: Callable[[], Any]
    done: Callable[[Any], Iterable["Task"] | None]
    failed: Callable[[BuilderError], Iterable["Task"] | None]


def run_tasks(workers: Workers, tasks: Iterable[Task]) -> None:
    """The tasks that a task gives go first, so that begun work is finished before more begins."""
    supplies = [iter(tasks)]
    running: dict[Future[Any], Task] = {}
    while supplies or running:
        while supplies and len(running) < 2 * workers.slots:
            if task := next(supplies[-1], None):
                running[workers.submit(task.work)] = task
            else:
                supplies.pop()
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            task = running.pop(future)
            try:
                result = future.result()
            except ClusterLostError:
                raise
            except BuilderError as error:
                more = task.failed(error)
            else:
                more = task.done(result)
            supplies.append(iter(more or ()))


def batch_sizes(count: int, slots: int, least: int, most: int) -> Iterator[int]:
    """Large at first, since each batch has a cost, and small at last, so that all end together."""
    while True:
        size = min(max(count // (slots + 1), least), most)
        count -= size
        yield size


def surviving(
    make_task: Callable[[Sequence[T]], Task],
    batch: Sequence[T],
    give_up: Callable[[T, BuilderError], None],
    is_retry: bool = False,
) -> Task:
    """A batch's task. If its worker dies, each member runs alone, so only a culprit is given up."""
    task = make_task(batch)

    def failed(error: BuilderError) -> Iterable[Task] | None:
        if not isinstance(error, WorkerLostError):
            return task.failed(error)
        if not is_retry:
            return (surviving(make_task, [each], give_up, is_retry=True) for each in batch)
        give_up(batch[0], error)
        return None

    return task._replace(failed=failed)


@contextmanager
def one_step() -> Iterator[None]:
    """Bound a worker's time on one commit or defect. The alarm kills it, even within C code."""
    with _STAGES:
        signal.alarm(_limits.STEP_SECONDS)
        try:
            yield
        finally:
            signal.alarm(0)
