"""From a survey to sibling grids on each rung, each of them confirmed and with its code."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from builder import _limits
from builder._records.grids import Example, Siblings
from builder._scenarios.comparisons import Comparer
from builder._scenarios.listings import Change, Reached, UnfairError
from builder._scenarios.search import climb
from builder._scenarios.siblings import Cut, cuts
from builder._scenarios.summaries import summary
from builder._scenarios.templates import Design
from builder._scenarios.variations import Survey, shortest_differing


def grids(
    found: Survey, change: Change, samples: Sequence[Reached], seconds: float, source: random.Random
) -> list[Siblings]:
    """`samples` are the lines that some variations reached in the fix."""
    if samples and not _may_be_fair(found, change, samples):
        return []
    chosen = cuts(climb(found, seconds, source), source)
    confirmed = list(_confirmed(chosen, found.comparer, change, 2 * seconds))
    examples = _examples([cut for cut, *_ in confirmed], found.comparer, source)
    return [
        Siblings(
            grids=tuple(
                summary(grid, table, examples.get(grid), source) for grid, table in cut.grids
            ),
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
    chosen: Sequence[Cut], comparer: Comparer, change: Change, seconds: float
) -> Iterator[tuple[Cut, dict[str, str], str]]:
    """Those whose every cell ends as it did before, with their code and patch."""
    unions = [cut.source.design.keeping(cut.union) for cut in chosen]
    runs = comparer.confirm(unions, seconds) if chosen else ()
    # The grids share a process, so a later one may use what an earlier one left in a cache.
    on_bug, on_fix = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for cut, (again, bug, fix) in zip(chosen, runs, strict=True):
        for reached, run in ((on_bug, bug), (on_fix, fix)):
            for path, lines in (run.reached or {}).items():
                reached[path].update(lines)
        first = cut.source.results[np.ix_((0, 1), *cut.union)]
        if again and bug.reached and fix.reached and np.array_equal(first.flat, again.results.flat):
            template = again.design.template
            with suppress(UnfairError):
                yield cut, *change.listing(template, comparer.path, on_bug, on_fix)


def _examples(
    chosen: Sequence[Cut], comparer: Comparer, source: random.Random
) -> dict[Design, Example]:
    """A grid's results are kept as hashes, so one cell of each is run again to see its own."""
    cells = {
        grid: source.choice(np.argwhere(table).tolist())
        for cut in chosen
        for grid, table in cut.grids
    }
    designs = {grid: grid.keeping([[number] for number in cell]) for grid, cell in cells.items()}
    shown = {each.design: each for each in comparer.compare(list(designs.values()), 1)}
    return {
        grid: Example(
            values={name: values[n] for (name, values), n in zip(grid.columns, cell, strict=True)},
            before=each.bug,
            after=each.fix,
        )
        for grid, cell in cells.items()
        if (each := shown.get(designs[grid]))
        and max(len(each.bug), len(each.fix)) <= _limits.VARIATION_RESULT_CHARACTERS
    }
