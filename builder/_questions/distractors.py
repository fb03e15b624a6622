"""Chooses the wrong options of a single, so that the right one does not stand out."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import TypeVar

from builder._questions.symptoms import singled_out
from builder._questions.titles import stems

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

    There are none if the symptom's words would point at any option, or if `right` would be the
    longest or the last without having been drawn so: faults often are.
    """
    measures: tuple[Callable[[T], int], ...] = (lambda each: len(text(each)), line)
    targets = [source.randrange(count + 1) for _ in measures]

    def ranks(others: tuple[T, ...]) -> Iterator[tuple[int, int]]:
        for measure, target in zip(measures, targets, strict=True):
            yield sum(measure(each) < measure(right) for each in others), target

    own, size = stems(text(right)) & stems(symptom), len(text(right))

    def unlikeness(each: T) -> tuple[int, int]:
        return len(own ^ (stems(text(each)) & stems(symptom))), abs(len(text(each)) - size)

    # Beside a few short lines, a long one is the only one worth suspecting.
    alike = sorted((each for each in pool if 2.5 * len(text(each)) >= size), key=unlikeness)
    designs = combinations(alike[:_MOST_CANDIDATES], count)
    for others in sorted(designs, key=lambda each: sum(abs(a - b) for a, b in ranks(each))):
        texts = [text(each) for each in (right, *others)]
        is_on_top = any(1 < rank == count != target for rank, target in ranks(others))
        if not is_on_top and len(set(texts)) == len(texts) and not singled_out(symptom, texts):
            return others
    return ()
