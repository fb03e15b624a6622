"""Climbs on difficulty: runs grids, prunes the best to what matters, and grows them again."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice

from builder._scenarios import diagram
from builder._scenarios.comparisons import Comparison
from builder._scenarios.edits import Editor
from builder._scenarios.relatives import Relatives
from builder._scenarios.templates import Design, Template
from builder._scenarios.variations import Survey, shortest_differing

# For each round: the cells of a grid, and how many grids are tried if there is time.
_ROUNDS = (
    (100, 160),
    (256, 120),
    (640, 72),
    (1_600, 36),
    (4_100, 20),
    (10_000, 12),
    (26_000, 6),
    (66_000, 4),
    (100_000, 4),
    (160_000, 3),
)
# A parent is pruned to this share of its round's size.
_PARENT_SHARE = 0.75
_PARENTS = 4
# A search gets this share of its time, and all of it once it has reached this difficulty.
_LEAST_SHARE, _FULL_TIME_DIFFICULTY = 0.2, 90
# The share of children whose scenario is changed as well as their values.
_RELATIVES = 0.3
# Showing part of a result multiplies a diagram by the lengths that its text can have. If little
# else is in it, a reader needs one rule and a sum, so the whole result must be this hard first.
_NARROWING_DIFFICULTY = 32
# The search gives up after two rounds that together gain less than this.
_LEAST_GAIN = 1.3
_SHRINKING_STEPS = 10_000_000
# Running the chosen grids again under a tracer takes about this many times as long.
_CONFIRMATION = 2.5


def climb(found: Survey, steps: float, source: random.Random) -> list[Comparison]:
    """The hardest grids of each round, the hardest of all first."""
    comparer, editor = found.comparer, Editor(source, found.words)
    started = comparer.spent
    if not (seeds := _seeds(found, editor, source)):
        return []
    relatives = Relatives(found.comparisons, source)
    parents = [each.design for each in seeds]
    best, peaks, cost = list[Comparison](), [0, 0], 0.0
    for cells, most in _ROUNDS:
        # Time goes to the defects that repay it.
        earned = steps * min(max(peaks[-1] / _FULL_TIME_DIFFICULTY, _LEAST_SHARE), 1)
        spent, each_grid = comparer.spent - started, max(cost * cells, 1)
        if (left := earned - spent - each_grid * _CONFIRMATION) < each_grid:
            break
        allowed = min(max(earned / 7, 2 * each_grid), left)
        children = [
            relatives.of(parent, cells, may_narrow=peaks[-1] >= _NARROWING_DIFFICULTY)
            if source.random() < _RELATIVES
            else parent
            for parent in islice(cycle(parents), min(most, max(int(allowed / each_grid), 1)))
        ]
        children = [editor.grown(each, cells) for each in children]
        children = [each for each in children if each.holes and not each.is_repetitive]
        grids = [each for each in comparer.compare(children, allowed * 1.3) if each.difficulty]
        best = _hardest_first([*best, *_hardest_first(grids)[: 2 * _PARENTS]])
        is_dear = spent > steps / 20 or len(peaks) > 5
        if not best or (is_dear and best[0].difficulty < _LEAST_GAIN * peaks[-2]):
            break
        peaks.append(best[0].difficulty)
        cost = best[0].steps
        parents = _parents(best, cells * _PARENT_SHARE)
    return best


def _hardest_first(grids: Sequence[Comparison]) -> list[Comparison]:
    return sorted(grids, key=lambda each: -each.difficulty)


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
            if (design := each.design.keeping(kept)).cells <= cells:
                pruned += [] if design.is_repetitive else [(size, design)]
                break
    pruned.sort(key=lambda pair: -pair[0])
    uses, parents = Counter[Template](), []
    for size, design in pruned:
        uses[design.template] += 1
        if uses[design.template] <= _PARENTS // 2 and size >= 0.6 * pruned[0][0]:
            parents.append(design)
    return parents[:_PARENTS] or [best[0].design]
