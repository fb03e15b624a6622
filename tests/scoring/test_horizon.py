import pytest

from builder._scoring import sum_up
from builder._scoring.horizon import horizon
from tests.support.models import make_extent_exam, simulate, with_horizon

ITEMS = make_extent_exam(60)


def horizon_of(model, items=ITEMS, seed=0):
    return horizon(items, simulate(model, items, seed=seed).picks)


def test_known_horizons_lie_inside_their_intervals():
    found = [(h, horizon_of(with_horizon(h), seed=seed)) for h in (30, 100) for seed in range(20)]
    assert sum(each.low <= true <= each.high for true, each in found) >= 35
    assert all(each.high < 4 * each.low for _, each in found)
    assert list(found[0][1].rungs) == [8, 16, 32, 64, 128, 256]


@pytest.mark.parametrize(("true", "place"), [(50_000, "beyond"), (0.1, "below")])
def test_no_figure_is_given_outside_the_rungs(true, place):
    found = horizon_of(with_horizon(true))
    assert (found.place, found.value) == (place, None)
    assert place in found.sentence


def test_a_few_defects_give_no_horizon():
    assert horizon_of(with_horizon(20), ITEMS[:15]).place == "unknown"


@pytest.mark.parametrize(("true", "is_saturated"), [(50_000, True), (200, False)])
def test_only_the_top_rung_saturates_a_release_that_has_rungs(true, is_saturated):
    items = ITEMS + make_extent_exam(300, first=100, rungs=[8])
    results = sum_up("1", items, [simulate(with_horizon(true), items)])
    assert results.models[0].replied.raw.low > 0.9
    assert (results.rotation.verdict == "saturated") == is_saturated
