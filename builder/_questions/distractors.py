"""Says when a single can be asked, and chooses wrong options that the right one blends in with."""

import random
import re
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TypeVar

from builder._questions.case import Case
from builder._questions.cues import terms

T = TypeVar("T")
_MOST_CANDIDATES = 12
_KEPT_ON_TOP = 0.8
_CHECK = re.compile(
    r"(?i)assert|expect\b|should|require\.|(?:require|check)\w*\(|raises|\bvalid\w*\(|invalid|\bt\.(?!run|parallel|log)\w+\("
)
# What such a test expects is written somewhere else, or nowhere.
_UNSTATED = re.compile(r"Snapshot\(\)|\bis_expected\b|\.Fuzz\(|testdata/|(?i:golden)")


def can_stand_alone(case: Case) -> bool:
    """Whether the tests that are shown say enough for a question that no run backs."""
    symptom = case.symptom
    is_stated = _CHECK.search(symptom.quoted) and not _UNSTATED.search(symptom.quoted)
    return symptom.is_complete and not symptom.may_all_pass and bool(is_stated)


def distractors(
    right: T,
    pool: Sequence[T],
    *,
    count: int,
    symptom: str,
    text: Callable[[T], str],
    place: Callable[[T], int],
    source: random.Random,
    is_fair: Callable[[Sequence[T]], bool] = lambda options: True,
) -> tuple[T, ...]:
    """Those among which `right` ranks nearest to ranks drawn at random.

    It is ranked by length, by place and by the terms that it shares with the symptom. Faults often
    come out on top whatever stands beside them, so only some of those are kept, by lot.
    """
    said = terms(symptom)
    measures: tuple[Callable[[T], int], ...] = (
        lambda each: len(text(each)),
        lambda each: len(terms(text(each)) & said),
        lambda each: 100 * len(terms(text(each)) & said) // (len(terms(text(each))) or 1),
        place,
    )
    values = [{each: measure(each) for each in (right, *pool)} for measure in measures]
    targets = [source.randrange(count) for _ in measures]
    may_be_on_top = source.random() < _KEPT_ON_TOP
    own, size = terms(text(right)) & said, values[0][right]

    def ranks(others: Sequence[T]) -> list[float]:
        """A tie counts half."""
        return [sum((v[e] < v[right]) + (v[e] == v[right]) / 2 for e in others) for v in values]

    def unlikeness(each: T) -> tuple[int, int]:
        return len(own - terms(text(each))), abs(values[0][each] - size)

    def distance(others: Sequence[T]) -> float:
        return sum(abs(rank - aim) for rank, aim in zip(ranks(others), targets, strict=True))

    # Beside a few short lines, a long one is the only one worth suspecting.
    alike = sorted((each for each in pool if 3 * values[0][each] >= size), key=unlikeness)
    for others in sorted(combinations(alike[:_MOST_CANDIDATES], count), key=distance):
        texts = [text(each) for each in (right, *others)]
        is_on_top = count > 1 and count in ranks(others)[:-1] and not may_be_on_top
        if len(set(texts)) == len(texts) and not is_on_top and is_fair((right, *others)):
            return others
    return ()
