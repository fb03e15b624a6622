"""Chooses the defects of a release, and counts the others by reason."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path

from builder._files import read_records
from builder._records import Defect, digest
from builder._records.releases import Manifest
from builder._release.contents import DEFECTS
from builder._release.fingerprints import fingerprints
from builder._release.salt import Salt

REASONS = {
    "too_old": "fixed before the window",
    "too_new": "fixed after the release's date",
    "released": "the same as, or nearly, a defect of an earlier release",
    "duplicate": "a copy, fork or backport of an earlier fix",
    "unlisted": "its repository is not among the configuration's `repos`",
    "license": "its licence is not on the list",
    "license_changed": "its licence does not read as it did when it was mined",
    "private_source": "its repository needs credentials to read",
    "purged": "no branch of its repository holds its commit any more",
    "unproved": "no test is known to fail before its fix and pass after it",
    "secret": "holds what looks like a secret",
    "personal_data": "holds an email address or a home folder",
    "in_corpus": "found in an excluded corpus",
    "no_items": "has no item left",
    "stood_before": "its fixed code stood in the history before the window",
    "unreadable_source": "its repository's history or licence text cannot be read",
    "over_cap": "over its repository's cap",
    "malformed": "breaks a rule of the item format",
    "single": "has no twins",
    "broken_set": "one of its twins is missing",
    "full_rung": "its rung has enough sets",
    "repeated_item": "the same as another item",
    "task_mix": "outside the task mix",
    "failed_audit": "its task failed the audit",
    "withdrawn": "withdrawn by an erratum",
}
_PRIVATE = "For your own code, set `private = true` under [release]."
# What can bring back the defects that were left out for a reason.
ADVICE = {
    "too_old": "To take older fixes, raise `window_days` or give an earlier --since.",
    "too_new": "To take newer fixes, give a later --as-of.",
    "released": "Wait for new fixes, or mine more repositories.",
    "unlisted": "Add the store's repositories to `repos`, or mine the listed ones with --config.",
    "license": f"{_PRIVATE} For that of others, add its licence to `licenses` if you may.",
    "license_changed": "Mine the repositories again, to read their licences anew.",
    "private_source": _PRIVATE,
    "unproved": "Run `builder verify`, or take out `proved_only`.",
    "in_corpus": "Take a corpus out of `exclude`, or mine more repositories.",
    "no_items": "Run `builder verify` for more twin sets, or set `singles = true` under [release].",
    "unreadable_source": "Make the repositories readable, and mine them again.",
    "over_cap": "Raise `max_per_repo`.",
    "task_mix": "Name more tasks in `tasks`.",
    "sealed": "Lower `sealed`.",
}


class Selection:
    """The defects still in the running, oldest first, and how many have left for each reason."""

    def __init__(self, defects: Iterable[Defect], since: str, left_out: Counter[str]) -> None:
        self.since = since
        self.defects = {defect.id: defect for defect in defects}
        self.left_out = left_out

    def __iter__(self) -> Iterator[Defect]:
        return iter(self.defects.values())

    def __len__(self) -> int:
        return len(self.defects)

    def drop(self, reason: str, ids: Iterable[str]) -> None:
        for defect_id in list(ids):
            if self.defects.pop(defect_id, None):
                self.left_out[reason] += 1

    def drop_if(self, reason_for: Callable[[Defect], str]) -> None:
        for defect in list(self):
            if reason := reason_for(defect):
                self.drop(reason, [defect.id])

    def cap(self, per_repo: int) -> None:
        """Keep the newest fixes of each repository. 0 keeps all."""
        taken: Counter[str] = Counter()
        for defect in reversed(list(self)):
            taken[defect.repo] += 1
            if 0 < per_repo < taken[defect.repo]:
                self.drop("over_cap", [defect.id])


def select_fresh(
    defects: Iterable[Defect],
    since: str,
    date: str,
    earlier: Mapping[Path, Manifest],
    salt: Salt | None,
) -> Selection:
    """The defects that first appeared within the window, and in no earlier release."""
    left_out: Counter[str] = Counter()
    seen: set[str] = set()
    recent = []
    for defect in defects:
        if defect.fixed_at[:10] > date:
            left_out["too_new"] += 1
        elif defect.fixed_at[:10] < since:
            left_out["too_old"] += 1
            seen |= fingerprints(defect)
        else:
            recent.append(defect)
    released = {
        mark
        for folder in earlier
        for defect in read_records(folder / DEFECTS, Defect)
        for mark in fingerprints(defect)
    }
    sealed = {mark for each in earlier.values() if each.sealed for mark in each.sealed.fingerprints}
    fresh = []
    for defect in sorted(recent, key=lambda defect: (defect.fixed_at, defect.id, defect.repo)):
        marks = fingerprints(defect)
        if marks & released or (salt and not sealed.isdisjoint(map(salt.hide, marks))):
            left_out["released"] += 1
        elif marks & seen:
            left_out["duplicate"] += 1
        else:
            fresh.append(defect)
        seen |= marks
    return Selection(fresh, since, left_out)


def is_allowed(license_id: str, allowed: Collection[str]) -> bool:
    """Whether the list allows a licence: one side of an SPDX `OR`, and each side of an `AND`."""
    names = {name.lower() for name in allowed}
    return any(
        all(name.strip() in names for name in choice.split(" and "))
        for choice in license_id.lower().split(" or ")
    )


def draw(ids: Iterable[str], count: int) -> set[str]:
    """A sample that depends on the ids alone."""
    return set(sorted(ids, key=digest)[: max(count, 0)])
