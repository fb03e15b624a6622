"""From a survey to sibling grids on each rung, each of them confirmed and with its code."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from builder._records.grids import Siblings
from builder._scenarios import diagram
from builder._scenarios.comparisons import Comparer, Comparison
from builder._scenarios.listings import Change, Reached, UnfairError
from builder._scenarios.probes import Forecast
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
    chosen = _run_cuts(*climb(found, steps, source), found.comparer, source)
    confirmed = sorted(_confirmed(chosen, found.comparer, change), key=lambda each: each[0].rung)
    return [
        Siblings(
            grids=tuple(summary(table.part(kept), source) for kept in cut.members),
            code=code,
            patch=patch,
        )
        for cut, table, code, patch in confirmed
    ]


def _run_cuts(
    tables: Sequence[Comparison], probe: Forecast | None, comparer: Comparer, source: random.Random
) -> list[Cut]:
    """A probe is cut before it is run, so that only the cells of its siblings cost anything."""
    chosen = cuts([*tables, probe] if probe else tables, source)
    if not (probe and (own := [cut for cut in chosen if cut.source is probe])):
        return chosen
    kept = union(own)
    # The forecast's steps are those of a few cells, and the driver weighs others.
    ran = comparer.compare([probe.design.keeping(kept)], 4 * diagram.cells(kept) * probe.steps)
    if ran and np.array_equal(ran[0].table, diagram.part(probe.table, kept)):
        return [cut.within(ran[0], kept) if cut.source is probe else cut for cut in chosen]
    return cuts([*tables, *ran], source)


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
) -> Iterator[tuple[Cut, Comparison, dict[str, str], str]]:
    """Those whose every cell ends as it did before, with their code and patch."""
    tables = defaultdict[Comparison, list[Cut]](list)
    for cut in chosen:
        assert isinstance(cut.source, Comparison)  # No key rests on a forecast.
        tables[cut.source].append(cut)
    parts = [table.part(union(own)) for table, own in tables.items()]
    runs = comparer.confirm([each.design for each in parts]) if chosen else ()
    # The grids share a process, so a later one may use what an earlier one left in a cache.
    on_bug, on_fix = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for (table, own), first, (again, bug, fix) in zip(tables.items(), parts, runs, strict=True):
        for reached, run in ((on_bug, bug), (on_fix, fix)):
            for path, lines in (run.reached or {}).items():
                reached[path].update(lines)
        if again and bug.reached and fix.reached and again.agrees(first):
            with suppress(UnfairError):
                listing = change.listing(again.design.template, comparer.path, on_bug, on_fix)
                yield from ((cut, table, *listing) for cut in own)
