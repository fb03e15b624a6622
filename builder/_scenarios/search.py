"""Climbs on difficulty: runs grids, prunes the best to what matters, and grows them again."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice

from builder._scenarios import diagram, probes
from builder._scenarios.comparisons import Comparison
from builder._scenarios.edits import Editor
from builder._scenarios.probes import Forecast
from builder._scenarios.relatives import relative
from builder._scenarios.templates import Design, Template
from builder._scenarios.variations import Survey, shortest_differing

# For each round: the cells of a grid, and how many grids are tried if there are steps for them.
_SMALL_ROUNDS = ((81, 96), (192, 48), (400, 32), (640, 24), (1_100, 16), (1_100, 16), (1_600, 12))
_LARGE_ROUNDS = ((2_400, 16), (7_000, 10), (20_000, 5), (50_000, 3))
# A small round has smaller grids rather than fewer than this many.
_FEWEST_GRIDS = 5
# A parent is pruned to this share of its round's size.
_PARENT_SHARE = 0.7
_PARENTS = 4
# The shares of all steps that one round may take: at first, and from this hardness on.
_LEAST_SHARE, _MOST_SHARE, _PROMISING = 0.0175, 0.06, 64
# The shares for running the best probe: as a rule, and if that buys this difficulty.
_PROBE_SHARE, _TOP_SHARE, _TOP = 0.12, 0.34, 350
# The share of children whose scenario is changed as well as their values.
_RELATIVES = 0.2
# So many grids of each small round are probed.
_PROBED_GRIDS = 5
# After the first rounds, a search goes on only while two rounds together gain this much.
_FIRST_ROUNDS, _LEAST_GAIN = 4, 1.15
# A probe is run if it is this many times as hard as any grid that shows a whole result.
_LEAST_LEAD = 1.3
_SHRINKING_STEPS = 5_000_000


def climb(
    found: Survey, steps: float, source: random.Random
) -> tuple[list[Comparison], Forecast | None]:
    """The hardest grids of each round, the hardest first; and the best probe of a result."""
    search = _Search(found, steps, source)
    peaks = [0]
    for number, (cells, most) in enumerate(_SMALL_ROUNDS):
        if not search.parents or (number >= _FIRST_ROUNDS and _is_stuck(peaks)):
            break
        cells = min(cells, max(search.affordable // _FEWEST_GRIDS, _SMALL_ROUNDS[0][0]))
        search.probe(search.run(cells, most), cells)
        peaks.append(max([search.peaks[-1], *(each.hardness for each in search.forecasts)]))
    # Where a probe is far ahead, larger grids would not catch up.
    for number, (cells, most) in enumerate(_LARGE_ROUNDS * (peaks[-1] < 4 * search.peaks[-1])):
        if cells > search.affordable or (number >= 2 and _is_stuck(search.peaks)):
            break
        search.parents = _parents(search.best, cells * _PARENT_SHARE / 2)
        search.run(cells, most)
    probe = _affordable(search.forecasts, search.peaks[-1], steps)
    return [each for each in search.best if each.difficulty], probe


class _Search:
    def __init__(self, found: Survey, steps: float, source: random.Random) -> None:
        self._comparer, self._steps, self._source = found.comparer, steps, source
        self._editor = Editor(source, found.words)
        self.parents = [each.design for each in _seeds(found, self._editor, source)]
        # Both with the hardest first.
        self.best, self.forecasts = list[Comparison](), list[Forecast]()
        # After each round, the greatest hardness of a grid that was run.
        self.peaks = [0]

    @property
    def _allowed(self) -> float:
        """The steps of a round. They go to the defects that repay them."""
        return self._steps * max(_MOST_SHARE * min(self.peaks[-1] / _PROMISING, 1), _LEAST_SHARE)

    @property
    def affordable(self) -> int:
        """The cells that a round can run."""
        return int(self._allowed / max(self.best[0].steps if self.best else 0, 1))

    def run(self, cells: int, most: int) -> list[Comparison]:
        """Children of the parents, in which the bug bites."""
        children = [
            relative(parent, cells, self._source) if self._source.random() < _RELATIVES else parent
            for parent in islice(cycle(self.parents), most)
        ]
        children = [self._editor.grown(each, cells) for each in children]
        children = [each for each in children if each.holes and not each.is_repetitive]
        grids = [each for each in self._comparer.compare(children, self._allowed) if each.differs]
        self.best = _hardest_first([*self.best, *_hardest_first(grids)[: 2 * _PARENTS]])
        self.peaks.append(self.best[0].hardness if self.best else 0)
        return grids

    def probe(self, grids: Sequence[Comparison], cells: int) -> None:
        """Forecasts the likeliest, and picks the next parents."""
        likeliest = sorted(grids, key=lambda each: -probes.promise(each) * (each.difficulty + 4))
        for grid in likeliest[:_PROBED_GRIDS]:
            own = probes.forecasts(grid, self._source)
            self.forecasts += sorted(own, key=lambda each: -each.hardness)[:1]
        self.forecasts = sorted(self.forecasts, key=lambda each: -each.hardness)[:2]
        self.parents = _parents(self.best, cells * _PARENT_SHARE) if self.best else []
        if self.forecasts and self.forecasts[0].hardness > self.peaks[-1]:
            bases = [each.pruned_base(cells * _PARENT_SHARE) for each in self.forecasts]
            self.parents = [*bases, self.parents[0], bases[0], *self.parents[1:2]]


def _is_stuck(peaks: Sequence[int]) -> bool:
    return peaks[-1] < max(_LEAST_GAIN * peaks[-3:][0], _PROMISING / 4)


def _hardest_first(grids: Sequence[Comparison]) -> list[Comparison]:
    """Hardness is dear, and at most the difficulty, so it is found for the likeliest only."""
    grids = sorted(grids, key=lambda each: -each.difficulty)
    return sorted(grids[: 3 * _PARENTS], key=lambda each: -each.hardness) + grids[3 * _PARENTS :]


def _affordable(forecasts: Sequence[Forecast], peak: int, steps: float) -> Forecast | None:
    """The hardest part of one that there are steps for, if it is well ahead of every grid."""
    parts = []
    for forecast in forecasts:
        for kept, size in diagram.prunings(forecast.table):
            share = _TOP_SHARE if size >= _TOP else _PROBE_SHARE
            # What cannot reach a high rung is not worth many cells.
            is_lean = forecast.hardness >= diagram.HIGH_RUNG or size < diagram.HIGH_RUNG
            if is_lean and diagram.cells(kept) * forecast.steps <= share * steps:
                design, table = forecast.design.keeping(kept), diagram.part(forecast.table, kept)
                parts.append(replace(forecast, design=design, table=table))
                break
    ahead = [each for each in parts if each.hardness > _LEAST_LEAD * peak]
    return max(ahead, key=lambda each: (each.difficulty >= _TOP, each.hardness), default=None)


def _seeds(found: Survey, editor: Editor, source: random.Random) -> list[Comparison]:
    """Short inputs on which the bug bites: the fewer the parts, the more each of them matters."""
    seeds = [each for each in shortest_differing(found.comparisons, 2) if each.design.slots]
    if max((each.design.length for each in seeds), default=0) < 20:
        return seeds
    draws = [editor.varied(source.choice(seeds).design, shrinks=True) for _ in range(200)]
    shorter = found.comparer.compare(draws, _SHRINKING_STEPS)
    return [*shortest_differing([*seeds, *shorter], 2), *seeds[::2]]


def _parents(best: Sequence[Comparison], cells: float) -> list[Design]:
    """The hardest once pruned, and no more than half of them from one template."""
    pruned = []
    for each in best[: _PARENTS + 2 if cells < 2000 else 2]:
        for kept, size in diagram.prunings(each.table):
            if diagram.cells(kept) <= cells:
                design = each.design.keeping(kept)
                pruned += [] if design.is_repetitive else [(size, design)]
                break
    pruned.sort(key=lambda pair: -pair[0])
    uses, parents = Counter[Template](), []
    for size, design in pruned:
        uses[design.template] += 1
        if uses[design.template] <= _PARENTS // 2 and size >= 0.6 * pruned[0][0]:
            parents.append(design)
    return parents[:_PARENTS] or [best[0].design]
