"""Cuts one table into five grids of one shape and one rung, whose counts differ and are close."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from builder._scenarios import diagram
from builder._scenarios.comparisons import Comparison
from builder._scenarios.diagram import Selection, Truths
from builder._scenarios.templates import Design

SIBLINGS = 5
# From the lowest count to the highest is at most this many, or this share of the lowest.
_SPREAD, _SPREAD_SHARE = 8, 0.04
_LEAST_COUNT = 10
_LEAST_DIFFICULTY = 4


@dataclass(frozen=True)
class Cut:
    """The siblings, as parts of a table."""

    source: Comparison
    members: tuple[Selection, ...]
    rung: int
    # The spread of the counts, as a share of what is allowed.
    looseness: float

    @property
    def grids(self) -> list[tuple[Design, Truths]]:
        design, table = self.source.design, self.source.table
        return [(design.keeping(kept), diagram.part(table, kept)) for kept in self.members]

    @property
    def union(self) -> Selection:
        """The smallest grid that holds every sibling."""
        return tuple(
            tuple(sorted({n for kept in axis for n in kept}))
            for axis in zip(*self.members, strict=True)
        )


def cuts(tables: Sequence[Comparison], source: random.Random) -> list[Cut]:
    """For each rung that can be had, the closest counts found. The hardest tables come first."""
    best: dict[int, Cut] = {}

    def is_wanted(size: int) -> bool:
        """A sibling is easier than the table that it is cut from, but seldom by half."""
        rungs = {diagram.rung(size - 1), diagram.rung(size // 2)}
        return any(each not in best or best[each].looseness > 0.6 for each in rungs)

    for table in [*tables[:3], *tables[3::3]][:10]:
        if not any(is_wanted(table.difficulty >> shift) for shift in range(8)):
            continue
        for kept, size in diagram.prunings(table.table):
            for cut in _cuts_of(table, kept, source) if size > 5 and is_wanted(size) else ():
                if cut.rung not in best or cut.looseness < best[cut.rung].looseness:
                    best[cut.rung] = cut
    return [best[each] for each in sorted(best)]


def _cuts_of(comparison: Comparison, kept: Selection, source: random.Random) -> Iterator[Cut]:
    """Each sibling lacks some values of the same few holes."""
    table = comparison.table[np.ix_(*kept)]
    wide = [axis for axis, size in enumerate(table.shape) if size > 2]
    for number in (1, 2, 3, 4):
        sets = list(combinations(wide, number))
        for axes in source.sample(sets, min(len(sets), 3)):
            lacking = {axis: source.randint(1, (table.shape[axis] - 1) // 2) for axis in axes}
            choices = [
                list(combinations(range(size), size - lacking.get(axis, 0)))
                for axis, size in enumerate(table.shape)
            ]
            if math.prod(map(len, choices)) > 20_000:
                continue
            if found := _closest(table, choices, source):
                members, rung, looseness = found
                lifted = tuple(
                    tuple(tuple(old[n] for n in new) for old, new in zip(kept, each, strict=True))
                    for each in members
                )
                yield Cut(comparison, lifted, rung, looseness)


def _closest(
    table: Truths, choices: Sequence[Sequence[tuple[int, ...]]], source: random.Random
) -> tuple[list[Selection], int, float] | None:
    counts = _counts(table, choices)
    cells = math.prod(len(axis[0]) for axis in choices)
    values = [int(n) for n in np.unique(counts) if _LEAST_COUNT <= n <= cells - _LEAST_COUNT]
    windows = [values[n : n + SIBLINGS] for n in range(len(values) - SIBLINGS + 1)]
    scored = [((w[-1] - w[0]) / max(_SPREAD, _SPREAD_SHARE * w[0]), w) for w in windows]
    close = [each for each in scored if each[0] <= 1]
    for looseness, window in sorted(close, key=lambda each: each[0] + source.random() / 4)[:2]:
        members, rungs = [], set()
        for count in window:
            place = source.choice(np.argwhere(counts == count).tolist())
            members.append(tuple(axis[n] for axis, n in zip(choices, place, strict=True)))
            widths = diagram.widths(diagram.part(table, members[-1]))
            rungs.add(diagram.rung(sum(widths)))
            # A hole that never matters is padding, and a factor that the count must have.
            if len(rungs) > 1 or not all(widths) or sum(widths) < _LEAST_DIFFICULTY:
                break
        else:
            return members, rungs.pop(), looseness
    return None


def _counts(
    table: Truths, choices: Sequence[Sequence[tuple[int, ...]]]
) -> np.typing.NDArray[np.int64]:
    """The count of every grid that takes one of the choices for each axis."""
    sums = table.sum(tuple(a for a, each in enumerate(choices) if len(each) == 1), keepdims=True)
    for axis, each in enumerate(choices):
        if len(each) > 1:
            sums = np.stack([sums.take(kept, axis).sum(axis) for kept in each], axis)
    return np.asarray(sums)
