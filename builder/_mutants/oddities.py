"""Counts what looks wrong at a glance, whatever the code is meant to do."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from builder._syntax.canonical import CONJUNCTIONS, LOGICAL, MIRRORED, shape
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node

_NOTHING = ("None", "null", "nil", "undefined", "NULL", "nullptr")
_SAME, _OTHER = ("==", "===", "is"), ("!=", "!==", "is not")


class _Test(NamedTuple):
    """A part of a condition, and how it must come out for the next part to be looked at."""

    node: Node
    holds: bool


def oddities(function: Function) -> int:
    """Unread variables, `x = x`, a repeated condition, and one whose parts exclude each other."""
    unread = sum(
        not local.is_parameter and all(node.has("binding") for node in local.occurrences)
        for local in scopes_of(function).locals
    )
    sides = ([*map(shape, node.operands)] for node in function.find("assignment"))
    idle = sum(len(each) == 2 and each[0] == each[1] for each in sides)
    conditions = [shape(node) for node in function.find("condition")]
    absurd = sum(
        _are_absurd(*pair)
        for node in function.find("binary")
        if node.operator in LOGICAL
        for pair in combinations(_tests(node, holds=node.operator in CONJUNCTIONS), 2)
    )
    return unread + idle + len(conditions) - len(set(conditions)) + absurd


def _tests(node: Node, *, holds: bool) -> Iterator[_Test]:
    node = node.bare
    if node.has("not") and len(node.operands) == 1:
        yield from _tests(node.operands[0], holds=not holds)
    elif node.operator in LOGICAL and (node.operator in CONJUNCTIONS) == holds:
        for operand in node.operands:
            yield from _tests(operand, holds=holds)
    else:
        yield _Test(node, holds)


def _are_absurd(first: _Test, second: _Test) -> bool:
    if shape(first.node) == shape(second.node):
        return True
    one, other = _equality(first), _equality(second)
    # As in `x is None and x.size`.
    absent = one[0] if one and one[1].text in _NOTHING else None if first.holds else first.node
    owners = (*second.node.find("member.object"), *(n.children[0] for n in _indexes(second.node)))
    if absent and shape(absent) in map(shape, owners):
        return True
    # As in `x == 1 and x == 2`.
    if one and other and shape(one[0]) == shape(other[0]):
        return True
    return _exclude_each_other(first, second)


def _indexes(node: Node) -> list[Node]:
    return [each for each in node.find("index") if each.children]


def _equality(test: _Test) -> tuple[Node, Node] | None:
    """The two sides, if the test comes out so only when they are equal."""
    sides = test.node.operands
    is_equal = test.node.operator in (_SAME if test.holds else _OTHER)
    return (sides[0], sides[1]) if is_equal and len(sides) == 2 else None


def _exclude_each_other(first: _Test, second: _Test) -> bool:
    """As `a >= b` and `a + 1 < b` do."""
    one, other = _bound(first), _bound(second)
    if one is None or other is None:
        return False
    (total, is_strict), (more, is_strict_too) = one, other
    total.update(more)
    constant = total.pop("", 0)
    return not any(total.values()) and constant + (is_strict or is_strict_too) > 0


def _bound(test: _Test) -> tuple[Counter[str], bool] | None:
    """A sum that the test keeps at or under 0, and whether it keeps it under."""
    node = test.node
    if node.operator not in MIRRORED or len(node.operands) != 2:
        return None
    low, high = node.operands if (node.operator[0] == "<") == test.holds else node.operands[::-1]
    total = _terms(low)
    total.subtract(_terms(high))
    return total, (len(node.operator) == 1) == test.holds


def _terms(node: Node) -> Counter[str]:
    """How often a sum holds each term. Whole numbers are added up under ""."""
    node = node.bare
    if node.has("binary") and node.operator in ("+", "-") and len(node.operands) == 2:
        total, rest = map(_terms, node.operands)
        (total.update if node.operator == "+" else total.subtract)(rest)
        return total
    is_whole = node.text.isdecimal() and len(node.text) < 20
    return Counter({"": int(node.text)} if is_whole else {shape(node): 1})
