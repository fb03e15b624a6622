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
    (100, 48),
    (256, 36),
    (640, 18),
    (1_600, 9),
    (4_100, 5),
    (10_000, 3),
    (26_000, 2),
    (66_000, 2),
)
# A parent is pruned to this share of its children's size.
_PARENT_SHARE = 0.3
_PARENTS = 4
# Code that runs fast gets up to this many times the grids.
_CHEAP = 4
# The share of children whose scenario is changed as well as their values.
_RELATIVES = 0.3
# The search gives up after two rounds that together gain less than this.
_LEAST_GAIN = 1.3
# Running the chosen grids again under a tracer takes about this many times as long.
_CONFIRMATION = 2.5


def climb(found: Survey, seconds: float, source: random.Random) -> list[Comparison]:
    """The hardest grids of each round."""
    comparer, editor = found.comparer, Editor(source, found.words)
    deadline = comparer.spent + seconds
    seeds = _seeds(found, editor, source)
    if not seeds:
        return []
    parents = [each.design for each in seeds]
    relatives = Relatives(found.comparisons, source)
    # A lone cell pays for all that later ones find warm.
    cost = min(each.seconds for each in seeds) / 2
    best, peaks = list[Comparison](), [0, 0]
    for cells, most in _ROUNDS:
        left, each_grid = deadline - comparer.spent, max(cost * cells, 1e-4)
        if best and left < each_grid * (1 + _CONFIRMATION):
            break
        allowed = min(max(seconds / 7, 2 * each_grid), left - each_grid * _CONFIRMATION)
        allowed = allowed if best else seconds / 7
        count = min(_CHEAP * most, int(allowed / each_grid)) if best else _CHEAP * most
        children = [
            editor.grown(
                relatives.of(parent, cells) if source.random() < _RELATIVES else parent, cells
            )
            for parent in islice(cycle(parents), max(count, 1))
        ]
        children = [each for each in children if each.holes and not each.is_repetitive]
        grids = comparer.compare(children, allowed * 1.3)
        best += sorted(grids, key=lambda each: -each.difficulty)[: 2 * _PARENTS]
        best = sorted((each for each in best if each.difficulty), key=lambda each: -each.difficulty)
        is_dear = deadline - comparer.spent < seconds * 0.85 or len(peaks) > 5
        if not best or (is_dear and best[0].difficulty < _LEAST_GAIN * peaks[-2]):
            break
        peaks.append(best[0].difficulty)
        cost = best[0].seconds / best[0].design.cells
        parents = _parents(best, cells * 2.5 * _PARENT_SHARE)
    return best


def _seeds(found: Survey, editor: Editor, source: random.Random) -> list[Comparison]:
    """Short inputs on which the bug bites: the fewer the parts, the more each of them matters."""
    seeds = [each for each in shortest_differing(found.comparisons, 2) if each.design.slots]
    if not seeds or max(each.design.length for each in seeds) < 12:
        return seeds
    draws = [editor.varied(source.choice(seeds).design, shrinks=True) for _ in range(200)]
    shorter = found.comparer.compare(draws, 1)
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
