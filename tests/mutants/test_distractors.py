"""What the wrong options are made of, before any is chosen."""

import random

import pytest

from builder._mutants.gaps import gap_of, wrong_gaps
from builder._mutants.grid import Grid
from builder._mutants.removals import removals
from builder._mutants.swaps import swaps_for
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
    right, *wrong = options(case_of(SHIPPING, "    parcels =", GUARD), repair)
    assert right == "after line 8, indented like line 7:\n+ if not limit:\n+     return cost"
    assert "after line 7, indented like line 8:\n+ if not limit:\n+     return cost" in wrong


def test_a_swap_uses_only_like_members_that_are_known_on_that_receiver():
    code = SHIPPING.replace("is_abroad", "has_gift_note").replace("5", "limit.is_gift_box")
    case = case_of(code, "+= 2", "+= 3")
    (name,) = [node for node in case.main.faulty.leaves if node.text == "is_gift"]
    assert [swap.text for swap in swaps_for(case, case.main.faulty, name)] == ["has_gift_note"]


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
    assert len(wrong) == 7


def test_only_a_gap_where_the_guard_would_not_work_is_sure_to_be_wrong():
    place = case_of(SHIPPING, "    parcels =", GUARD).main
    (change,) = place.changes
    found = wrong_gaps(place, change, gap_of(place.faulty, change))
    # Only the path that has already returned is sure; none is earlier on the main path.
    assert [each.gap.line for each in found if not each.is_near_miss] == [7]
    assert [each.gap.line for each in found if len(each.gap.indent) == 4] == [9]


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


@pytest.mark.parametrize(
    "body",
    [
        "if cart.is_open:\n        cart.add(name)",
        "try:\n        cart.open()\n    finally:\n        cart.close()\n    cart.add(name)",
        "for each in cart:\n        if each:\n            continue\n        cart.add(name)",
        "cart.error = 0\n    cart.add(name)",
    ],
)
def test_a_gap_where_the_guard_may_work_as_well_is_never_sure_to_be_wrong(body):
    code = f"def insert(cart, name):\n    {body}\n"
    line = code.split("\n")[1 if body.startswith("if") else -2]
    indent = line[: -len(line.lstrip())]
    guard = f"{indent}if name in cart.names:\n{indent}    return\n{line}"
    place = case_of(code, line, guard).main
    (change,) = place.changes
    found = wrong_gaps(place, change, gap_of(place.faulty, change))
    assert found
    assert all(each.is_near_miss for each in found)


def test_diagnose_never_blames_a_nested_condition_where_the_fix_would_work_too():
    code = SHIPPING.replace("cost += 2", "if limit > 3:\n            cost += 2")
    shown = options(case_of(code, "order.is_gift:", "order.is_gift and weight < 9:"), diagnose)
    assert any("The condition `order.coupon`" in each for each in shown)
    assert not any("The condition `limit > 3`" in each for each in shown)


@pytest.mark.parametrize("giveaway", ["issubclass", 'is "gift"', "order.kind", 'with("gift")'])
def test_no_swap_is_wrong_at_a_glance(giveaway):
    condition = 'isinstance(order, Order) and order.kind() == "gift"'
    case = case_of(SHIPPING.replace("order.is_gift", condition), "+= 2", "+= 3")
    function = case.main.faulty
    swapped = [swap.text for node in function.nodes for swap in swaps_for(case, function, node)]
    assert "or" in swapped
    assert not [text for text in swapped if text.endswith(giveaway)]


def test_a_method_is_not_taken_for_the_built_in_of_its_name():
    case = case_of(SHIPPING.replace("cost = 5", "cost = order.set(set(weight))"), "+= 2", "+= 3")
    function = case.main.faulty
    method, built_in = (
        {swap.text for swap in swaps_for(case, function, node)}
        for node in function.leaves
        if node.text == "set"
    )
    assert "tuple" in built_in - method
