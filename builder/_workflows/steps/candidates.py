"""Narrows a store to the defects and items that a release may hold, cheapest test first."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import IO, NamedTuple

from builder import _questions
from builder._audit import AuditReport, audit
from builder._config import ReleaseSettings
from builder._errors import BuilderError
from builder._records import Defect, Item
from builder._release import (
    Notices,
    Pool,
    Salt,
    Selection,
    found_in_corpora,
    is_allowed,
    sensitive,
)
from builder._store import Store
from builder._workers.progress import Progress
from builder._workflows.steps.sources import consult_sources


class TooThinError(BuilderError):
    """There are not yet enough fresh defects for a release."""


class Choice(NamedTuple):
    selection: Selection
    # The ids of the selected defects that are held back.
    sealed: set[str]
    pool: Pool
    notices: Notices
    audit: AuditReport


def choose(
    store: Store,
    selection: Selection,
    settings: ReleaseSettings,
    salt: Salt | None,
    spool: IO[bytes],
    jobs: int | None,
    progress: Progress,
) -> Choice:
    """Narrow a selection of fresh defects. Their items are kept in `spool`."""
    selection.drop_if(lambda defect: _objection(defect, settings))
    selection.drop("in_corpus", found_in_corpora(list(selection), settings.exclude, progress.note))
    sealed = {each.id for each in selection if salt and salt.seals(each.id, settings.sealed)}
    pool = Pool(spool, _candidate_items(store, selection, sealed, salt))

    def settle(reason: str = "no_items") -> None:
        pool.keep_groups(selection.defects)
        selection.drop(reason, selection.defects.keys() - pool.groups)
        sealed.intersection_update(selection.defects)
        _require_enough(selection, len(sealed), settings.min_defects)

    if settings.tasks:
        pool.drop("task_mix", lambda twins: twins.task not in settings.tasks)
    settle()
    notices = consult_sources(store, selection, jobs, progress)
    selection.cap(settings.max_per_repo)
    settle()
    if settings.tasks and isinstance(settings.tasks, dict):
        pool.mix(settings.tasks)
        settle("task_mix")
    report = audit(pool.items(selection.defects))
    pool.drop("failed_audit", lambda twins: twins.task in report.failed_tasks)
    settle("failed_audit")
    return Choice(selection, sealed, pool, notices, report)


def _objection(defect: Defect, settings: ReleaseSettings) -> str:
    if not is_allowed(defect.license, settings.licenses):
        return "license"
    lines = chain.from_iterable(f"{site.before}\n{site.after}".split("\n") for site in defect.sites)
    return sensitive(set(lines))


def _candidate_items(
    store: Store, selection: Selection, sealed: set[str], salt: Salt | None
) -> Iterator[Item]:
    """The store's items, but for sealed defects, whose items nobody without the salt can build."""
    for item in store.items():
        if item.group in selection.defects and item.group not in sealed:
            yield item
    for defect in selection:
        if salt and defect.id in sealed and (context := store.context(defect.id)):
            proof, table = store.proof(defect.id), store.table(defect.id)
            yield from _questions.build_items(defect, context, proof, salt.seed, table)


def _require_enough(selection: Selection, sealed: int, least: int) -> None:
    public = len(selection) - sealed
    if public < least:
        counts = selection.left_out + Counter(sealed=sealed)
        why = ", ".join(f"{count:,} {reason}" for reason, count in counts.most_common())
        raise TooThinError(
            f"Too few fresh defects for a release: {public:,} since {selection.since}, where "
            f"min_defects is {least:,}{f' (left out: {why})' if why else ''}. "
            "Mine more repositories, or widen the window."
        )
