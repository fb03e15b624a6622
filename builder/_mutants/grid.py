"""Variations of a fix, laid out so that the real one is a corner like any other.

An axis is one decision that the fix had to get right: where it goes, or one of its tokens. Options
cover every combination on the chosen axes, so none is the centre that the others were made from.
"""

import math
import random
import re
from dataclasses import dataclass, replace
from itertools import product

from builder._mutants.certainty import keeps_the_bug, surely_matters
from builder._mutants.placements import Placement, Replacement, placements
from builder._mutants.swaps import Swap, swappable, swaps_for
from builder._questions.case import Case, Place
from builder._questions.drafts import Design, Option
from builder._questions.printing import quoted
from builder._syntax.canonical import shape
from builder._syntax.lines import line_hunks, splice, words
from builder._syntax.tree import Node

_MOST_SLOTS = 14
_SAMPLES = 80
# A name that the rest of the patch echoes less than the real one does not hang together with it.
_INCOHERENT = 0.05
_LEAST_CREDIBILITY = 0.3
# Only the code can tell one place from another, so this is the axis to prefer.
_PLACE = 4


@dataclass(frozen=True, eq=False)
class Deviation:
    """One wrong decision: a placement, or replacements in one site's fixed function."""

    reason: str
    credibility: float
    is_near_miss: bool
    site: int = 0
    replacements: tuple[Replacement, ...] = ()
    placement: Placement | None = None


Axis = list[Deviation]


class Grid:
    def __init__(self, case: Case) -> None:
        self._case = case
        found = placements(case.main) if len(case.places) == 1 else []
        is_faithful = found and (
            case.behaviour_of((found[0].applied(case.main),)) == case.behaviour_of(case.fixed)
        )
        self._right_placement = found[0] if is_faithful else None
        moves = [
            Deviation(
                f"It is the real fix in the wrong place: {p.reason}.",
                _PLACE * p.credibility,
                p.is_near_miss,
                placement=p,
            )
            for p in found[1:]
            if is_faithful
        ]
        slots = [axis for n, place in enumerate(case.places) for axis in _slots(case, n, place)]
        self.axes = [axis for axis in (moves, *slots) if axis]
        self._options: dict[frozenset[Deviation], Option] = {}

    def option(self, deviations: frozenset[Deviation]) -> Option:
        if deviations not in self._options:
            self._options[deviations] = self._made(sorted(deviations, key=lambda each: each.reason))
        return self._options[deviations]

    def _made(self, deviations: list[Deviation]) -> Option:
        case = self._case
        placement = next((d.placement for d in deviations if d.placement), self._right_placement)
        texts = []
        for site, place in enumerate(case.places):
            changed = [each for d in deviations if d.site == site for each in d.replacements]
            texts.append(
                placement.applied(place, changed)
                if placement
                else splice(place.fixed.text, changed)
            )
        version = tuple(texts)
        reasons = " ".join(each.reason for each in deviations)
        if (
            deviations
            and sum(len(place.site.edits) for place in case.places) > 1
            and len(deviations) == 1
        ):
            reasons = "It is half a fix, right in one place and not in the other. " + reasons
        return Option(
            show=lambda view: view.patch(case.faulty, version),
            rationale=f"Wrong. {reasons}" if deviations else "Right: it is the real fix.",
            line=placement.line if placement else 0,
            version=version,
        )

    def designs(
        self, shapes: list[tuple[int, ...]], source: random.Random, *, near_misses: bool
    ) -> list[Design]:
        """Grids of the given shapes, such as two axes of two values each."""
        axes = [[d for d in axis if d.credibility >= _LEAST_CREDIBILITY] for axis in self.axes]
        axes = [[d for d in axis if near_misses or not d.is_near_miss] for axis in axes]
        found: dict[frozenset[Deviation], Design] = {}
        for _ in range(_SAMPLES):
            sizes = source.choice(shapes)
            chosen = _drawn_axes(axes, sizes, source)
            key = frozenset(each for axis in chosen for each in axis)
            if chosen and key not in found:
                corners = product(*([None, *axis] for axis in chosen))
                options = tuple(self.option(frozenset(filter(None, corner))) for corner in corners)
                found[key] = Design(
                    options, math.prod(d.credibility for a in chosen for d in a) ** (2 / len(key))
                )
        return list(found.values())


