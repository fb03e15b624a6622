"""What the wrong options are made of, before any is chosen."""

import random

from builder._questions.rivals.grid import Grid
from builder._questions.rivals.removals import removals
from builder._questions.rivals.swaps import swaps_for
from builder._questions.tasks import diagnose, invert, locate, repair, trace
from builder._questions.view import View
from tests.support.questions import case_of, parsed

SHIPPING = """
def shipping(order, weight, limit):
    cost = 5
    if order.is_gift:
        cost += 2
    if weight > limit and order.is_abroad:
        cost += weight - limit
    if order.coupon:
        return 0
    parcels = weight // limit
    return cost * parcels
"""
GUARD = "    if not limit:\n        return cost\n    parcels ="


def options(case, task):
    """Every option of every design, the right one first."""
    designs = task.draft(case).designs
    return list(dict.fromkeys(o.show(View(case)) for design in designs for o in design.options))


def test_a_grid_covers_every_combination_so_that_the_fix_is_no_centre():
    case = case_of(SHIPPING, "weight // limit", "(weight + 1) // limit")
    for design in Grid(case).designs([(2, 2)], random.Random(0), near_misses=True):
        assert len({option.version for option in design.options}) == 4
        assert case.behaviour_of(design.options[0].version) == case.behaviour_of(case.fixed)
        assert design.options[3].rationale.count("It is the real fix") == 2


def test_repair_offers_the_right_edit_in_the_wrong_place():
    shown = options(case_of(SHIPPING, "    parcels =", GUARD), repair)
    assert (
        shown[0] == "after line 8:\n          return 0\n+     if not limit:\n+         return cost"
    )
    assert (
        "after line 7:\n      if order.coupon:\n+         if not limit:\n+             return cost"
        in shown
    )


def test_a_swap_uses_only_members_that_are_known_on_that_receiver():
    case = case_of(SHIPPING, "cost = 5", "cost = 6")
    function = case.main.faulty
    (name,) = [node for node in function.leaves if node.text == "is_gift"]
    assert {swap.text for swap in swaps_for(case, function, name)} == {"coupon", "is_abroad"}


def test_a_removal_leaves_no_name_without_a_value_and_no_empty_block():
    found = removals(parsed(SHIPPING))
    assert [each.node.line for each in found if each.kind in ("step", "check")] == [2, 4, 6]
    assert all(parsed(each.text) for each in found)


def test_invert_undoes_the_fix_among_like_removals():
    shown = options(case_of(SHIPPING, "    parcels =", GUARD), invert)
    assert shown[0] == "line 9:\n-     if not limit:\n-         return cost"
    assert "line 3:\n-     if order.is_gift:\n-         cost += 2" in shown


def test_locate_offers_each_line_with_its_text_and_only_one_that_changed():
    case = case_of(SHIPPING, "cost += 2", "cost += 3")
    right, *wrong = options(case, locate)
    assert right == "line 4: cost += 2"
    assert len(wrong) == 8


def test_locate_does_not_offer_a_gap_where_the_guard_would_work_as_well():
    code = SHIPPING.replace("    parcels", "    order.touch()\n    parcels")
    right, *wrong = options(case_of(code, "    parcels =", GUARD), locate)
    assert right == "after line 9: order.touch()"
    assert "after line 8: return 0" not in wrong


def test_diagnose_says_in_which_direction_a_condition_is_wrong():
    narrowed = case_of(SHIPPING, "order.coupon:", "order.coupon and weight < 9:")
    code = SHIPPING.replace("order.coupon", "not (order.is_paid)")
    under_not = case_of(code, "(order.is_paid)", "(order.is_paid and weight < 9)")
    assert options(narrowed, diagnose)[0] == (
        "The condition `order.coupon` on line 7 holds in a case where it must not."
    )
    assert options(under_not, diagnose)[0].endswith("fails in a case where it must hold.")


def test_trace_offers_callers_and_callees_in_other_files():
    body = "    first = x\n    second = first\n    return second\n"
    code = SHIPPING.replace("cost = 5", "cost = base_cost(order)")
    others = {
        "shop/rates.py": f"def base_cost(x):\n{body}\ndef sales_tax(x):\n{body}",
        "shop/order.py": "from sample import shipping\n"
        f"def total(x):\n    shipping(sales_tax(x))\n{body}",
    }
    shown = options(case_of(code, "cost += 2", "cost += 3", others=others), trace)
    assert shown[0] == "`shipping` in sample.py"
    assert set(shown[1:]) == {
        "`base_cost` in rates.py",
        "`total` in order.py",
        "`sales_tax` in rates.py",
    }
