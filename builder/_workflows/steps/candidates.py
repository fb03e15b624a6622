"""Narrows a store to the defects and items that a release may hold, cheapest test first."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain
from typing import IO, NamedTuple

from msgspec.structs import replace

from builder import _questions
from builder import _release as release
from builder._audit import AuditReport, audit
from builder._config import ReleaseSettings
from builder._errors import BuilderError
from builder._records import Defect, Item
from builder._release import Contents, Pool, Question, Salt, Selection
from builder._store import Store
from builder._workers.progress import Progress
from builder._workflows.steps.reviews import review_items
from builder._workflows.steps.scenario_plan import ScenarioPlan
from builder._workflows.steps.shelf import Shelf
from builder._workflows.steps.sources import Sources

_MOST_ADVICE = 3


class TooThinError(BuilderError):
    """There are not yet enough fresh defects for a release."""


class Choice(NamedTuple):
    public: Contents
    sealed: Contents
    items_left_out: Counter[str]
    audit: AuditReport


class Chooser:
    def __init__(
        self,
        store: Store,
        shelf: Shelf,
        settings: ReleaseSettings,
        salt: Salt | None,
        plan: ScenarioPlan,
        progress: Progress,
    ) -> None:
        self._store, self._shelf, self._settings = store, shelf, settings
        self._salt, self._plan, self._progress = salt, plan, progress
        self._flawed = {(flaw.group, flaw.task) for flaw in shelf.flaws()}

    def choose(self, fresh: Selection, sources: Sources, spool: IO[bytes]) -> Choice:
        """Narrow a selection of fresh defects. Their items are kept in `spool`."""
        carried, earlier = self._last_anchors(spool)
        defects = (sources.as_mined(earlier.defects[group]) for group in sorted(carried.groups))
        anchors = Selection(defects, fresh.since, Counter())
        self._screen(fresh, anchors, sources)
        for reason, count in sorted(anchors.left_out.items()):
            self._progress.warn(f"Left out {count:,} of the anchors: {release.REASONS[reason]}.")
        carried.keep(lambda question: anchors.defects.keys() >= set(question.groups))

        pool = self._gather(fresh, spool)
        report = self._shape(fresh, pool)
        public, sealed = self._splits(fresh)
        kept = release.draw_anchors(carried, self._settings.anchors)
        candidates = (question for question in pool if question.groups[0] in public)
        marked = release.draw_anchors(candidates, self._settings.anchors - len(kept))
        items = chain(
            (replace(item, anchor=marked >= set(each.groups)) for each, item in pool.items(public)),
            (item for _, item in carried.items(kept)),
        )
        notices = sources.notices | {
            group: earlier.notices[group] | sources.notices[group] for group in kept
        }
        return Choice(
            Contents(
                {release.PUBLIC_SPLIT: items}, sources.as_released([*fresh, *anchors]), notices
            ),
            Contents(
                {release.SEALED_SPLIT: (item for _, item in pool.items(sealed))},
                sources.as_released(each for each in fresh if each.id in sealed),
                notices,
            ),
            pool.left_out,
            report,
        )

    def _last_anchors(self, spool: IO[bytes]) -> tuple[Pool, Contents]:
        """Those of the latest release that no errata have named, and what they come from."""
        latest = self._shelf.latest_for(self._settings.private)
        if not latest or not self._settings.anchors:
            return Pool(spool), Contents({}, {}, {})
        contents = release.read_contents(*latest)
        items = [item for split in contents.splits.values() for item in split if item.anchor]
        withdrawn = {one.id for each in self._shelf.releases.values() for one in each.withdrawn}
        self._flawed |= {(item.group, item.task) for item in items if item.id in withdrawn}
        pool = Pool(spool, items)
        self._drop_unwanted(pool)
        return pool, contents

    def _screen(self, fresh: Selection, anchors: Selection, sources: Sources) -> None:
        """The rules for defects. Anchors obey all but those of freshness."""
        for selection in (fresh, anchors):
            selection.drop_if(
                lambda each: self._objection(each) if sources.lists(each) else "unlisted"
            )
        found = release.found_in_corpora(
            [*fresh, *anchors], self._settings.exclude, self._progress.note
        )
        for selection in (fresh, anchors):
            selection.drop("in_corpus", found)
        self._require_enough(fresh)  # Before anything is fetched.
        sources.consult(fresh, anchors)

    def _objection(self, defect: Defect) -> str:
        settings = self._settings
        if not settings.private and not release.is_allowed(defect.license, settings.licenses):
            return "license"
        if settings.proved_only and "fail_to_pass" not in defect.evidence:
            return "unproved"
        texts = (text for site in defect.sites for text in (site.before, site.after))
        return release.sensitive(set("\n".join(texts).split("\n")))

    def _gather(self, fresh: Selection, spool: IO[bytes]) -> Pool:
        """The questions of the defects that are under their repositories' caps."""
        pool = Pool(spool, self._own_items(fresh))
        self._drop_unwanted(pool)
        if self._settings.max_per_repo:
            # A defect with no question must not take up room.
            reviewed = {item.group for item in self._review_items(fresh)}
            fresh.drop("no_items", fresh.defects.keys() - pool.groups - reviewed)
            fresh.cap(self._settings.max_per_repo)
            pool.keep(lambda question: question.groups[0] in fresh.defects)
        pool.add(self._review_items(fresh))
        self._settle(fresh, pool, "no_items")
        if self._settings.tasks:
            pool.drop("task_mix", lambda question: question.task not in self._settings.tasks)
            self._settle(fresh, pool, "task_mix")
        return pool

    def _shape(self, fresh: Selection, pool: Pool) -> AuditReport:
        """Balance the rungs, mix the tasks, and leave out what fails the audit."""
        for split in self._splits(fresh):
            pool.balance(split)
        self._settle(fresh, pool, "full_rung")
        if self._settings.tasks and isinstance(self._settings.tasks, dict):
            pool.mix(self._settings.tasks)
            self._settle(fresh, pool, "task_mix")
        report = audit(item for _, item in pool.items(fresh.defects))
        pool.drop("failed_audit", lambda each: report.fails(each.task, singles=each.is_single))
        self._settle(fresh, pool, "failed_audit")
        return report

    def _own_items(self, fresh: Selection) -> Iterator[Item]:
        """The store's items, but for sealed defects, whose items take the salt to build."""
        store = self._store
        public, sealed = self._splits(fresh)
        yield from (
            item for item in store.items() if item.group in public and item.task != "review"
        )
        for defect in fresh:
            if self._salt and defect.id in sealed and (context := store.context(defect.id)):
                proof, table = store.proof(defect.id), store.table(defect.id)
                # Scenarios of any other seed may have been seen, or can be made again.
                table = table and table.seeded_by(self._plan.seeds_for(defect))
                yield from _questions.build_items(defect, context, proof, self._salt.seed, table)

    def _review_items(self, fresh: Selection) -> Iterator[Item]:
        """Sets are formed anew within each split, so that all four defects obey every rule."""
        if self._settings.tasks and "review" not in self._settings.tasks:
            return
        flawed = {group for group, task in self._flawed if task == "review"}
        public, sealed = self._splits(fresh)
        public -= flawed | self._callers_of(sealed, fresh)
        yield from review_items(self._store.database, self._plan.seed, public)
        if self._salt and sealed:
            yield from review_items(self._store.database, self._salt.seed, sealed - flawed)

    def _callers_of(self, ids: set[str], fresh: Selection) -> set[str]:
        """The defects beside which a `review` question may show the function of one of these."""
        sites = {(d.repo, s.path, s.symbol) for d in fresh if d.id in ids for s in d.sites}
        repos = {repo for repo, _, _ in sites}
        return {
            defect.id
            for defect in fresh
            if defect.repo in repos and (context := self._store.context(defect.id))
            for each in context.definitions
            if (defect.repo, each.path, each.symbol) in sites
        }

    def _drop_unwanted(self, pool: Pool) -> None:
        def is_flawed(question: Question) -> bool:
            return any((group, question.task) in self._flawed for group in question.groups)

        pool.drop("withdrawn", is_flawed)
        pool.drop("single", lambda question: question.is_single and not self._settings.singles)

    def _splits(self, fresh: Selection) -> tuple[set[str], set[str]]:
        """The ids of the public defects, and of the sealed ones."""
        sealed = {defect.id for defect in fresh if self._plan.seals(defect)}
        return fresh.defects.keys() - sealed, sealed

    def _settle(self, fresh: Selection, pool: Pool, reason: str) -> None:
        fresh.drop(reason, fresh.defects.keys() - pool.groups)
        self._require_enough(fresh)

    def _require_enough(self, fresh: Selection) -> None:
        public, sealed = self._splits(fresh)
        if len(public) < (least := self._settings.min_defects):
            counts = fresh.left_out + Counter(sealed=len(sealed))
            why = ", ".join(f"{count:,} {reason}" for reason, count in counts.most_common())
            raise TooThinError(
                f"Too few fresh defects for a release: {len(public):,} since {fresh.since}, where "
                f"min_defects is {least:,}{f' (left out: {why})' if why else ''}. "
                + _advice(counts, public, least)
            )


def _advice(left_out: Counter[str], public: Collection[str], least: int) -> str:
    """What would help, largest gain first."""
    reasons = [reason for reason, _ in left_out.most_common() if reason in release.ADVICE]
    lines = [release.ADVICE[reason] for reason in reasons[:_MOST_ADVICE]]
    if len(public) + sum(left_out[reason] for reason in reasons) < least:
        is_any = public or reasons
        lines.append(
            "Lower `min_defects`, or mine more repositories."
            if is_any
            else "Mine more repositories."
        )
    return " ".join(dict.fromkeys(lines))
