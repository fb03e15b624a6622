"""From a survey to sibling grids on each rung, each of them confirmed and with its code."""

import random
from collections.abc import Collection, Iterator
from contextlib import suppress

import numpy as np

from builder._records import Siblings
from builder._scenarios.listings import UnfairError, Version, listing
from builder._scenarios.search import climb
from builder._scenarios.siblings import cuts
from builder._scenarios.variations import Survey


def grids(
    found: Survey,
    versions: tuple[Version, Version],
    changed: Collection[str],
    seconds: float,
    source: random.Random,
) -> Iterator[Siblings]:
    """`versions` are the bug and the fix, which differ in the `changed` files."""
    comparer = found.comparer
    if not (chosen := cuts(climb(found, seconds, source), source)):
        return
    unions = [cut.source.design.keeping(cut.union) for cut in chosen]
    for cut, (again, *runs) in zip(chosen, comparer.confirm(unions, 2 * seconds), strict=True):
        first = cut.source.results[np.ix_((0, 1), *cut.union)]
        if again is None or not np.array_equal(first.ravel(), again.results.ravel()):
            continue
        reached = {version: run.reached or {} for version, run in zip(versions, runs, strict=True)}
        with suppress(UnfairError):
            code, patch = listing(again.design.template, comparer.path, reached, changed)
            yield Siblings(grids=cut.grids(source), code=code, patch=patch)
