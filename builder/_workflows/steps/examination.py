"""A worker's job on a batch of commits: each yields a defect, or is dropped for one reason."""

import time
from collections import Counter
from collections.abc import Generator, Sequence

from msgspec.structs import replace

from builder import _defects, _fixes
from builder._errors import BuilderError
from builder._history import (
    GitError,
    Placed,
    Repository,
    Traces,
    defect_license,
    open_repository,
    traces_of,
)
from builder._records import Commit, Isolation, digest
from builder._store import Outcome
from builder._syntax import grammars_version, language_of
from builder._workers.tasks import one_step

# Of what history hands to the stages: renames, merges, licences and the traces of reverts.
VERSION = 2


def version() -> str:
    return digest(VERSION, _fixes.VERSION, _defects.VERSION, grammars_version())[:8]


def examine_batch(
    location: str, repo: str, batch: Sequence[Placed], expected_version: str
) -> tuple[list[Outcome], float]:
    """The outcomes, and the seconds that they took."""
    if version() != expected_version:
        raise BuilderError("A worker has another version of builder than this machine.")
    started = time.monotonic()
    with open_repository(location) as repository:
        repository.reaches(batch[-1][0])
        examined, outcomes = examine(repository, repo, batch), []
        for _ in batch:
            with one_step():
                outcomes.append(next(examined))
        examined.close()
    return outcomes, time.monotonic() - started


def examine(
    repository: Repository, repo: str, batch: Sequence[Placed]
) -> Generator[Outcome, None, None]:
    done = 0
    repository.missing.clear()
    try:
        for commit in repository.read_commits(batch):
            yield _outcome(repository, repo, commit)
            done += 1
            repository.missing.clear()
    except GitError as error:
        if len(batch) > 1:
            # Git stopped at this commit or at a later one.
            for placed in batch[done:]:
                yield from examine(repository, repo, [placed])
        elif "out of memory" in str(error).lower():
            yield Outcome(batch[0][0], "commit_too_large")
        else:
            yield Outcome(batch[0][0], "unreadable", final=False, problem=str(error))


def place_in_history(commit: Commit, traces: Traces) -> str:
    """The reason to drop a commit whatever it changed, or ""."""
    if len(commit.parents) != 1:
        return "merge" if commit.parents else "no_parent"
    return "revert" if traces.is_revert else ""


def licensed_isolation(
    repository: Repository, repo: str, commit: Commit, certainty: float
) -> Isolation:
    isolation = _defects.isolate(commit, repository, repo, certainty)
    if isolation.defect is None:
        return isolation
    licensed = replace(isolation.defect, license=defect_license(repository, isolation.defect))
    return replace(isolation, defect=licensed)


def _main_language(commit: Commit) -> str:
    languages = filter(None, (language_of(each.path) for each in _defects.changed_sources(commit)))
    return Counter(language.name for language in languages).most_common(1)[0][0]


def _outcome(repository: Repository, repo: str, commit: Commit) -> Outcome:
    outcome = Outcome(commit.id, "", commit.committed_at, traces_of(commit))
    try:
        if dropped := place_in_history(commit, outcome.traces):
            return outcome._replace(dropped=dropped)
        if (dropped := _defects.screen(commit)) and not _defects.may_be_untangled(commit):
            isolation = Isolation(dropped=dropped)
        elif not (verdict := _fixes.judge(commit, repository)).is_fix:
            isolation = Isolation(dropped=dropped or "not_a_fix")
        else:
            isolation = licensed_isolation(repository, repo, commit, verdict.probability)
            if isolation.awaits_tests:
                outcome = outcome._replace(tangle=(_main_language(commit), verdict.probability))
    except Exception as error:  # One odd commit must not end a sweep of thousands of repositories.
        return outcome._replace(dropped="error", final=False, problem=repr(error))
    missing = tuple(repository.missing)
    dropped = "missing_object" if missing and not isolation.defect else isolation.dropped
    return outcome._replace(dropped=dropped, defect=isolation.defect, missing=missing)
