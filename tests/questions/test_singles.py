"""What may be offered as wrong when nothing has been run."""

import re

import pytest

from builder._questions import build_items
from builder._questions.causes import cause_of
from builder._questions.marks import are_apart, fault_between
from builder._questions.tasks.repair import unrun_options
from tests.support.questions import case_of, mined, parsed

CODE = """
def shipping(order, weight, limit):
    if order.is_free:
        limit = limit * 2
        return flat_rate(order, limit)
    stamps = order.count + 1
    label = describe(order.name)
    extra = weight - limit
    cost = extra * 3
    total = cost + 5
    return total, stamps, label
"""
TEST = {"tests/test_it.py": "def test_light():\n    assert shipping(ONE, 1, 2)[0] == 5\n"}


def offered_lines(old, new):
    """The keys and the wrong lines of `locate`, over several seeds."""
    facts = mined(CODE, old, new, added=TEST)
    keys, wrong = set(), set()
    for seed in range(12):
        for item in build_items(*facts, None, seed):
            for number, choice in enumerate(item.choices if item.task == "locate" else ()):
                (keys if number == item.answer else wrong).add(int(re.findall(r"\d+", choice)[0]))
    return keys, wrong


def test_locate_offers_no_line_where_the_value_could_be_mended_as_well():
    keys, wrong = offered_lines("extra * 3", "max(extra, 0) * 3")
    assert keys == {8}
    assert wrong >= {5, 6}
    assert wrong.isdisjoint({7, 9, 10})


def test_locate_offers_no_line_beside_which_a_missing_check_would_work():
    check = "    if extra < 0:\n        return 5, stamps, label\n    cost ="
    keys, wrong = offered_lines("    cost =", check)
    assert keys <= {8}
    assert wrong.isdisjoint({7, 9, 10})


def test_locate_is_not_asked_of_a_fix_in_two_statements():
    old = "limit\n    cost = extra * 3"
    assert offered_lines(old, "limit + 1\n    cost = extra * 4") == (set(), set())


def test_no_line_is_the_only_one_to_share_a_word_with_the_test():
    test = {"tests/test_it.py": "def test_it():\n    assert shipping(ONE, 1, 2).stamps == 5\n"}
    facts = mined(CODE, "count + 1", "count + 2", added=test)
    items = [i for seed in range(12) for i in build_items(*facts, None, seed) if i.task == "locate"]
    assert all(sum("stamps" in each for each in item.choices) != 1 for item in items)
    assert offered_lines("count + 1", "count + 2")[0] == {5}


def wrong_patches(code, old, new):
    case = case_of(code, old, new, added=TEST)
    return [text for options in unrun_options(case) for text in list(options)[1:]]


BRANCHES = """
def shipping(order, weight, limit):
    if order.is_free:
        if order.is_gift:
            return order.size
        return order.length
    if weight > limit:
        return order.length * 2
    return 5
"""


def test_repair_offers_a_new_test_only_so_that_the_failing_case_ends_as_before():
    wrong = wrong_patches(BRANCHES, "weight > limit", "weight > limit and order.count < 9")
    conditions = {line.strip() for text in wrong for line in text.split("\n") if "9" in line}
    assert {each for each in conditions if "weight" in each} == {
        "if weight > limit or order.count < 9:",
        "if weight > limit and order.count >= 9:",
    }
    assert any("order.is_" in each for each in conditions)


def test_repair_never_widens_another_check_that_the_failing_case_passes():
    wrong = wrong_patches(BRANCHES, "weight > limit", "weight > limit or order.count < 9")
    assert any("order.is_gift or" in text for text in wrong)
    assert not any("order.is_free or" in text for text in wrong)


def test_repair_never_offers_a_member_that_may_mean_the_same():
    wrong = wrong_patches(BRANCHES, "order.length * 2", "order.byte_length * 2")
    assert all("return order.length * 2" in text for text in wrong)


@pytest.mark.parametrize(
    ("faulty", "fixed", "words"),
    [
        ("if a:\n        g()", "if a and b:\n        g()", "holds in a case where it must not"),
        ("if not (a):\n        g()", "if not (a and b):\n        g()", "fails in a case where"),
        ("return g(a)", "return g(a, b)", "lacks an argument"),
        ("return sum(x for x in a)", "return sum(x for x in a if x)", "not the one that is needed"),
        ("return a - 1", "return a", "too small"),
        ("return g(a)", "return g(int(a))", "must be adjusted first"),
        ("g(a)\n    return b", "if a:\n        g(a)\n    return b", "under a further condition"),
        ("return b", "if a:\n        return 0\n    return b", "special case is missing"),
    ],
)
def test_a_cause_says_what_the_fix_did(faulty, fixed, words):
    functions = (parsed(f"def f(a, b):\n    {body}") for body in (faulty, fixed))
    assert words in cause_of(*functions).sentence


GUARDS = """\
def ratio(a, b):
    if a is None:
        return 0
    note(a)
    if b == 0:
        return 1
    share = a / b
    scaled = share * 100
    keep(scaled)
    return scaled - 1"""


@pytest.mark.parametrize(
    ("one", "other", "is_apart"),
    [
        (("    if b == 0:\n        return 1\n", ""), ("a is None", "not a"), False),
        (("    if b == 0:\n        return 1\n", ""), ("scaled - 1", "scaled"), True),
        (("a / b", "b / a"), ("* 100", "* 10"), False),
        (("* 100", "* 10"), ("scaled - 1", "scaled"), True),
    ],
)
def test_two_faults_are_apart_if_neither_could_be_mended_at_the_other(one, other, is_apart):
    faults = (fault_between(parsed(GUARDS), parsed(GUARDS.replace(*e))) for e in (one, other))
    assert are_apart(*faults) == is_apart
