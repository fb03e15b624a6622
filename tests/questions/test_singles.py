"""What may be offered as wrong when nothing has been run."""

import re
from itertools import product
from types import SimpleNamespace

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


@pytest.mark.parametrize(
    ("old", "new", "tested"),
    [
        ("count + 1", "count + 2", "shipping(ONE, 1, 2).stamps == 5"),
        ("describe(order.name)", r'describe(order.name, "")', r'shipping("a\\b", 1, 2)'),
    ],
)
def test_the_key_is_never_the_only_line_with_a_word_or_a_sign_of_the_test(old, new, tested):
    code = CODE.replace("order.name)", r'order.name, "\\")')
    old = old.replace("order.name)", r'order.name, "\\")')

    def asked(assertion):
        test = {"tests/test_it.py": f"def test_it():\n    assert {assertion}\n"}
        facts = mined(code, old, new, added=test)
        return [
            i for seed in range(12) for i in build_items(*facts, None, seed) if i.task == "locate"
        ]

    assert asked("shipping(ONE, 1, 2)")
    assert not asked(tested)


def wrong_patches(code, old, new):
    case = case_of(code, old, new, added=TEST)
    return [text for options in unrun_options(case) for [text] in list(options)[1:]]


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
        "if weight > limit or order.count >= 9:",
        "if weight > limit and order.count >= 9:",
    }
    assert any("order.is_" in each for each in conditions)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("weight > limit", "weight > limit and order.count < 9"),
        ("weight > limit", "order.count == 3 or weight > limit"),
        ("weight > limit", "weight > limit or order.count < 9 and not order.is_gift"),
        (
            "    return 5",
            "    if order.count > 3 and not order.is_gift:\n        return 6\n    return 5",
        ),
        ("    return 5", "    if order.count > 3:\n        return False\n    return 5"),
        (
            "    return 5",
            "    if weight < 2:\n        if order.is_gift:\n            return 6\n    return 5",
        ),
        ("return 5", "return 5 if order.is_gift or order.count != 3 else 6"),
    ],
)
def test_a_wrong_patch_fails_wherever_the_bug_does(old, new):
    def loaded(text):
        exec(text, scope := {})
        return scope["shipping"]

    inputs = [
        (SimpleNamespace(is_free=False, is_gift=gift, count=count, length=7), weight, 2)
        for gift, count, weight in product((False, True), (2, 3, 4, 9, 10), (1, 2, 3))
    ]
    bug, fix = loaded(BRANCHES), loaded(BRANCHES.replace(old, new))
    failing = [each for each in inputs if bug(*each) != fix(*each)]
    patches = wrong_patches(BRANCHES, old, new)
    assert failing
    assert len(patches) >= 3
    assert all(loaded(patch)(*each) != fix(*each) for patch in patches for each in failing)


def test_repair_never_widens_another_check_that_the_failing_case_passes():
    wrong = wrong_patches(BRANCHES, "weight > limit", "weight > limit or order.count < 9")
    assert any("order.is_gift or" in text for text in wrong)
    assert not any("order.is_free or" in text for text in wrong)


def test_a_wrong_patch_has_no_double_negation():
    wrong = wrong_patches(BRANCHES, "weight > limit", "weight > limit and not (order.bits & 4)")
    assert any("limit and (order.bits & 4)" in text for text in wrong)
    assert not any("not (not" in text for text in wrong)


def test_repair_never_offers_a_member_that_may_mean_the_same():
    wrong = wrong_patches(BRANCHES, "order.length * 2", "order.byte_length * 2")
    assert all("return order.length * 2" in text for text in wrong)


def test_repair_is_not_asked_if_only_the_real_patch_repeats_other_code():
    guard = "    if order.is_gift and weight > limit:\n        order.wrap()\n"
    old = "if weight > limit:\n        return"
    new = old.replace("if", "if order.is_gift and")
    code = f"def shipping(order, weight, limit):\n%s    {old} 9\n    return 5\n"
    for before, is_asked in (("", True), (guard, False)):
        items = build_items(*mined(code % before, old, new, added=TEST), None, 0)
        assert any(item.task == "repair" for item in items) == is_asked


@pytest.mark.parametrize("message", ["Fix a wrong cost on Windows", "Fix a leak in the cost"])
def test_no_single_is_asked_of_a_fault_that_a_test_may_pass_over(message):
    facts = mined(CODE, "extra * 3", "max(extra, 0) * 3", added=TEST, message=message)
    assert not any(build_items(*facts, None, seed) for seed in range(12))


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


def test_a_missing_check_is_marked_after_the_like_check_before_it():
    check = "        if {}:\n            break\n"
    faulty = "def f(a):\n    for x in a:\n" + check.format("x < 0") + "        g(x)"
    fixed = faulty.replace("        g(x)", check.format("x > 9") + "        g(x)")
    fault = fault_between(parsed(fixed), parsed(faulty))
    assert (fault.is_omission, fault.faulty.lines[fault.own_line].strip()) == (True, "g(x)")
