"""The hard tier, from a repository to its items, with a real pytest in the sandbox."""

import re
from functools import partial

import msgspec
import pytest
from msgspec.structs import replace

from builder import _limits
from builder._history import open_repository
from builder._pipeline.mining import mine
from builder._questions import build_items, failing_tests, slips_in
from builder._records import Proof
from builder._store import Store
from builder._verify import Environments, Plan, bench, prove
from tests.support.repos import Repository
from tests.support.sandbox import borrowed_pytest, needs_sandbox

pytestmark = needs_sandbox

FIXED = '''\
from functools import cache

RATES = {"book": 1, "tool": 2}
UNUSED = {"toy": 3}


def doubled(number):
    return number + number + 0


FREE_FROM = doubled(50)


@cache
def packing(count):
    return count + 1


class Order:
    """What a customer has asked for."""

    def __init__(self, lines):
        self.lines = lines

    def subtotal(self):
        total = 0
        for kind, price, count in self.lines:
            if count > 0 and price >= 0:
                total += price * count + RATES[kind]
        return total

    def pieces(self):
        found = 0
        for _, _, count in self.lines:
            if count >= 1:
                found += count
        return found

    def shipping(self):
        if self.subtotal() >= FREE_FROM or not self.lines:
            return 0
        return packing(self.pieces()) + 2

    def check(self):
        if len(self.lines) > 2 and not self.lines[0]:
            raise ValueError("The first line is empty")

    def last_kind(self):
        index = len(self.lines) - 1  # The answer is given away here.
        return self.lines[index][0]

    def summary(self):
        self.check()
        return self.subtotal(), self.shipping(), self.last_kind()


def never_called():
    return "filler"
'''
FAULTY = FIXED.replace("len(self.lines) - 1", "len(self.lines) - 2")
TEST = """\
from orders import Order


def test_summary():
    summary = Order([("book", 10, 2), ("tool", 7, 1)]).summary()
    assert summary == (30, 6, "tool"), f"got {summary}"
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    repository = Repository(folder / "repo")
    repository.commit("Add orders", {"orders.py": FAULTY, "conftest.py": ""})
    fix = {"orders.py": FIXED, "tests/test_orders.py": TEST}
    repository.commit("Fix the wrong kind in an order's summary", fix)
    mine([repository.path], folder / "store", jobs=1)
    store = Store(folder / "store")
    [defect] = store.defects()

    def proved(earlier=None, *, lines=39, seed=0):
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


def outcome_of(question):
    """Runs nothing but what a reader is shown."""
    test, *files = re.findall(r"^```python\n(.*?)\n```$", question, re.DOTALL | re.MULTILINE)
    scope = {}
    try:
        exec("\n".join([files[0], test, "test_summary()"]), scope)
    except AssertionError as error:
        return f"AssertionError: {error}\n"
    return "It passes."


def test_the_prompt_alone_gives_the_answer(twins):
    for item in twins:
        outcome = outcome_of(item.question)
        assert [n for n, choice in enumerate(item.choices) if outcome in choice] == [item.answer]


def test_each_outcome_is_the_answer_in_one_twin(twins):
    assert len({item.choices for item in twins}) == 1
    assert sorted(item.answer for item in twins) == list(range(len(twins[0].choices)))
    assert all("options_run" in item.evidence for item in twins)


def test_no_twin_is_the_published_code(twins):
    published = (FIXED + FAULTY).split("\n")
    altered = [set(item.question.split("\n")).difference(published) for item in twins]
    assert [line for line in set.intersection(*altered) if line.startswith(" " * 8)]


def test_comments_failures_and_unused_tables_are_not_shown(twins):
    for item in twins:
        assert not re.search("given away|customer|AssertionError|UNUSED", item.question)


def test_code_that_runs_on_import_or_fills_a_cache_is_left_as_it_is(twins):
    for item in twins:
        assert "def packing(count):\n    return count + 1\n" in item.question


def test_an_experiment_is_made_once(project, proof, monkeypatch):
    monkeypatch.setattr(bench.Bench, "run", lambda *_: pytest.fail("It ran again."))
    assert project[2](proof) == proof


def test_a_small_project_gets_no_experiment_and_keeps_its_proof(project, proof):
    earlier = replace(proof, experiment=None, experiment_setup="")
    assert project[2](earlier, lines=2000) == replace(proof, experiment=None)


def test_a_proof_from_before_experiments_is_due_one(project, proof):
    stored = msgspec.to_builtins(proof)
    del stored["experiment"], stored["experiment_setup"]
    plan = Plan(0, partial(failing_tests, project[0]), slips_in)
    assert plan.is_due(msgspec.convert(stored, Proof))
    assert not plan.is_due(proof)
