"""`builder explain`: why a commit is kept or dropped."""

from collections.abc import Sequence
from contextlib import closing
from itertools import repeat
from pathlib import Path

from msgspec.structs import replace

from builder import _defects, _fixes
from builder._history import Repository, open_repository, traces_of
from builder._records import Commit, Defect, Isolation, Record
from builder._store import Database, Known, Source, fate_of, settle
from builder._workflows.steps import dates
from builder._workflows.steps.examination import examine, licensed_isolation, place_in_history
from builder._workflows.steps.reasons import DROP_REASONS
from builder._workflows.steps.survey import survey_of

_AWAITS = "It has a test, so `builder verify` will look for the hunks that the test needs."


class Explanation(Record, frozen=True, kw_only=True):
    """One commit on its own: a line of `builder explain --json`."""

    schema_version: int = 1
    commit: str
    subject: str
    is_fix: bool
    probability: float
    # The reason for which `mine` drops the commit, or "".
    dropped: str
    reasons: tuple[str, ...]
    defects: tuple[Defect, ...]


def explain(
    location: str | Path, revisions: Sequence[str], with_history: bool = False
) -> list[Explanation]:
    """Judge commits. `with_history` also looks for reverts and earlier copies of the fixes."""
    with open_repository(location, update=True) as repository:
        commits = [repository.commit(revision) for revision in revisions]
        explanations = [_explain(repository, commit) for commit in commits]
        return _settled(repository, explanations) if with_history else explanations


def _explain(repository: Repository, commit: Commit) -> Explanation:
    verdict = _fixes.judge(commit, repository)
    screened = _defects.screen(commit) if commit.parents else "no_parent"
    isolation = Isolation(dropped=screened)
    if not screened or (commit.parents and _defects.may_be_untangled(commit)):
        isolation = licensed_isolation(repository, repository.name, commit, verdict.probability)
    dropped = place_in_history(commit, traces_of(commit)) or screened
    dropped = dropped or (isolation.dropped if verdict.is_fix else "not_a_fix")
    obstacles = dict.fromkeys(filter(None, (isolation.dropped, dropped)))
    is_harmless = isolation.harmless
    if isolation.dropped == "doubtful":
        is_harmless = _defects.isolate(commit, repository, "", is_thorough=True).harmless
    is_fix = verdict.is_fix and not is_harmless
    awaits = is_fix and isolation.awaits_tests and dropped == isolation.dropped
    return Explanation(
        commit=commit.id,
        subject=commit.message.partition("\n")[0],
        is_fix=is_fix,
        probability=verdict.probability,
        dropped=dropped,
        reasons=(
            *verdict.reasons,
            *isolation.notes,
            *map(_sentence, obstacles),
            *[_AWAITS] * awaits,
        ),
        defects=(isolation.defect,) if is_fix and isolation.defect else (),
    )


def _settled(repository: Repository, explanations: list[Explanation]) -> list[Explanation]:
    """Mine the commits that touch the same files, among which any revert or copy must be."""
    defects = [defect for each in explanations if not each.dropped for defect in each.defects]
    if not defects or not repository.head:
        return explanations
    related = repository.touching({path for d in defects for path in (d.path, d.after_path)})
    with closing(Database()) as database:
        source = Source(database, "", survey_of(repository, Known()))
        for batch in source.pending("once", dates.ALL_TIME, repeat(5000)):
            wanted = [placed for placed in batch if placed[0] in related]
            source.save(list(examine(repository, source.repo, wanted)), "once")
        settle(database)
        return [_with_fate(e, *fate_of(database, source.repo, e.commit)) for e in explanations]


def _sentence(reason: str) -> str:
    return f"The commit {DROP_REASONS[reason]}."


def _with_fate(explanation: Explanation, dropped: str, cause: str) -> Explanation:
    if not dropped:
        return explanation
    reasons = (*explanation.reasons, f"{_sentence(dropped)} See {cause[:12]}.")
    return replace(explanation, dropped=dropped, reasons=reasons)
