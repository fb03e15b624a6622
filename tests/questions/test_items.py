"""Invariants of finished items, on the demo's defects. Python options are really run."""

import re
from collections import Counter, defaultdict

import pytest

from builder import _demo
from builder._defects.context import gather
from builder._questions import build_items
from builder._questions.case import open_case
from builder._questions.view import View
from builder._records import LETTERS, NONE_OF_THESE, is_whole_set, item_id, render_prompt
from tests.support.commits import MemoryHistory
from tests.support.questions import mined

SEEDS = range(12)


@pytest.fixture(scope="module")
def defects():
    found, files = [], {}
    for message, _, changed in _demo.commits():
        history = MemoryHistory(files, changed, message)
        if files and (defect := history.isolate().defect):
            found.append((defect, gather(defect, history)))
        files = files | changed
    return found


@pytest.fixture(scope="module")
def items(defects):
    return [(seed, i) for seed in SEEDS for each in defects for i in build_items(*each, None, seed)]


def test_every_item_is_well_formed(items):
    assert {item.task for _, item in items} == {"locate", "repair", "detect"}
    for _, item in items:
        assert len(set(item.choices)) == len(item.choices) == len(item.rationales)
        assert item.prompt == render_prompt(item.question, item.choices)
        assert (item.id, item.target) == (item_id(item.prompt), LETTERS[item.answer])
        verdicts = [rationale.startswith("Right") for rationale in item.rationales]
        assert verdicts == [number == item.answer for number in range(len(verdicts))]
        assert all(choice == choice.strip() for choice in item.choices)
        assert "```" in item.question[slice(*item.code_span)]


def test_items_depend_on_the_seed_and_nothing_else(defects):
    first = [build_items(*each, None, 1) for each in defects]
    assert [build_items(*each, None, 1) for each in reversed(defects)] == first[::-1]
    assert [build_items(*each, None, 2) for each in defects] != first


def test_every_set_is_whole_and_a_copy_names_its_original(items):
    sets = defaultdict(list)
    for seed, item in items:
        if item.twin_set:
            sets[seed, item.twin_set].append(item)
    assert sets
    by_id = {item.id: item for _, item in items}
    for twins in sets.values():
        assert is_whole_set(twins)
        assert not is_whole_set(twins[1:])
        assert not is_whole_set([twins[0], *twins[:-1]])
        for item in twins:
            assert (item.variant == "disguised") == (item.original != item.id)
            assert by_id[item.original].variant != "disguised"


def test_every_position_is_the_answer_about_equally_often(defects):
    asked = [
        each for each in defects if any(len(i.choices) == 4 for i in build_items(*each, None, 0))
    ]
    items = (item for seed in range(150) for item in build_items(*asked[0], None, seed))
    counts = Counter(item.answer for item in items if len(item.choices) == 4)
    assert max(counts.values()) < 0.36 * counts.total()


def test_none_of_these_is_not_offered_without_runs(items):
    assert not any(NONE_OF_THESE in item.choices for _, item in items)


def test_a_disguise_keeps_behaviour(defects):
    changed = 0
    for defect, context in defects:
        case = open_case(defect, context, None, 0)
        disguised = View(case, is_disguised=True).code(case.fixed[0])
        changed += disguised != case.fixed[0]
        assert disguised.count("\n") == case.fixed[0].count("\n")
        if defect.tests and defect.symbol in defect.tests[0].text:
            scope = {}
            exec(f"{disguised}\n{defect.tests[0].text}\n{defect.tests[0].name}()", scope)
    assert changed == len(defects)


CODE = """
def price(weight, limit, rate):
    # TODO: wrong for light parcels
    extra = weight - limit
    cost = extra * rate
    total = cost + 5
    return total
"""
TEST = '''
def test_issue_4711():
    """Use max(), as @someone said in #4711."""
    assert price(1, 2, 3) == 5  # Clamped to zero.
'''


def test_comments_and_issue_numbers_stay_out_of_prompts():
    new = "max(weight - limit, 0)  # Never negative."
    defect, context = mined(CODE, "weight - limit", new, added={"tests/test_price.py": TEST})
    prompts = [
        item.prompt for seed in range(4) for item in build_items(defect, context, None, seed)
    ]
    assert prompts
    for prompt in prompts:
        assert "def test_issue():\n    assert price(1, 2, 3) == 5\n" in prompt
        assert not re.search("4711|someone|TODO|Clamped|Never", prompt)


def test_without_a_symptom_there_is_no_item():
    assert build_items(*mined(CODE, "cost + 5", "cost + 6", message="Fix #1"), None, 0) == ()


def test_backticks_in_code_cannot_end_its_block():
    defect, context = mined(
        CODE.replace("5", "len('```')"), "* rate", "* rate * 9", added={"tests/test_price.py": TEST}
    )
    items = build_items(defect, context, None, 0)
    assert items
    assert all("````python\n" in item.question for item in items)
