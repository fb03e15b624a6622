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

# Each task gives drafts, the best first, and the first that fits is kept.
_Task = Callable[[Case], Iterable[Draft]]
_FROM_RUNS: tuple[_Task, ...] = (
    locate.drafts,
    repair.drafts,
    invert.drafts,
    diagnose.drafts,
    predict.drafts,
    trace.drafts,
)
_SINGLES: dict[str, _Task] = {"locate": locate.singles, "repair": repair.singles}


def build_items(
    defect: Defect, context: Context, proof: Proof | None, seed: int, table: Table | None = None
) -> tuple[Item, ...]:
    """The items that are built on one defect. They depend on the arguments alone."""
    case = open_case(defect, context, proof, seed, table)
    if case is None:
        return ()

    def best(tasks: Iterable[_Task]) -> Iterator[list[Item]]:
        return (items for task in tasks for items in islice(_that_fit(case, task(case)), 1))

    sets = list(best(_FROM_RUNS))
    completed = {items[0].task for items in sets}
    singles = best(task for name, task in _SINGLES.items() if name not in completed)
    hard = _that_fit(case, extent.drafts(case))
    return tuple(chain(*best([detect.drafts]), *sets, *singles, *hard))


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
