"""Chooses the wrong options of a single, so that the right one does not stand out."""

import random
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TypeVar

from builder._questions.symptoms import singled_out

T = TypeVar("T")
_MOST_CANDIDATES = 9


def distractors(
    right: T,
    pool: Sequence[T],
    *,
    count: int,
    symptom: str,
    text: Callable[[T], str],
    line: Callable[[T], int],
    source: random.Random,
) -> tuple[T, ...]:
    """Those among which `right` ranks, by length and by place, nearest to ranks drawn at random.

    There are none if the symptom's words would point at one option.
    """
    measures: tuple[Callable[[T], int], ...] = (lambda each: len(text(each)), line)
    targets = [source.randrange(count + 1) for _ in measures]

    def distance(others: tuple[T, ...]) -> float:
        ranks = (sum(measure(each) < measure(right) for each in others) for measure in measures)
        return sum(abs(rank - target) for rank, target in zip(ranks, targets, strict=True))

    alike = sorted(pool, key=lambda each: abs(len(text(each)) - len(text(right))))
    for others in sorted(combinations(alike[:_MOST_CANDIDATES], count), key=distance):
        texts = [text(each) for each in (right, *others)]
        if len(set(texts)) == len(texts) and len(singled_out(symptom, texts)) != 1:
            return others
    return ()
