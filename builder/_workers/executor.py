"""What local workers and a cluster have in common."""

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
