"""Questions rebuilt from runs. The sample is plain Python, so the test runs it directly."""

from collections import defaultdict

import pytest
from msgspec.structs import replace

from builder._defects.context import gather
from builder._questions import build_items, untried_versions
from builder._records import NONE_OF_THESE, CaseResult, Proof, Trial
from tests.support.commits import MemoryHistory

CODE = """\
def window(page, last_page, width):
    first = max(1, page - width // 2)
    last = min(last_page, first + width - 1)
    if last - first + 1 < width:
        first = last - width
    return first, last
"""
FIXED = CODE.replace("= last - width", "= max(1, last - width + 1)")
CALLS = {"test_end": ((10, 10, 3), (8, 10)), "test_short": ((1, 2, 5), (1, 2))}
TESTS = "".join(f"def {n}():\n    assert window{a} == {b}\n\n" for n, (a, b) in CALLS.items())


def run(version):
    scope = {}
    exec(version[0], scope)
    results = []
    for name, (arguments, expected) in CALLS.items():
        actual = scope["window"](*arguments)
        failure = "" if actual == expected else f"AssertionError: assert {actual} == {expected}"
        results.append(
            CaseResult(test=f"tests/test_a.py::{name}", passed=not failure, failure=failure)
        )
    status = "passes" if all(result.passed for result in results) else "fails"
    return Trial(version=version, status=status, results=tuple(results))


@pytest.fixture(scope="module")
def sample():
    history = MemoryHistory({"a.py": CODE}, {"a.py": FIXED, "tests/test_a.py": TESTS})
    defect = history.isolate().defect
    defect = replace(defect, evidence=(*defect.evidence, "fail_to_pass"))
    return defect, gather(defect, history)


def proved(defect, context, seed):
    proof = Proof(defect_id=defect.id, status="proved", fail_to_pass=run((CODE,)).results)
    while versions := untried_versions(defect, context, proof, seed):
        proof = replace(proof, trials=(*proof.trials, *map(run, versions)))
    return proof


@pytest.fixture(scope="module")
def groups(sample):
    found = defaultdict(list)
    for seed in range(3):
        for item in build_items(*sample, proved(*sample, seed), seed):
            found[item.task, seed].append(item)
    return found


def of(groups, task):
    found = [items for key, items in groups.items() if key[0] == task]
    assert found
    return found


def test_every_wrong_patch_was_seen_to_fail(groups):
    for (item,) in of(groups, "repair"):
        assert "options_run" in item.evidence
        assert "It fails with:\n\n```\nAssertionError: assert (7, 10) == (8, 10)" in item.question
        for choice, rationale in zip(item.choices, item.rationales, strict=True):
            is_right = rationale.startswith("Right")
            assert choice == NONE_OF_THESE or ("passed 2 of 2" in rationale) == is_right


def test_each_outcome_is_the_answer_in_one_twin(groups):
    for twins in of(groups, "predict"):
        assert len({item.choices for item in twins}) == 1
        assert sorted(item.answer for item in twins) == list(range(len(twins[0].choices)))


def test_no_hard_item_comes_without_an_experiment(groups):
    assert {item.tier for items in groups.values() for item in items} == {"standard"}


def test_no_near_miss_is_offered_before_it_has_run(sample, groups):
    # All but one of this fix's variations are near misses, so `repair` cannot do without them.
    assert ("repair", 0) in groups
    unrun = replace(proved(*sample, 0), trials=())
    assert "repair" not in {item.task for item in build_items(*sample, unrun, 0)}


def test_no_item_comes_from_a_fix_that_fails_its_tests(sample):
    proof = proved(*sample, 0)
    broken = [replace(trial, status="fails") for trial in proof.trials]
    assert build_items(*sample, replace(proof, trials=tuple(broken)), 0) == ()


def test_a_test_that_told_nothing_is_no_symptom(sample):
    assert build_items(*sample, Proof(defect_id=sample[0].id, status="unproved"), 0) == ()


def test_predict_never_shows_a_version_with_its_comments(sample):
    commented = run((CODE.replace("first, last", "last, first  # The fix swaps these."),))
    proof = proved(*sample, 0)
    proof = replace(proof, trials=(commented, *proof.trials))
    for seed in range(6):
        assert not any("swaps these" in each.prompt for each in build_items(*sample, proof, seed))


def test_predict_never_offers_failures_that_are_part_of_another_option(sample):
    def with_second_failure(trial):
        results = [
            result if result.passed else replace(result, failure=f"{result.failure}\n\nValueError")
            for result in trial.results
        ]
        return replace(trial, results=tuple(results))

    proof = proved(*sample, 0)
    # Many versions end alike, so each outcome now occurs both with and without another failure.
    trials = [with_second_failure(t) if n % 2 else t for n, t in enumerate(proof.trials)]
    offered = {
        item.choices
        for seed in range(8)
        for item in build_items(*sample, replace(proof, trials=tuple(trials)), seed)
        if item.task == "predict"
    }
    assert any("ValueError" in choice for choices in offered for choice in choices)
    for choices in offered:
        assert len({choice.replace("\n\nValueError", "") for choice in choices}) == len(choices)


def predicted_failures(defect, context, trials):
    """With so few versions, every outcome that may be offered is."""
    faulty, fixed = run((CODE.rstrip(),)), run((FIXED.rstrip(),))
    proof = replace(proved(defect, context, 0), trials=(faulty, fixed, *trials))
    items = build_items(defect, context, proof, 0)
    return "\n".join(choice for item in items if item.task == "predict" for choice in item.choices)


def failing_with(failure, code):
    trial = run((FIXED.rstrip(),))
    results = tuple(replace(result, passed=False, failure=failure) for result in trial.results)
    return Trial(version=(code.rstrip(),), status="fails", results=results)


def test_predict_never_offers_a_failure_that_quotes_the_changed_word(sample):
    trials = [
        failing_with("TypeError: divmod expected 2 arguments", FIXED.replace("min(", "divmod(")),
        failing_with("ZeroDivisionError: division by zero", FIXED.replace("// 2", "// 0")),
    ]
    offered = predicted_failures(*sample, trials)
    assert "ZeroDivisionError" in offered
    assert "divmod" not in offered


def test_predict_never_offers_a_failure_of_a_check_that_is_not_shown(sample):
    check = """\n    assert show(window(1, 2, 5)) == "1 to '2'"\n"""
    tests = [replace(each, text=each.text + check, is_whole=False) for each in sample[0].tests]
    trials = [
        failing_with("""AssertionError: '1 to 1' != "1 to '2'\"""", FIXED.replace("// 2", "// 1")),
        failing_with("""AssertionError: '3 to 3' != "3 to '4'\"""", FIXED.replace("// 2", "// 3")),
    ]
    defect = replace(sample[0], tests=tuple(tests))
    offered = predicted_failures(defect, sample[1], trials)
    assert "1 to 1" in offered
    assert "3 to 3" not in offered
