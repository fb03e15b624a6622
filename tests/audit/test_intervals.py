import numpy as np
import pytest

from builder._audit.intervals import intervals


def test_independent_items_get_the_clopper_pearson_interval():
    credit = np.array([[1.0] * 500 + [0.0] * 500])
    low, high = intervals(credit, np.full(1000, 0.25), np.arange(1000), tried=1)
    assert (low[0], high[0]) == pytest.approx((0.4685, 0.5315), abs=2e-4)


@pytest.mark.parametrize("defects", [15, 200])
def test_the_intervals_of_many_guessers_all_hold_on_identical_twins(defects):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(defects), rng.integers(1, 6, defects))
    misses = 0
    for _ in range(300):
        credit = 1.0 * (rng.random((40, defects)) < 0.25)[:, groups]
        low, high = intervals(credit, np.full(len(groups), 0.25), groups, tried=40)
        misses += bool((low > 0.25).any() or (high < 0.25).any())
    assert misses / 300 < 0.08
