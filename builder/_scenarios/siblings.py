"""Cuts one table into five grids of one shape and one rung, whose counts differ and are close."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from builder._scenarios import diagram
from builder._scenarios.comparisons import Comparison
from builder._scenarios.diagram import HIGH_RUNG, Selection, Truths
from builder._scenarios.probes import Forecast

SIBLINGS = 5
# From the lowest count to the highest is at most this many, or this share of the lowest.
SPREAD, SPREAD_SHARE = 8, 0.04
_LEAST_COUNT = 10
# On a high rung, a grid is as hard as its rung, or this hard.
_AMPLE_HARDNESS = 100
_LEAST_DIFFICULTY = 4
_MOST_TABLES = 8
# How many counts of one table may turn out to lie on another rung: for a low one, and a high.
_MISSES, _HIGH_MISSES = 8, 32
# For each axis, the sets of its values that a sibling may keep.
_Choices = Sequence[Sequence[tuple[int, ...]]]
Source = Comparison | Forecast


@dataclass(frozen=True)
class Cut:
    """The siblings, as parts of a table."""

    source: Source
    members: tuple[Selection, ...]
    rung: int
    # The spread of the counts, as a share of what is allowed.
    looseness: float

    def within(self, source: Comparison, kept: Selection) -> "Cut":
        """The same siblings, as parts of a table that is that part of the present one."""
        members = tuple(
            tuple(
                tuple(map(outer.index, inner))
                for outer, inner in zip(kept, member, strict=True)
                if len(outer) > 1
            )
            for member in self.members
        )
        return replace(self, source=source, members=members)


def union(cuts: Iterable[Cut]) -> Selection:
    """The smallest part of one table that holds every sibling of these."""
    axes = zip(*(kept for cut in cuts for kept in cut.members), strict=True)
    return tuple(tuple(sorted({n for kept in axis for n in kept})) for axis in axes)


def cuts(tables: Sequence[Source], source: random.Random) -> list[Cut]:
    """For each rung that can be had, the closest counts found. The hardest tables come first."""
    best: dict[int, Cut] = {}

    def is_open(rung: int) -> bool:
        return rung not in best or (rung < HIGH_RUNG and best[rung].looseness > 0.6)

    def cut(table: Source, parts: Iterator[tuple[Selection, int]], rungs: set[int]) -> None:
        while any(map(is_open, rungs)):
            kept, size = next(parts, ((), 0))
            rungs = {rung for rung in rungs if rung <= max(size, 8) and size >= _LEAST_DIFFICULTY}
            # A sibling is easier than the table that it is cut from, often by half.
            near = {diagram.rung(size * tenths // 10) for tenths in (9, 5, 3)}
            for rung in filter(is_open, sorted(near & rungs)):
                for found in _cuts_of(table, kept, rung, source):
                    if rung not in best or found.looseness < best[rung].looseness:
                        best[rung] = found
                    if not is_open(rung):
                        break

    chosen = dict.fromkeys([*[*tables[:3], *tables[3::4]][:_MOST_TABLES], *tables[-1:]])
    for table in sorted(chosen, key=lambda each: -each.hardness)[:2]:
        rungs = {each for each in _rungs(table) if each >= HIGH_RUNG}
        cut(table, diagram.simplifications(table.table), rungs)
    for table in chosen:
        rungs = {each for each in _rungs(table) if each < HIGH_RUNG}
        cut(table, diagram.prunings(table.table), rungs)
    return [best[each] for each in sorted(best)]


def _rungs(table: Source) -> set[int]:
    return {diagram.rung(table.difficulty >> shift) for shift in range(16)}


def _cuts_of(
    comparison: Source, kept: Selection, rung: int, source: random.Random
) -> Iterator[Cut]:
    """Each sibling lacks some values of the same few holes."""
    if comparison.design.keeping(kept).is_repetitive:
        return
    table = comparison.table[np.ix_(*kept)]
    if not _is_hard_enough(diagram.part(comparison.table, kept), rung):
        return
    wide = [axis for axis, size in enumerate(table.shape) if size > 2]
    for number in (2, 3, 1, 4):
        sets = list(combinations(wide, number))
        # The more values a hole has, the less is lost with one of them.
        sets.sort(key=lambda axes: sum(1 / table.shape[a] for a in axes) * source.uniform(1, 1.5))
        for axes, is_sparing in zip(sets, (True, False, True), strict=False):
            most = {axis: 1 if is_sparing else (table.shape[axis] - 1) // 2 for axis in axes}
            lacking = {axis: source.randint(1, most[axis]) for axis in axes}
            choices = [
                list(combinations(range(size), size - lacking.get(axis, 0)))
                for axis, size in enumerate(table.shape)
            ]
            if math.prod(map(len, choices)) > 20_000:
                continue
            if found := _closest(table, choices, rung, source):
                members = tuple(
                    tuple(tuple(old[n] for n in new) for old, new in zip(kept, each, strict=True))
                    for each in found[0]
                )
                yield Cut(comparison, members, rung, found[1])


def _closest(
    table: Truths, choices: _Choices, rung: int, source: random.Random
) -> tuple[list[Selection], float] | None:
    counts = _counts(table, choices)
    cells = math.prod(len(axis[0]) for axis in choices)
    values = [n for n in np.unique(counts).tolist() if _LEAST_COUNT <= n <= cells - _LEAST_COUNT]
    members: dict[int, Selection] = {}

    def is_found(count: int) -> bool:
        if count not in members:
            place = source.choice(np.argwhere(counts == count).tolist())
            kept = tuple(axis[n] for axis, n in zip(choices, place, strict=True))
            widths = diagram.widths(part := diagram.part(table, kept))
            # A hole that never matters is padding, and a factor that the count must have.
            if (
                all(widths)
                and sum(widths) >= _LEAST_DIFFICULTY
                and diagram.rung(sum(widths)) == rung
                and _is_hard_enough(part, rung)
            ):
                members[count] = kept
        return count in members

    for _ in range(_MISSES if rung < HIGH_RUNG else _HIGH_MISSES):
        windows = [values[n : n + SIBLINGS] for n in range(len(values) - SIBLINGS + 1)]
        if not (close := [each for each in windows if _looseness(each) <= 1]):
            break
        window = min(
            close,
            key=lambda w: _looseness(w) + source.random() / 4 - sum(n in members for n in w) / 10,
        )
        if (missed := next((count for count in window if not is_found(count)), None)) is None:
            return [members[count] for count in window], _looseness(window)
        values.remove(missed)
    return None


def _is_hard_enough(table: Truths, rung: int) -> bool:
    return rung < HIGH_RUNG or diagram.hardness(table) >= min(rung, _AMPLE_HARDNESS)


def _looseness(counts: Sequence[int]) -> float:
    return (counts[-1] - counts[0]) / max(SPREAD, SPREAD_SHARE * counts[0])


def _counts(table: Truths, choices: _Choices) -> np.typing.NDArray[np.int64]:
    """The count of every grid that takes one of the choices for each axis."""
    sums = table.sum(tuple(a for a, each in enumerate(choices) if len(each) == 1), keepdims=True)
    for axis, each in enumerate(choices):
        if len(each) > 1:
            sums = np.stack([sums.take(kept, axis).sum(axis) for kept in each], axis)
    return np.asarray(sums)
