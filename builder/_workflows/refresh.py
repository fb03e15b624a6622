"""`builder refresh`: the whole job, for a scheduler. Running it twice is the same as once."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import date
from enum import IntEnum
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from builder._config import Config, RefreshSettings
from builder._errors import BuilderError
from builder._history import distinct_locations
from builder._release import SEALED_SPLIT, load_salt, sealed_split_of
from builder._store import Store, StoreBusyError
from builder._workers.progress import Progress
from builder._workflows.mine import mine
from builder._workflows.publish import Say, publish, restore
from builder._workflows.release import make_release
from builder._workflows.steps.candidates import TooThinError
from builder._workflows.steps.scenario_plan import scenario_plan
from builder._workflows.steps.shelf import Shelf, release_window
from builder._workflows.steps.sources import locations_of


class Ending(IntEnum):
    """The exit codes. Bad input is 1 and a bad command line is 2, as for every command."""

    DONE = 0
    NO_REPOSITORY = 3
    DESTINATION_FAILED = 4
    BUSY = 5
    OVERDUE = 6


def refresh(
    config: Config,
    out: Path,
    as_of: str | None,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress,
    say: Say,
) -> tuple[Ending, list[str]]:
    """How the run ended, and its errors."""
    if not config.repos:
        raise BuilderError('The configuration names no repository. Add: repos = ["URL"]')
    load_salt(config.release.sealed, ())  # A missing secret should not wait for hours of mining.
    since, today = release_window(config.release.window_days, None, as_of)
    out, day = out.expanduser(), date.fromisoformat(today)
    try:
        with _alone(out):
            unreachable = restore(out, config.publish, say)
            dead = _mine(config, out, since, today, jobs, scheduler, progress, say)
            if config.refresh.verify:
                _verify(config, out, since, jobs, scheduler, progress)
            if unreachable:
                say("No release is made while a destination is unread: it could repeat one there.")
            else:
                say(_release_if_due(config, out, day, jobs, progress))
            failures = publish(out, config.publish, say) if Shelf(out).releases else []
            _warn_of_lost_splits(Shelf(out), progress)
            overdue = _overdue(out, config.refresh, day)
    except StoreBusyError as error:
        return Ending.BUSY, [str(error)]
    if failures := list(dict.fromkeys(unreachable + failures)):
        return Ending.DESTINATION_FAILED, failures
    if dead:
        return Ending.NO_REPOSITORY, ["None of the repositories could be read."]
    return (Ending.OVERDUE, [overdue]) if overdue else (Ending.DONE, [])


@contextmanager
def _alone(out: Path) -> Iterator[None]:
    """Each step takes the store's own lock. This one spans the gaps between them."""
    with ExitStack() as stack:
        try:
            out.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(out / "refresh.lock", timeout=0))
        except Timeout:
            raise StoreBusyError(f"Another refresh is using {out}.") from None
        except OSError as error:
            raise BuilderError(f"Cannot write to {out}: {error.strerror}.") from error
        yield


def _mine(
    config: Config,
    out: Path,
    since: str,
    today: str,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress,
    say: Say,
) -> bool:
    """Fetch and mine. Returns whether every repository failed."""
    report = mine(
        config.repos, out, since, today, jobs, config.seed, scheduler=scheduler, progress=progress
    )
    for failure in report.failed:
        progress.warn(failure.message)
    total = len(distinct_locations(config.repos))
    say(
        f"Read {total - len(report.failed):,} of {total:,} repositories. "
        f"The store holds {report.kept:,} defects and {report.items:,} items."
    )
    return len(report.failed) == total


def _verify(
    config: Config,
    out: Path,
    since: str,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress,
) -> None:
    from builder._workflows.verify import verify

    with closing(Store(out)) as store:
        if not (listed := list(locations_of(store, config.repos))):
            return
    plan = scenario_plan(out, config)
    verify(
        out,
        recipes=config.verify,
        since=since,
        repos=listed,
        minutes=config.refresh.verify_minutes or None,
        scenario_seed=plan.seed_for,
        effort=plan.effort,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
    )


def _release_if_due(
    config: Config, out: Path, today: date, jobs: int | None, progress: Progress
) -> str:
    shelf = Shelf(out)
    due, why = _is_due(shelf, config.refresh, out, today)
    if not due:
        return f"No release is due: {why}."
    names = (f"{today.year}.{today.month}.{number}" for number in count())
    version = next(name for name in names if not shelf.occupant(name))
    try:
        counts = make_release(out, version, config, None, today, jobs, progress).counts
    except TooThinError as error:
        return f"A release is due, but must wait. {error}"
    size = f"{counts.items:,} items from {counts.defects:,} defects"
    return f"Released {shelf.folder_of(version)} ({why}): {size}."


def _is_due(shelf: Shelf, settings: RefreshSettings, out: Path, today: date) -> tuple[bool, str]:
    if not shelf.latest:
        return True, "the first"
    folder, manifest = shelf.latest
    last = date.fromisoformat(manifest.date)
    months = _months_between(last, today)
    if months < settings.every_months and settings.rotate_on and today >= last:
        from builder._workflows.steps.results import judge_release

        verdict = judge_release(out, folder).verdict
        if verdict in settings.rotate_on:
            return True, f"{manifest.version} is {verdict}"
    return months >= settings.every_months, f"{manifest.version} dates from {last}"


def _overdue(out: Path, settings: RefreshSettings, today: date) -> str:
    """What to say if a release fell due a whole period ago, or else ""."""
    if latest := Shelf(out).latest:
        last = date.fromisoformat(latest[1].date)
        late = _months_between(last, today) - settings.every_months
        state = f"{latest[1].version} dates from {last}"
    else:
        with closing(Store(out)) as store, store.lock(), store.database.transaction():
            if not store.database.setting("first_refresh"):
                store.database.set("first_refresh", str(today))
            first = date.fromisoformat(store.database.setting("first_refresh"))
        late = _months_between(first, today) - (today.day < first.day)
        state = f"the first has been due since {first}"
    return f"A release is overdue: {state}." if late >= settings.every_months else ""


def _months_between(earlier: date, later: date) -> int:
    return 12 * (later.year - earlier.year) + later.month - earlier.month


def _warn_of_lost_splits(shelf: Shelf, progress: Progress) -> None:
    splits = shelf.sealed_splits()
    for _, manifest in shelf.current:
        is_sealed = manifest.sealed and SEALED_SPLIT not in manifest.data_files
        if is_sealed and not sealed_split_of(manifest, splits):
            progress.warn(
                f"The sealed split of {manifest.version} is not in the store's `sealed` folder. "
                "It cannot be scored or retired until you put your copy back there."
            )
