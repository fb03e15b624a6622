"""Asks each task for a defect's questions, and turns them into items."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from builder._questions.case import Case, open_case
from builder._questions.exhibits import exhibit_of
from builder._questions.tasks import (
    detect,
    diagnose,
    extent,
    invert,
    locate,
    predict,
    repair,
    trace,
)
from builder._questions.twin_set import items_of
from builder._questions.view import Draft, View
from builder._records import Context, Defect, Item, Proof
from builder._records.exhibits import Exhibit
from builder._records.runs import Table

# Each task gives drafts, the best first. So many of those that fit are kept; None keeps all.
_TASKS: tuple[tuple[Callable[[Case], Iterable[Draft]], int | None], ...] = (
    (detect.drafts, 1),
    (locate.drafts, 1),
    (trace.drafts, 1),
    (diagnose.drafts, 1),
    (repair.drafts, 1),
    (invert.drafts, 1),
    (predict.drafts, 1),
    (extent.drafts, None),
)


def build_items(
    defect: Defect, context: Context, proof: Proof | None, seed: int, table: Table | None = None
) -> tuple[Item, ...]:
    """The items that are built on one defect. They depend on the arguments alone."""
    case = open_case(defect, context, proof, seed, table)
    if case is None:
        return ()
    kept = (islice(_that_fit(case, drafts(case)), most) for drafts, most in _TASKS)
    return tuple(chain.from_iterable(chain.from_iterable(kept)))


def build_exhibit(
    defect: Defect, context: Context, proof: Proof | None, seed: int
) -> Exhibit | None:
    """What `review` would show of a defect, or None if it is not suited."""
    case = open_case(defect, context, proof, seed)
    return exhibit_of(case) if case else None


def _that_fit(case: Case, drafts: Iterable[Draft]) -> Iterator[list[Item]]:
    views = {False: View(case), True: View(case, is_disguised=True)}

    def items(draft: Draft) -> list[Item]:
        return items_of(lambda is_disguised: draft(views[is_disguised]), [case.defect], case.seed)

    return filter(None, map(items, drafts))
