"""95% intervals. Questions about one defect rise and fall together, so the defect is the unit."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from scipy.special import ndtri, stdtrit

from builder._records import Record

TAIL = 0.025

# A defect's id, and the value that one question about it gave.
Observation = tuple[str, float]


class Estimate(Record, frozen=True):
    """A figure and its interval, with the number of observations and defects behind it."""

    value: float
    low: float
    high: float
    count: int
    defects: int

    def lowest(self, tries: int = 1) -> float:
        """The lower bound, allowing for this being the most striking of `tries` figures."""
        stretch = float(ndtri(TAIL / tries) / ndtri(TAIL))
        return self.value - (self.value - self.low) * stretch


def share(observations: Iterable[Observation]) -> Estimate | None:
    """The share of ones: Wilson's interval, at the sample size that the clustering leaves."""
    rows = list(observations)
    if not rows:
        return None
    mean, spread, sizes = _moments(rows)
    if len(sizes) == 1:
        return Estimate(mean, 0.0, 1.0, len(rows), 1)
    # With no variation to measure, assume the worst: a defect's questions all say the same.
    size = len(rows) ** 2 / sum(count**2 for count in sizes)
    if 0 < mean < 1:
        measured = mean * (1 - mean) * len(rows) ** 2 / spread if spread else math.inf
        size = min(measured, len(rows))
    pull = _quantile(len(sizes)) ** 2 / size
    centre = (mean + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    low, high = min(mean, max(0.0, centre - reach)), max(mean, min(1.0, centre + reach))
    return Estimate(mean, low, high, len(rows), len(sizes))


def paired(differences: Iterable[Observation]) -> Estimate | None:
    """The mean of differences that are each -1, 0 or 1."""
    rows = list(differences)
    if not rows:
        return None
    mean, spread, sizes = _moments(rows)
    if len(sizes) == 1:
        return Estimate(mean, -1.0, 1.0, len(rows), 1)
    # Half a defect of disagreement each way: ten ties do not show that two things are equal.
    spread += (len(rows) / len(sizes)) ** 2
    reach = _quantile(len(sizes)) * math.sqrt(spread) / len(rows)
    return Estimate(mean, max(-1.0, mean - reach), min(1.0, mean + reach), len(rows), len(sizes))


def difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` less `second`, when they rest on different defects (Newcombe's interval)."""
    value = first.value - second.value
    return Estimate(
        value,
        value - math.hypot(first.value - first.low, second.high - second.value),
        value + math.hypot(first.high - first.value, second.value - second.low),
        first.count + second.count,
        first.defects + second.defects,
    )


def above_chance(accuracy: Estimate, chance: float) -> Estimate:
    """Accuracy on the scale where guessing scores 0 and perfection 1."""
    value, low, high = (
        (figure - chance) / (1 - chance) for figure in (accuracy.value, accuracy.low, accuracy.high)
    )
    return Estimate(value, low, high, accuracy.count, accuracy.defects)


def _moments(rows: Sequence[Observation]) -> tuple[float, float, list[int]]:
    """The mean, the variance of the total across defects, and each defect's number of rows."""
    sizes = Counter(defect for defect, _ in rows)
    totals = dict.fromkeys(sizes, 0.0)
    for defect, value in rows:
        totals[defect] += value
    mean = sum(totals.values()) / len(rows)
    squares = sum((totals[defect] - mean * size) ** 2 for defect, size in sizes.items())
    return mean, squares * len(sizes) / max(1, len(sizes) - 1), list(sizes.values())


def _quantile(defects: int) -> float:
    return float(stdtrit(defects - 1, 1 - TAIL))
