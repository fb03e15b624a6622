"""95% intervals. Questions about one defect or twin set rise and fall together: it is a cluster."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

from builder._records import Record

TAIL = 0.025

# A cluster's name, and the value that one of its questions gave.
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


def clusters(links: Sequence[Iterable[str]]) -> list[int]:
    """A cluster for each question, equal for those that share a name, directly or through others.

    Given each item's defect and twin set, a set that spans four defects joins them all.
    """
    from scipy.sparse import coo_array, csgraph

    numbers: dict[str, int] = {}
    edges = [
        (question, numbers.setdefault(name, len(links) + len(numbers)))
        for question, names in enumerate(links)
        for name in names
        if name
    ]
    ends, size = np.array(edges, int).reshape(-1, 2).T, len(links) + len(numbers)
    graph = coo_array((np.ones(len(edges)), tuple(ends)), shape=(size, size))
    return list(map(int, csgraph.connected_components(graph, directed=False)[1][: len(links)]))


def share(observations: Iterable[Observation]) -> Estimate | None:
    """The share of ones: Wilson's interval, at the sample size that the clustering leaves."""
    rows = list(observations)
    return shares([cluster for cluster, _ in rows], [[v for _, v in rows]])[0] if rows else None


def shares(members: ArrayLike, series: Iterable[ArrayLike], tries: int = 1) -> list[Estimate]:
    """`share` for several series over the same questions, widened so that `tries` all hold."""
    _, index, sizes = np.unique(members, return_inverse=True, return_counts=True)
    count, estimates = len(index), []
    for values in series:
        mean, spread = _moments(index, values)
        if len(sizes) == 1:
            estimates.append(Estimate(mean, 0.0, 1.0, count, 1))
            continue
        # With no variation to measure, assume the worst: a cluster's questions all say the same.
        size = count**2 / float(sizes @ sizes)
        if 0 < mean < 1:
            size = min(mean * (1 - mean) * count**2 / spread, count) if spread else count
        pull = _quantile(len(sizes), tries) ** 2 / size
        centre = (mean + pull / 2) / (1 + pull)
        reach = math.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
        low, high = min(mean, max(0.0, centre - reach)), max(mean, min(1.0, centre + reach))
        estimates.append(Estimate(mean, low, high, count, len(sizes)))
    return estimates


def paired(differences: Iterable[Observation]) -> Estimate | None:
    """The mean of differences that are each -1, 0 or 1."""
    rows = list(differences)
    if not rows:
        return None
    _, index, sizes = np.unique([row[0] for row in rows], return_inverse=True, return_counts=True)
    mean, spread = _moments(index, [value for _, value in rows])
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


def _moments(index: NDArray[np.intp], values: ArrayLike) -> tuple[float, float]:
    """The mean, and the variance of the total across clusters."""
    numbers = np.asarray(values, float)
    mean = float(numbers.mean())
    totals = np.bincount(index, weights=numbers - mean)
    return mean, float(totals @ totals) * len(totals) / max(1, len(totals) - 1)


def _quantile(clusters: int, tries: int = 1) -> float:
    return float(stdtrit(clusters - 1, 1 - TAIL / tries))
