"""Intervals for many solvers at once, on items that are alike within a defect."""

import numpy as np
from scipy.special import betaincinv

from builder._audit.table import Array

_ERROR_RATE = 0.05
# A few defects cannot show how alike twins are, so count this many more with identical twins.
_DOUBT = 50


def intervals(credit: Array, chance: Array, groups: Array, tried: int) -> tuple[Array, Array]:
    """Bounds on the accuracy of each solver (a row of `credit`) that all hold 95% of the time.

    These are Clopper-Pearson bounds on the number of independent items that would vary as much as
    these do between defects (Korn and Graubard's method), with the error rate shared among the
    `tried` solvers (Bonferroni's).
    """
    members = np.unique(groups, return_inverse=True)[1]
    items, clusters = len(members), members.max() + 1
    accuracy = credit.mean(axis=1)
    excess = credit - chance
    residuals = excess - excess.mean(axis=1, keepdims=True)
    totals = np.array([np.bincount(members, weights=row) for row in residuals])
    binomial = np.maximum(accuracy * (1 - accuracy), 1e-9)
    # The design effect: how many items are worth one independent item.
    at_worst = (np.bincount(members) ** 2).sum() / items
    seen = np.where(binomial > 1e-9, (totals**2).sum(axis=1) / items / binomial, at_worst)
    effect = (clusters * seen + _DOUBT * at_worst) / (clusters + _DOUBT)
    size = np.clip(items / effect, 1, items)
    right, wrong = size * accuracy, size * (1 - accuracy)
    tail = _ERROR_RATE / 2 / tried
    low = np.where(right > 0, betaincinv(right, wrong + 1, tail), 0.0)
    high = np.where(wrong > 0, betaincinv(right + 1, wrong, 1 - tail), 1.0)
    return low, high
