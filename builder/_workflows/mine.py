"""`builder mine`: history to defects to items, doing only the work that a store lacks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain
from pathlib import Path

from builder._errors import BuilderError
from builder._history import distinct_locations, is_url, require_git, without_credentials
from builder._records.reports import Report
from builder._store import Database, Store, Survey, derive_files, known_at, settle
from builder._workers import open_executor
from builder._workers.executor import Workers
from builder._workers.progress import Progress
from builder._workers.tasks import run_tasks
from builder._workflows.steps import dates
from builder._workflows.steps.reviews import review_items
from builder._workflows.steps.survey import survey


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
        database = store.database
        # The stages are slow to import. Workers inherit them.
        with _early_survey(database, [] if scheduler else locations) as early:
            from builder._workflows.steps.sweep import Sweep

            if items:
                from builder._workflows.steps.items import build_backlog
        with open_executor(jobs, scheduler) as workers:
            if seed is None:
                seed = 0 if locations else int(database.setting("seed") or 0)
            sweeps = [Sweep(database, each, window, workers.slots, progress) for each in locations]
            progress.expect("repositories", len(sweeps))
            begun = sweeps[0].surveyed(early.pop()) if (ahead := len(early)) else ()
            run_tasks(workers, chain(begun, (sweep.survey_task() for sweep in sweeps[ahead:])))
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


@contextmanager
def _early_survey(database: Database, locations: Sequence[str]) -> Iterator[list[Survey]]:
    """Surveys the first repository, if it is a folder, on another core while the block runs.

    The list has the survey once the block ends. One that fails is left to the usual task.
    """
    found: list[Survey] = []
    if not locations or is_url(locations[0]):
        yield found
        return
    with open_executor(1) as scout:
        known = known_at(database, without_credentials(locations[0]))
        future = scout.submit(survey, locations[0], known)
        yield found
        with suppress(BuilderError):
            found.append(future.result())
