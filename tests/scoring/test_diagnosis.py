import pytest
from msgspec.structs import replace

from builder._records import LETTERS
from builder._scoring import sum_up
from tests.support import models
from tests.support.models import make_exam, simulate, understands

ITEMS = make_exam()
LEAKY = make_exam(leaky=True)


def labels(results):
    return [finding.label for finding in results.diagnoses[results.models[0].model]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("model", "items", "diagnosis", "verdict"),
    [
        (models.oracle, ITEMS, ["competent"], "saturated"),
        (understands(0.6), ITEMS, ["competent"], "healthy"),
        (models.always_a, ITEMS, ["position-biased", "guesser"], "healthy"),
        (models.memoriser, ITEMS, ["memoriser"], "contaminated"),
        (models.verbatim_memoriser, ITEMS, ["memoriser"], "contaminated"),
        (models.shortcut_taker, LEAKY, ["shortcut-taker"], "contaminated"),
        (models.shortcut_taker, ITEMS, ["guesser"], "healthy"),
        (models.guesser, ITEMS, ["guesser"], "healthy"),
        (lambda *_, **__: "abstained", ITEMS, ["often picks nothing", "guesser"], "healthy"),
    ],
)
def test_simulated_models_get_their_diagnosis(model, items, diagnosis, verdict, seed):
    results = sum_up("1", items, [simulate(model, items, seed=seed)])
    assert labels(results) == diagnosis
    assert results.rotation.verdict == verdict


def test_a_short_run_neither_diagnoses_nor_retires():
    few = ITEMS[:6]
    assert labels(sum_up("1", ITEMS, [simulate(models.guesser, few)])) == ["inconclusive"]
    results = sum_up("1", ITEMS, [simulate(models.memoriser, ITEMS[: 6 * 29])])
    assert results.rotation.verdict == "unscored"
    assert sum_up("1", ITEMS, []).rotation.verdict == "unscored"


def test_a_memoriser_is_not_vouched_for_when_the_evidence_is_thin():
    items = [item for item in ITEMS if item.fixed_at < "2026-07"] + ITEMS[36:42]
    assert labels(sum_up("1", items, [simulate(models.memoriser, items)])) == ["inconclusive"]


def test_what_was_not_tested_is_said():
    results = sum_up("1", ITEMS, [simulate(models.memoriser, ITEMS, cutoff="")])
    assert "Not tested against a cut-off." in results.diagnoses["memoriser"][0].reason
    results = sum_up("1", ITEMS, [simulate(understands(0.5), ITEMS, cutoff="2026-12")])
    assert "Every fix predates the cut-off" in results.rotation.reasons[-1]


def test_many_honest_models_do_not_add_up_to_contamination():
    items = ITEMS[: 6 * 40]
    runs = [simulate(understands(0.5, f"model {n}"), items) for n in range(16)]
    assert sum_up("1", items, runs).rotation.verdict == "healthy"


def test_items_to_look_at():
    miskeyed, split = ITEMS[0], ITEMS[1]
    other = LETTERS[(miskeyed.answer + 1) % 4]
    wrong = [letter for letter in "ABCD" if letter != split.target]
    runs = [simulate(understands(0.85, name), ITEMS) for name in "xyz"]
    runs = [
        replace(run, picks=run.picks | {miskeyed.id: other, split.id: letter})
        for run, letter in zip(runs, wrong, strict=True)
    ]
    runs.append(simulate(models.always_a, ITEMS))
    rotation = sum_up("1", ITEMS, runs).rotation
    first = rotation.disputed[0]
    assert (first.id, first.picked, first.models) == (miskeyed.id, other, ("x", "y", "z"))
    assert split.id not in {dispute.id for dispute in rotation.disputed}
    passed = {i.id for i in ITEMS if all(run.picks[i.id] == i.target for run in runs)}
    assert set(rotation.passed_by_all) == passed != set()


def test_weak_models_that_agree_dispute_nothing():
    runs = [replace(simulate(models.always_a, ITEMS), model=name) for name in "xyz"]
    assert sum_up("1", ITEMS, runs).rotation.disputed == ()


def test_a_release_is_not_called_healthy_without_the_tests():
    items = [item for item in ITEMS if item.variant != "disguised"]
    run = simulate(understands(0.6), items, cutoff="")
    rotation = sum_up("1", items, [run]).rotation
    assert (rotation.verdict, rotation.untested) == ("untested", ("memory",))
    whole = replace(run, cutoff="2026-06", picks={i.id: run.picks[i.id] for i in items})
    rotation = sum_up("1", items, [whole]).rotation
    assert (rotation.verdict, rotation.untested) == ("untested", ("shortcuts",))
    assert "No model has been tested for shortcuts" in " ".join(rotation.reasons)
