import pytest

from builder._mutants.grid import Grid
from tests.support.questions import case_of

CODE = """
def fee(order, is_gift):
    total = order.net_price + order.tax_price
    if order.kind == "card":
        total += order.net_price
    if is_gift:
        total += order.tax_price
    return total
"""


def sure_swaps(old, new):
    axes = Grid(case_of(CODE, old, new)).axes
    sure = [each for axis in axes for each in axis if not each.is_near_miss and not each.placement]
    return {each.reason.removeprefix("It is the real fix with ").rstrip(".") for each in sure}


def test_a_narrowed_condition_is_surely_wrong_only_where_it_decides_as_before():
    assert sure_swaps("if is_gift:", "if is_gift and order.net_price == total:") == {
        "`or` for `and`",
        "`!=` for `==`",
    }


@pytest.mark.parametrize(("operator", "is_sure"), [("==", True), ("!=", False)])
def test_a_token_of_a_new_check_is_sure_only_if_the_failing_case_must_match_it(operator, is_sure):
    check = f'    if order.kind {operator} "free":\n        return total\n    if is_gift'
    assert (any('for `"free"`' in each for each in sure_swaps("    if is_gift", check))) == is_sure


def test_nothing_is_sure_in_a_fix_with_several_changes():
    one = CODE.replace("return total", "return total, True")
    assert sure_swaps(CODE.strip(), one.strip()) == {"`False` for `True`"}
    assert not sure_swaps(CODE.strip(), one.replace("if is_gift", "if not is_gift").strip())


@pytest.mark.parametrize(
    "call", ["round(total, exact=True)", "cast(int, total)", "order.has(isinstance(total, int))"]
)
def test_a_flag_or_a_type_is_never_sure(call):
    sure = sure_swaps("return total", f"return {call}")
    assert not [each for each in sure if each.endswith(("`True`", "`int`"))]


@pytest.mark.parametrize(
    ("setter", "is_sure"),
    [
        ("total = order.price", True),
        ("total = round(total)", False),
        ("if order.is_heavy:\n        total = order.price", False),
    ],
)
def test_a_check_is_surely_too_early_only_before_a_value_that_is_always_new(setter, is_sure):
    code = f"def fee(order, total):\n    order.open()\n    {setter}\n    return total\n"
    check = "    if total > 9:\n        order.flag()\n    return"
    moves = [each for axis in Grid(case_of(code, "    return", check)).axes for each in axis]
    early = [each for each in moves if "before the value" in each.reason]
    assert early
    assert any(not each.is_near_miss for each in early) == is_sure