def _drawn_axes(axes: list[Axis], sizes: tuple[int, ...], source: random.Random) -> list[Axis]:
    """For each size, an axis that overlaps no other, cut down to that many values less one."""
    chosen: list[Axis] = []
    for size in sizes:
        free = [
            a for a in axes if len(a) >= size - 1 and not any(_collide(a[0], c[0]) for c in chosen)
        ]
        if not free:
            return []
        axis = source.choices(free, [max(d.credibility for d in each) for each in free])[0]
        chosen.append(sorted(axis, key=lambda d: source.expovariate(d.credibility))[: size - 1])
    return chosen


def _collide(one: Deviation, other: Deviation) -> bool:
    if one.placement or other.placement:
        return bool(one.placement and other.placement)
    pairs = product(one.replacements, other.replacements)
    return one.site == other.site and any(a[0] < b[1] and b[0] < a[1] for a, b in pairs)


def fresh_leaves(place: Place) -> set[Node]:
    """The tokens of the fixed function that the fix wrote."""
    fresh = set()
    for change in place.changes:
        old, new = (
            [leaf for node in side for leaf in node.leaves()] for side in (change.old, change.new)
        )
        position = 0
        for hunk in line_hunks([*map(shape, old)], [*map(shape, new)]):
            start = hunk.start + position
            fresh.update(new[start : start + len(hunk.added)])
            position += len(hunk.added) - (hunk.end - hunk.start)
    return fresh


def _slots(case: Case, site: int, place: Place) -> list[Axis]:
    fresh, usable = fresh_leaves(place), swappable(place.fixed)
    lines = {leaf.line for leaf in fresh}
    groups: dict[object, list[Node]] = {}
    for node in usable:
        if node in fresh and node.has("name", "string"):
            # All new mentions of a name change together.
            groups.setdefault((node.text, node.is_variable), []).append(node)
        elif node in fresh or (
            node.children and node.line in lines and fresh.issuperset(node.leaves())
        ):
            groups[node] = [node]
    written = {leaf.text for leaf in fresh}
    printed = [leaf for each in case.places for leaf in _printed_leaves(each)]
    axes = []
    for nodes in list(groups.values())[: 4 * _MOST_SLOTS]:
        if not any(node.has("binding") for node in nodes):
            around = _echoes(" ".join(leaf.text for leaf in printed if leaf not in nodes))
            swaps = swaps_for(case, place.fixed, nodes[0])
            # A patch that says one thing twice, where the real one says two, looks like a slip.
            swaps = [s for s in swaps if s.text not in written or s.node.has("operator", "number")]
            axes.append([_deviation(site, _judged(case, swap), nodes, around) for swap in swaps])
    return [axis for axis in axes if axis][:_MOST_SLOTS]


def _printed_leaves(place: Place) -> list[Node]:
    """The names and literals that a patch shows."""
    lines = {leaf.line for leaf in fresh_leaves(place)}
    old = [leaf for change in place.changes for node in change.old for leaf in node.leaves()]
    return [leaf for leaf in place.fixed.leaves if leaf.line in lines and leaf.named] + old


def _echoes(text: str) -> set[str]:
    return words(text) | set(re.findall(r"\d+", text))


def _judged(case: Case, swap: Swap) -> Swap:
    """The swap, marked by whether it is wrong for this fix without need of a run."""
    if keeps_the_bug(case, swap):
        credibility = max(swap.credibility, _LEAST_CREDIBILITY)
        return replace(swap, credibility=credibility, is_near_miss=False)
    return replace(swap, is_near_miss=swap.is_near_miss or not surely_matters(case, swap.node))


def _deviation(site: int, swap: Swap, nodes: list[Node], around: set[str]) -> Deviation:
    changed = nodes[:1] if swap.kind == "negation" else nodes
    echoes, echoed = (len(_echoes(text) & around) for text in (swap.text, swap.node.text))
    return Deviation(
        f"It is the real fix with {quoted(swap.text)} for {quoted(swap.node.text)}.",
        swap.credibility * (_INCOHERENT if echoes < echoed else 1),
        swap.is_near_miss,
        site,
        tuple((node.start, node.end, swap.text) for node in changed),
    )
