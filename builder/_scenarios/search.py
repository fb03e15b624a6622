"""Climbs on difficulty: runs grids, prunes the best to what matters, and grows them again."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice

from builder._scenarios import diagram, probes
from builder._scenarios.comparisons import Comparison
from builder._scenarios.edits import Editor
from builder._scenarios.probes import Forecast
from builder._scenarios.relatives import relative
from builder._scenarios.templates import Design, Template
from builder._scenarios.variations import Survey, shortest_differing

# For each round: the cells of a grid, and how many grids are tried if there are steps for them.
_ROUNDS = (
    (81, 96),
    (192, 48),
    (400, 24),
    (640, 16),
    (1_100, 12),
    (1_600, 8),
    (5_000, 6),
    (15_000, 4),
    (40_000, 3),
)
# A parent is pruned to this share of its round's size.
_PARENT_SHARE = 0.75
_PARENTS = 4
# The shares of all steps that one round may take: at first, and from this hardness on.
_LEAST_SHARE, _MOST_SHARE, _PROMISING = 0.04, 0.12, 64
# The share that goes to running the best forecast.
_PROBE_SHARE = 0.3
# The share of children whose scenario is changed as well as their values.
_RELATIVES = 0.2
# So many grids are probed in each round up to this size.
_PROBED_GRIDS, _PROBED_CELLS = 4, 1_600
# Rounds above this size are for a search that has gained this much in its last two.
_SMALL_CELLS, _LEAST_GAIN = 640, 1.3
# Siblings lack some values, so a table needs this many times their rung; and no more than this.
_MARGIN, _SAFE_MARGIN = 1.3, 2.1
_SHRINKING_STEPS = 5_000_000


def climb(found: Survey, steps: float, source: random.Random) -> list[Comparison]:
    """The hardest grids of each round, the hardest first; and then the best probe of a result."""
    editor = Editor(source, found.words)
    parents = [each.design for each in _seeds(found, editor, source)]
    best, forecasts, cost = list[Comparison](), list[Forecast](), 1
    # The greatest hardness after each round: of a grid that was run, and of any.
    plain, peaks = [0], [0]
    for cells, most in _ROUNDS if parents else ():
        # Steps go to the defects that repay them.
        allowed = steps * max(_MOST_SHARE * min(plain[-1] / _PROMISING, 1), _LEAST_SHARE)
        gains = (peaks if cells <= _PROBED_CELLS else plain)[-3:]
        is_stuck = gains[-1] < max(_LEAST_GAIN * gains[0], _PROMISING / 3)
        if cost * cells > allowed or (cells > _SMALL_CELLS and is_stuck):
            break
        children = [
            relative(parent, cells, source) if source.random() < _RELATIVES else parent
            for parent in islice(cycle(parents), most)
        ]
        children = [editor.grown(each, cells) for each in children]
        children = [each for each in children if each.holes and not each.is_repetitive]
        grids = [each for each in found.comparer.compare(children, allowed) if each.differs]
        best = _hardest_first([*best, *_hardest_first(grids)[: 2 * _PARENTS]])
        if not best:
            break
        if cells <= _PROBED_CELLS:
            forecasts = _best_forecasts(grids, forecasts, source)
        plain.append(best[0].hardness)
        peaks.append(max(each.hardness for each in (best[0], *forecasts)))
        cost = best[0].steps
        parents = _parents(best, cells * _PARENT_SHARE)
        if cells < _PROBED_CELLS and peaks[-1] > plain[-1]:
            bases = [each.pruned_base(cells * _PARENT_SHARE) for each in forecasts[:2]]
            parents = [*bases, parents[0], bases[0], *parents[1:2]]
    best = [each for each in best if each.difficulty]
    return [*best, *_probed(found, forecasts, plain[-1], steps * _PROBE_SHARE)]


def _hardest_first(grids: Sequence[Comparison]) -> list[Comparison]:
    """Hardness is dear, and at most the difficulty, so it is found for the likeliest only."""
    grids = sorted(grids, key=lambda each: -each.difficulty)
    return sorted(grids[: 3 * _PARENTS], key=lambda each: -each.hardness) + grids[3 * _PARENTS :]


def _best_forecasts(
    grids: Sequence[Comparison], earlier: Sequence[Forecast], source: random.Random
) -> list[Forecast]:
    """The best of each of a few grids, the hardest first."""
    likeliest = sorted(grids, key=lambda each: -probes.promise(each) * (each.difficulty + 4))
    found = list(earlier)
    for grid in likeliest[:_PROBED_GRIDS]:
        found += sorted(probes.forecasts(grid, source), key=lambda each: -each.hardness)[:1]
    return sorted(found, key=lambda each: -each.hardness)[:4]


def _probed(
    found: Survey, forecasts: Sequence[Forecast], peak: int, steps: float
) -> list[Comparison]:
    """Runs the forecast that reaches the highest rung within the steps, unless a grid has."""
    reach, chosen = diagram.rung(int(peak / _MARGIN)), None
    for forecast in forecasts[:2]:
        rung = 0
        for kept, size in diagram.prunings(forecast.table):
            if not rung and diagram.cells(kept) * forecast.steps <= steps:
                rung = diagram.rung(int(size / _MARGIN))
            if rung and (rung <= reach or size < _SAFE_MARGIN * rung):
                if rung > reach:
                    reach, chosen = rung, forecast.design.keeping(kept)
                break
    # The forecast's steps are those of a few cells, and the driver weighs others.
    return found.comparer.compare([chosen], 4 * steps) if chosen else []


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
