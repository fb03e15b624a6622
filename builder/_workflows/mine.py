"""`builder mine`: history to defects to items, doing only the work that a store lacks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from builder import _limits
from builder._errors import BuilderError
from builder._history import Placed, distinct_locations, require_git, without_credentials
from builder._records.reports import Failure, Report
from builder._store import Database, Outcome, Source, Store, Survey, derive_files, known_at, settle
from builder._workers import open_executor
from builder._workers.executor import WorkerLostError, Workers
from builder._workers.progress import Progress
from builder._workers.tasks import Task, run_tasks, surviving
from builder._workflows.steps import dates, examination
from builder._workflows.steps.reviews import review_items
from builder._workflows.steps.survey import survey

_SMALL_BATCH, _BATCH = 60, 200


def mine(
    repos: Iterable[str | Path],
    out: str | Path = "output",
    since: dates.Bound = None,
    until: dates.Bound = None,
    jobs: int | None = None,
    seed: int | None = None,
    items: bool = True,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Add the repositories to a store. One that fails is listed in the report's `failed`.

    With no repository, only the missing items are built, by default from the store's own seed.
    """
    window = dates.window(since, until)
    progress = progress or Progress()
    locations = distinct_locations(repos)
    if locations and not scheduler:
        require_git()
    with closing(Store(out)) as store, store.lock():
        store.check_ours()
        if items:
            # Slow to import, so left out of a run without items. Workers inherit it.
            from builder._workflows.steps.items import build_backlog
        with open_executor(jobs, scheduler) as workers:
            database = store.database
            if seed is None:
                seed = 0 if locations else int(database.setting("seed") or 0)
            sweeps = [_Sweep(database, location, window, progress) for location in locations]
            progress.expect("repositories", len(sweeps))
            run_tasks(workers, (sweep.survey_task() for sweep in sweeps))
            settle(database)
            if items or not database.value("SELECT 1 FROM items"):
                _use_seed(database, seed)
            if items:
                build_backlog(database, seed, workers, progress)
        failed = sorted(sweep.failure for sweep in sweeps if sweep.failure)
        derive_files(database, store.folder, tuple(failed), review_items)
        return store.report()


def rebuild_items(
    store: Store,
    seed: int | None = None,
    workers: Workers | None = None,
    progress: Progress | None = None,
) -> Report:
    """Bring a store's files up to date with its proofs and this code, with no history read."""
    from builder._workflows.steps.items import build_backlog

    with store.lock(), ExitStack() as stack:
        last = store.report()
        store.check_ours()
        seed = last.seed if seed is None else seed
        workers = workers or stack.enter_context(open_executor())
        settle(store.database)
        _use_seed(store.database, seed)
        build_backlog(store.database, seed, workers, progress or Progress())
        derive_files(store.database, store.folder, last.failed, review_items)
        return store.report()


def _use_seed(database: Database, seed: int) -> None:
    if database.setting("seed") != str(seed):
        with database.transaction():
            database.set("seed", str(seed))


class _Sweep:
    """One repository's way through one run."""

    def __init__(
        self, database: Database, location: str, window: tuple[int, int], progress: Progress
    ) -> None:
        self.failure: Failure | None = None
        self._database = database
        self._location = location
        self._shown = without_credentials(location)
        self._window = window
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
        return Task(partial(survey, self._location, known), self._surveyed, failed)

    def _surveyed(self, found: Survey) -> Iterator[Task]:
        source = Source(self._database, self._shown, found)
        self._progress.advance("repositories", 1)
        pending = source.count_pending(self._version, self._window)
        self._progress.expect("commits", pending)
        # A short history is cut finer, lest one worker be left with much of it.
        return self._batch_tasks(source, min(max(pending // 20, _SMALL_BATCH), _BATCH))

    def _batch_tasks(self, source: Source, size: int) -> Iterator[Task]:
        def give_up(placed: Placed, error: BuilderError) -> None:
            self._save(source, ([Outcome(placed[0], "error", final=False, problem=str(error))], 0))

        def task(batch: Sequence[Placed]) -> Task:
            arguments = (self._location, source.repo, batch, self._version)
            work = partial(examination.examine_batch, *arguments)
            return Task(work, partial(self._save, source), self._fail)

        for batch in source.pending(self._version, self._window, size):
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
