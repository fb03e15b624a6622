import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder._intervals import clusters, paired, share, shares
from scripts.measure_intervals import coverage


@pytest.mark.parametrize(("defects", "skill"), [(30, 0.6), (60, 0.25), (60, 0.9)])
def test_intervals_hold_the_truth_about_95_times_in_100(defects, skill):
    found = coverage(defects, skill, trials=600)
    assert found.pop("unclustered") < 0.85
    for rate in found.values():
        assert 0.92 < rate < 0.98


def test_independent_items_get_wilsons_interval():
    figure = share((str(n), n < 810) for n in range(2630))
    assert (figure.low, figure.high) == pytest.approx((0.2906, 0.3259), abs=2e-4)


def test_repeating_a_defects_items_adds_no_certainty():
    for right in (0, 7, 20):
        rows = [(str(n), n < right) for n in range(20)]
        once, often = share(rows), share(rows * 10)
        assert (often.low, often.high) == pytest.approx((once.low, once.high), abs=0.005)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from([-1, 0, 1])), min_size=1))
def test_an_interval_has_width_and_holds_its_figure(rows):
    accuracy, gap = share((defect, abs(value)) for defect, value in rows), paired(rows)
    assert 0 <= accuracy.low <= accuracy.value <= accuracy.high <= 1
    assert -1 <= gap.low <= gap.value <= gap.high <= 1
    assert accuracy.low < accuracy.high
    assert gap.low < gap.high


@pytest.mark.parametrize("defects", [15, 200])
def test_the_intervals_of_many_guessers_all_hold_on_identical_twins(defects):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(defects), rng.integers(1, 6, defects))
    misses = 0
    for _ in range(200):
        credit = 1.0 * (rng.random((40, defects)) < 0.25)[:, groups]
        misses += any(not each.low <= 0.25 <= each.high for each in shares(groups, credit, 40))
    assert misses / 200 < 0.08


def test_a_set_joins_its_defects_and_their_other_questions():
    links = [("a", "set"), ("b", "set"), ("b", ""), ("c", ""), ("", ""), ("c", "other")]
    assert clusters(links) == [0, 0, 0, 1, 2, 1]
    assert clusters([]) == []
