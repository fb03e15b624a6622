"""The hard tier, from a repository to its items, with a real pytest in the sandbox."""

import re
from functools import partial

import msgspec
import pytest
from msgspec.structs import replace

from builder import _limits
from builder._execution import Environments, Plan, bench, prove
from builder._history import open_repository
from builder._questions import build_items, failing_tests, slips_in
from builder._records import Proof
from builder._store import Store
from builder._workflows.mine import mine
from tests.support.repos import Repository
from tests.support.sandbox import borrowed_pytest, needs_sandbox

pytestmark = needs_sandbox

RULES = "".join(
    f"""
    def price_{kind}(self, count):
        if len(self.lines) > 4:
            return 0

        if count > {size}:
            return count * {size}

        return count + RATES.get("{kind}", 0)
"""
    for size, kind in enumerate("abcdefg", 2)
)
RATES = "".join(f'    "{kind}": {rate % 2},\n' for rate, kind in enumerate("abcdefg"))
FIXED = f'''\
from functools import cache

RATES = {{
{RATES}}}
UNUSED = {{"toy": 3}}


@cache
def packing(count):
    return count + 1


class Order:
    """What a customer has asked for."""

    def __init__(self, lines):
        self.lines = lines

    def price(self, kind, count):
        return getattr(self, "price_" + kind, packing)(count)
{RULES}
    def last(self):
        index = len(self.lines) - 1  # The answer is given away here.
        return self.lines[index] + packing(1)


def never_called():
    return "filler"
'''
FAULTY = FIXED.replace("len(self.lines) - 1", "len(self.lines) - 2")
CHECKS = "".join(
    f'    order = Order([])\n    assert order.price("{kind}", {count}) == {price}\n'
    for rate, kind in enumerate("abcdefg")
    for count, price in [(rate + 2, rate + 2 + rate % 2), (20, 20 * (rate + 2)), (1, rate % 2 + 1)]
)
TESTS = f"from orders import Order\n\n\ndef test_prices():\n{CHECKS}"
TESTS += '\n\ndef test_data():\n    assert open("rows.txt").read() == "1"\n'
REGRESSION = "\n\ndef test_last_is_off_by_one():\n    assert Order([1, 5]).last() == 7\n"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    repository = Repository(folder / "repo")
    repository.commit(
        "Add orders",
        {"orders.py": FAULTY, "conftest.py": "", "rows.txt": "1", "tests/test_orders.py": TESTS},
    )
    fix = {"orders.py": FIXED, "tests/test_orders.py": TESTS + REGRESSION}
    repository.commit("Fix the wrong last line of an order", fix)
    mine([repository.path], folder / "store", jobs=1)
    store = Store(folder / "store")
    [defect] = store.defects()

    def proved(earlier=None, *, lines=70, seed=0):
        with pytest.MonkeyPatch.context() as patch, open_repository(repository.path) as history:
            patch.setitem(bench.AUTOMATIC, "python", borrowed_pytest)
            patch.setattr(_limits, "HARD_PROMPT_LINES", lines)
            return prove(
                defect,
                earlier,
                history=lambda: history,
                recipe=None,
                environments=Environments(folder / "environments"),
                wanted=lambda _: (),
                plan=Plan(seed, partial(failing_tests, defect), slips_in),
            )

    return defect, store.context(defect.id), proved


@pytest.fixture(scope="module")
def proof(project):
    return project[2]()


@pytest.fixture(scope="module")
def twins(project, proof):
    defect, context, _ = project
    found = [item for item in build_items(defect, context, proof, 0) if item.tier == "hard"]
    assert len(found) >= 4
    return found


def failures_in(question):
    """Runs nothing but what a reader is shown."""
    tests, code = re.findall(r"^```python\n(.*?)\n```$", question, re.DOTALL | re.MULTILINE)
    scope, count = {}, 0
    exec(code + tests.removeprefix("from orders import Order"), scope)
    for name in re.findall(r"`(test_\d+)`", question):
        try:
            scope[name]()
        except Exception:
            count += 1
    return count


def test_the_prompt_alone_gives_the_answer(twins):
    for item in twins:
        assert item.choices[item.answer] == f"{failures_in(item.question)} fail"


def test_each_outcome_is_the_answer_in_one_twin(twins):
    assert len({item.choices for item in twins}) == 1
    assert sorted(item.answer for item in twins) == list(range(len(twins[0].choices)))
    assert all("options_run" in item.evidence for item in twins)


def test_the_class_whose_tests_run_is_named(project, proof, twins):
    cases = tuple(case.replace("::", "::Heir::") for case in proof.experiment.cases)
    inherited = replace(proof, experiment=replace(proof.experiment, cases=cases))
    assert "` of the class `Heir`.\n" in build_items(*project[:2], inherited, 0)[-1].question
    assert "of the class" not in twins[0].question


def test_the_order_of_the_tests_is_stated_and_is_that_of_their_file(twins):
    sentence = re.search(r"In one process and in this order, pytest runs .*", twins[0].question)[0]
    assert re.findall(r"test_\d+", sentence) == re.findall(r"def (test_\d+)", twins[0].question)


def test_no_twin_is_the_published_code(twins):
    published = (FIXED + FAULTY).split("\n")
    altered = [set(item.question.split("\n")).difference(published) for item in twins]
    assert [line for line in set.intersection(*altered) if line.startswith(" " * 8)]


def test_comments_test_names_and_unused_tables_are_not_shown(twins):
    for item in twins:
        assert not re.search(r"given away|customer|off_by_one|UNUSED|\bpass\b", item.question)


def test_a_test_that_reads_a_data_file_is_left_out(twins):
    assert not any("rows.txt" in item.question for item in twins)


def test_code_that_fills_a_cache_is_left_as_it_is(twins):
    for item in twins:
        assert "def packing(count):\n    return count + 1\n" in item.question


def test_an_entry_that_a_test_gets_round_is_missing_in_every_twin(twins):
    shown = {kind for item in twins for kind in re.findall(r'"(\w)": 0,', item.question)}
    assert shown < set("aceg")


def test_an_experiment_is_made_once(project, proof, monkeypatch):
    monkeypatch.setattr(bench.Bench, "run", lambda *_: pytest.fail("It ran again."))
    assert project[2](proof) == proof


def test_a_small_project_gets_no_experiment_and_keeps_its_proof(project, proof):
    earlier = replace(proof, experiment=None, experiment_setup="")
    assert project[2](earlier, lines=2000) == replace(proof, experiment=None)


def test_an_experiment_that_breaks_down_does_not_cost_the_proof(project, proof, monkeypatch):
    monkeypatch.setattr(bench.Laboratory, "survey", lambda _: 1 / 0)
    assert project[2]() == replace(proof, experiment=None)


def test_a_proof_from_before_experiments_is_due_one(project, proof):
    stored = msgspec.to_builtins(proof)
    del stored["experiment"], stored["experiment_setup"]
    plan = Plan(0, partial(failing_tests, project[0]), slips_in)
    assert plan.is_due(msgspec.convert(stored, Proof))
    assert not plan.is_due(proof)
