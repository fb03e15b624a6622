"""The questions that pass from each release to the next, to put their scores on one scale."""

from collections import defaultdict
from collections.abc import Iterable

from builder._records import digest
from builder._release.pool import Question


def draw_anchors(questions: Iterable[Question], count: int) -> set[str]:
    """Up to `count` defects. A question is an anchor if all of its defects are among them."""
    choices = defaultdict(list)
    for question in questions:
        for group in question.groups:
            choices[group].append(question.groups)
    drawn: set[str] = set()
    for group in sorted(choices, key=digest):
        if fitting := [each for each in choices[group] if len(drawn.union(each)) <= count]:
            largest = max(sorted(fitting), key=len)
            drawn.update(largest)
    return drawn
