"""One repository's way through one run of `mine`: its survey, and then its batches of commits."""

from collections.abc import Iterator, Sequence
from functools import partial

from builder import _limits
from builder._errors import BuilderError
from builder._history import Placed, without_credentials
from builder._records.reports import Failure
from builder._store import Database, Outcome, Source, Survey, known_at
from builder._workers.executor import WorkerLostError
from builder._workers.progress import Progress
from builder._workers.tasks import Task, batch_sizes, surviving
from builder._workflows.steps import examination
from builder._workflows.steps.survey import survey

_SMALL_BATCH, _BATCH = 50, 800


class Sweep:
    def __init__(
        self,
        database: Database,
        location: str,
        window: tuple[int, int],
        slots: int,
        progress: Progress,
    ) -> None:
        self.failure: Failure | None = None
        self._database = database
        self._location = location
        self._shown = without_credentials(location)
        self._window = window
        self._slots = slots
        self._progress = progress
        self._version = examination.version()
        self._seconds = 0.0

    def survey_task(self, is_retry: bool = False) -> Task:
        def failed(error: BuilderError) -> Iterator[Task]:
            if isinstance(error, WorkerLostError) and not is_retry:
                yield self.survey_task(is_retry=True)
            else:
                self._fail(error)
                self._progress.advance("repositories", 1)

        known = known_at(self._database, self._shown)
        return Task(partial(survey, self._location, known), self.surveyed, failed)

    def surveyed(self, found: Survey) -> Iterator[Task]:
        source = Source(self._database, self._shown, found)
        self._progress.advance("repositories", 1)
        pending = source.count_pending(self._version, self._window)
        self._progress.expect("commits", pending)
        return self._batch_tasks(source, batch_sizes(pending, self._slots, _SMALL_BATCH, _BATCH))

    def _batch_tasks(self, source: Source, sizes: Iterator[int]) -> Iterator[Task]:
        def give_up(placed: Placed, error: BuilderError) -> None:
            self._save(source, ([Outcome(placed[0], "error", final=False, problem=str(error))], 0))

        def task(batch: Sequence[Placed]) -> Task:
            arguments = (self._location, source.repo, batch, self._version)
            work = partial(examination.examine_batch, *arguments)
            return Task(work, partial(self._save, source), self._fail)

        for batch in source.pending(self._version, self._window, sizes):
            if self._seconds > _limits.REPOSITORY_SECONDS:
                limit = f"{_limits.REPOSITORY_SECONDS} seconds"
                self._fail(BuilderError(f"Stopped after {limit}. The next run goes on from there."))
            if self.failure:
                return
            yield surviving(task, batch, give_up)

    def _save(self, source: Source, result: tuple[list[Outcome], float]) -> None:
        outcomes, seconds = result
        self._seconds += seconds
        source.save(outcomes, self._version)
        self._progress.advance("commits", len(outcomes))
        for outcome in outcomes:
            if outcome.problem:
                commit = f"{outcome.commit[:12]} of {source.repo}"
                self._progress.warn(f"Skipped {commit}: {outcome.problem}")

    def _fail(self, error: BuilderError) -> None:
        message = str(error) if self._shown in str(error) else f"{self._shown}: {error}"
        self.failure = self.failure or Failure(location=self._shown, message=message)
