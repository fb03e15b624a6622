"""The figures that describe one sheet. Each rests on the items that have a reply."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from statistics import fmean
from typing import TypeVar

from msgspec.structs import replace

from builder._intervals import (
    Estimate,
    Observation,
    above_chance,
    clusters,
    difference,
    paired,
    share,
)
from builder._records import LETTERS, NONE_OF_THESE, Item, Record
from builder._scoring.sheets import ablated_id

Picks = Mapping[str, str]
_Key = TypeVar("_Key", bound=Hashable)
_MOST_PERIODS = 24
_DEFECTS_PER_PERIOD = 15


class Accuracy(Record, frozen=True):
    """A share of right answers, beside what guessing would score."""

    raw: Estimate
    chance: float
    corrected: Estimate


class Gap(Record, frozen=True):
    """Accuracy in two conditions, and the first less the second."""

    first: Accuracy
    second: Accuracy
    gap: Estimate


class Period(Record, frozen=True):
    """Accuracy on the fixes of these months, both included."""

    first: str
    last: str
    accuracy: Accuracy


class Position(Record, frozen=True):
    """How often a letter is picked, how often it is the answer, and the score when it is."""

    picked: float
    answer: float
    accuracy: Estimate | None


class PositionBias(Record, frozen=True):
    """`excess` is how much more often the favourite letter is picked than it is right."""

    favourite: str
    excess: Estimate
    letters: dict[str, Position]


class NoneOfThese(Record, frozen=True):
    """How often "none of the other options" is picked, where it is offered."""

    when_right: Estimate | None
    when_wrong: Estimate | None


def grouped(
    items: Iterable[Item], keys: Callable[[Item], Iterable[_Key]]
) -> dict[_Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        for key in keys(item):
            groups[key].append(item)
    return dict(groups)


def twin_sets(items: Iterable[Item]) -> list[list[Item]]:
    return [twins for twins in grouped(items, lambda item: [item.unit]).values() if len(twins) > 1]


def is_right(item: Item, picks: Picks) -> bool:
    return picks.get(item.id) == item.target


def clusters_of(items: Sequence[Item]) -> list[int]:
    return clusters([(item.group, item.twin_set) for item in items])


def _estimate(
    interval: Callable[[Iterable[Observation]], Estimate | None],
    items: Sequence[Item],
    values: Iterable[float | None],
) -> Estimate | None:
    """Each item has a value, or None if it only ties others into a cluster."""
    rows = zip(map(str, clusters_of(items)), values, strict=True)
    found = interval((cluster, value) for cluster, value in rows if value is not None)
    return found and replace(found, defects=len({item.group for item in items}))


def _share_right(items: Sequence[Item], picks: Picks) -> Estimate | None:
    return _estimate(share, items, (is_right(item, picks) for item in items))


def accuracy(items: Sequence[Item], picks: Picks) -> Accuracy:
    return _against_chance(_share_right(items, picks), [1 / len(item.choices) for item in items])


def wholly_right(sets: Sequence[Sequence[Item]], picks: Picks) -> Accuracy:
    """The share of sets in which every item is right."""
    marks: list[bool | None] = []
    for twins in sets:
        marks += [all(is_right(item, picks) for item in twins), *[None] * (len(twins) - 1)]
    chances = [math.prod(1 / len(item.choices) for item in twins) for twins in sets]
    return _against_chance(_estimate(share, list(chain(*sets)), marks), chances)


def _against_chance(raw: Estimate | None, chances: Sequence[float]) -> Accuracy:
    chance = fmean(chances)
    assert raw
    return Accuracy(raw, chance, above_chance(raw, chance))


def paired_gap(pairs: Sequence[tuple[Item, Item]], first: Picks, second: Picks) -> Gap | None:
    """The first of each pair under the `first` picks, against the second under the `second`."""
    differences = (is_right(a, first) - is_right(b, second) for a, b in pairs)
    gap = _estimate(paired, [a for a, _ in pairs], differences)
    if not gap:
        return None
    return Gap(accuracy([a for a, _ in pairs], first), accuracy([b for _, b in pairs], second), gap)


def ablation_gap(items: Sequence[Item], picks: Picks, kind: str) -> Gap | None:
    ablated = {item.id: picks[key] for item in items if (key := ablated_id(item, kind)) in picks}
    return paired_gap([(item, item) for item in items if item.id in ablated], picks, ablated)


def disguise_gap(items: Sequence[Item], picks: Picks) -> Gap | None:
    """On the base twins alone: a crafted version was never published, so cannot be recalled."""
    copies = {item.original: item for item in items if item.variant == "disguised"}
    bases = (item for item in items if item.variant == "base")
    pairs = [(base, copies[base.original]) for base in bases if base.original in copies]
    return paired_gap(pairs, picks, picks)


def cutoff_gap(items: Sequence[Item], picks: Picks, cutoff: str) -> Gap | None:
    """Older fixes against newer. Their mix of tasks differs, so the gap is corrected for chance."""
    sides = grouped(items, lambda item: [_is_after(item, cutoff)])
    if len(sides) < 2:
        return None
    before, after = accuracy(sides[False], picks), accuracy(sides[True], picks)
    return Gap(before, after, difference(before.corrected, after.corrected))


def periods(items: Sequence[Item], picks: Picks, cutoff: str) -> Iterator[Period]:
    """Months, joined until each has enough defects to plot. No period spans the cut-off."""
    defects = len({item.group for item in items})
    enough = max(defects / _MOST_PERIODS, min(_DEFECTS_PER_PERIOD, defects // 4))
    for _, side in sorted(grouped(items, lambda item: [_is_after(item, cutoff)]).items()):
        spans: list[list[Item]] = []
        for _, month in sorted(grouped(side, lambda item: [item.fixed_at[:7]]).items()):
            if not spans or len({item.group for item in spans[-1]}) >= enough:
                spans.append([])
            spans[-1] += month
        if len(spans) > 1 and len({item.group for item in spans[-1]}) < enough / 2:
            spans[-2:] = [spans[-2] + spans[-1]]
        for span in spans:
            yield Period(span[0].fixed_at[:7], span[-1].fixed_at[:7], accuracy(span, picks))


def _is_after(item: Item, cutoff: str) -> bool:
    return item.fixed_at[: len(cutoff)] > cutoff


def position_bias(items: Sequence[Item], picks: Picks) -> PositionBias | None:
    items = [item for item in items if len(picks[item.id]) == 1]
    if not items:
        return None
    picked = Counter(picks[item.id] for item in items)
    by_answer = grouped(items, lambda item: [item.target])
    letters = {
        letter: Position(
            picked[letter] / len(items),
            len(by_answer.get(letter, ())) / len(items),
            _share_right(by_answer.get(letter, ()), picks),
        )
        for letter in LETTERS[: max(len(item.choices) for item in items)]
    }
    favourite = max(letters, key=lambda letter: letters[letter].picked - letters[letter].answer)
    leanings = ((picks[item.id] == favourite) - (item.target == favourite) for item in items)
    excess = _estimate(paired, items, leanings)
    assert excess
    return PositionBias(favourite, excess, letters)


def none_of_these(items: Sequence[Item], picks: Picks) -> NoneOfThese:
    picked: dict[bool, list[Observation]] = {True: [], False: []}
    for item in items:
        if NONE_OF_THESE in item.choices:
            letter = LETTERS[item.choices.index(NONE_OF_THESE)]
            picked[letter == item.target].append((item.group, picks[item.id] == letter))
    return NoneOfThese(share(picked[True]), share(picked[False]))
