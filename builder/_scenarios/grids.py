"""From a survey to sibling grids on each rung, each of them confirmed and with its code."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from builder._records.grids import Siblings
from builder._scenarios.comparisons import Comparer, Comparison
from builder._scenarios.listings import Change, Reached, UnfairError
from builder._scenarios.search import climb
from builder._scenarios.siblings import Cut, cuts, union
from builder._scenarios.summaries import summary
from builder._scenarios.variations import Survey, shortest_differing


def grids(
    found: Survey, change: Change, samples: Sequence[Reached], steps: float, source: random.Random
) -> list[Siblings]:
    """`samples` are the lines that some variations reached in the fix."""
    if samples and not _may_be_fair(found, change, samples):
        return []
    chosen = cuts(climb(found, steps, source), source)
    confirmed = sorted(_confirmed(chosen, found.comparer, change), key=lambda each: each[0].rung)
    return [
        Siblings(
            grids=tuple(summary(cut.source.part(kept), source) for kept in cut.members),
            code=code,
            patch=patch,
        )
        for cut, code, patch in confirmed
    ]


def _may_be_fair(found: Survey, change: Change, samples: Sequence[Reached]) -> bool:
    """Saves the search where even one cell rests on what cannot be shown."""
    for seed in shortest_differing(found.comparisons, 1):
        for reached in samples:
            with suppress(UnfairError):
                change.listing(seed.design.template, found.comparer.path, {}, reached)
                return True
    return False


def _confirmed(
    chosen: Sequence[Cut], comparer: Comparer, change: Change
) -> Iterator[tuple[Cut, dict[str, str], str]]:
    """Those whose every cell ends as it did before, with their code and patch."""
    tables = defaultdict[Comparison, list[Cut]](list)
    for cut in chosen:
        tables[cut.source].append(cut)
    parts = [table.part(union(own)) for table, own in tables.items()]
    runs = comparer.confirm([each.design for each in parts]) if chosen else ()
    # The grids share a process, so a later one may use what an earlier one left in a cache.
    on_bug, on_fix = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for own, first, (again, bug, fix) in zip(tables.values(), parts, runs, strict=True):
        for reached, run in ((on_bug, bug), (on_fix, fix)):
            for path, lines in (run.reached or {}).items():
                reached[path].update(lines)
        if again and bug.reached and fix.reached and again.agrees(first):
            with suppress(UnfairError):
                listing = change.listing(again.design.template, comparer.path, on_bug, on_fix)
                yield from ((cut, *listing) for cut in own)
