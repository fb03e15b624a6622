"""Causes of a bug in words, and the code that each can sensibly be claimed of."""

from collections.abc import Callable
from dataclasses import dataclass

from builder._mutants.removals import stands_alone
from builder._syntax.canonical import MIRRORED
from builder._syntax.flow import always_exits
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node
from builder._syntax.values import is_number

_Fits = Callable[[Function, Node], bool]


@dataclass(frozen=True)
class Cause:
    # With the fields {code} and {line}.
    sentence: str
    fits: _Fits
    # About how often real fixes have this cause, so that wrong options have it as often.
    frequency: float = 1


def _in_role(*roles: str, unless: str = "") -> _Fits:
    return lambda _, node: node.has(*roles) and not node.has(unless) and not node.within("throw")


def _is_condition(function: Function, node: Node) -> bool:
    outer = (each for each in (node, node.parent) if each and each.bare is node)
    return any(each.has("condition") for each in outer)


def _is_value(function: Function, node: Node) -> bool:
    parent = node.parent
    is_given = node.has("assignment.value") or (parent and parent.has("call.arguments", "return"))
    return bool(is_given) and node.has("name", "member", "index", "call") and "\n" not in node.text


def _is_result(function: Function, node: Node) -> bool:
    is_given = node.has("assignment.value") or (node.parent and node.parent.has("return"))
    return bool(is_given and node.children) and not node.find("block")


def _is_step(function: Function, node: Node) -> bool:
    return node.is_statement and node.core.has("call", "assignment") and not node.find("binding")


def _is_action(function: Function, node: Node) -> bool:
    return _is_step(function, node) or (node.is_statement and always_exits(node))


def _may_fail(function: Function, node: Node) -> bool:
    return node.is_statement and not node.find("block") and bool(node.find("call"))


def _is_quantity(function: Function, node: Node) -> bool:
    is_read = not node.has("binding", "assignment.target", "group", "member.name", "call.name")
    return is_read and node.named and is_number(function, node)


def _has_arguments(function: Function, node: Node) -> bool:
    arguments = node.part("call.arguments") if node.has("call") else None
    return bool(arguments and arguments.operands) and not node.within("throw")


def _is_list(function: Function, node: Node) -> bool:
    return node.has("collection") and not node.find("binding") and bool(node.operands)


def _is_read_local(function: Function, node: Node) -> bool:
    is_local = not node.children and scopes_of(function).resolve(node)
    return bool(is_local) and not node.has("binding", "assignment.target")


def _is_literal(function: Function, node: Node) -> bool:
    return node.has("string", "number", "constant") and not node.children


def _is_own_line(function: Function, node: Node) -> bool:
    return node.is_statement and stands_alone(function, node)


def _has_arms(function: Function, node: Node) -> bool:
    return node.is_statement and node.core.has("branch") and len(node.find("block")) > 1


_CONDITION = "The condition {code} on line {line} "
_CODE = "{code} on line {line} "
_USES = "Line {line} uses {code}, where it needs another "

TOO_BROAD = Cause(_CONDITION + "holds in a case where it must not.", _is_condition, 3)
TOO_NARROW = Cause(_CONDITION + "fails in a case where it must hold.", _is_condition, 2)
WRONG_TEST = Cause(_CONDITION + "tests the wrong thing.", _is_condition, 1.5)
TOO_LARGE = Cause(_CODE + "is too large.", _is_quantity, 0.2)
TOO_SMALL = Cause(_CODE + "is too small.", _is_quantity, 0.2)
EQUALITY = Cause(
    _CODE + "is wrong when its sides are equal.", lambda _, node: node.operator in MIRRORED, 0.4
)
OPERATOR = Cause(_CODE + "uses the wrong operator.", _in_role("binary"), 0.3)
LACKS_ARGUMENT = Cause("The call " + _CODE + "lacks an argument.", _has_arguments, 1.5)
EXTRA_ARGUMENT = Cause("The call " + _CODE + "has an argument too many.", _has_arguments, 0.3)
LACKS_ENTRY = Cause(_CODE + "lacks an entry.", _is_list, 0.6)
UNCONVERTED = Cause(_CODE + "is used as it is, but must be adjusted first.", _is_value, 2.5)
WRONG_VALUE = Cause(_CODE + "does not compute the value that is needed.", _is_result, 3)
CALLEE = Cause(_USES + "function.", _in_role("call.name"))
VARIABLE = Cause(_USES + "variable.", _is_read_local, 0.6)
MEMBER = Cause(_USES + "member.", _in_role("member.name", unless="call.name"), 0.5)
CONSTANT = Cause(_USES + "constant.", _is_literal)
UNGUARDED = Cause(_CODE + "must run only under a further condition.", _is_action)
UNHANDLED = Cause("An error from " + _CODE + "is not dealt with.", _may_fail, 0.3)
NEEDLESS = Cause(_CODE + "must not run at all.", _is_step, 0.5)
LACKS_ARM = Cause("The branches of " + _CODE + "leave out a case.", _has_arms, 0.6)
LACKS_CHECK = Cause(
    "A special case must be checked for before " + _CODE[:-1] + ".", _is_own_line, 5
)
LACKS_STEP = Cause("An unconditional step is missing before " + _CODE[:-1] + ".", _is_own_line, 1.5)

CAUSES = (
    *(TOO_BROAD, TOO_NARROW, WRONG_TEST, TOO_LARGE, TOO_SMALL, EQUALITY, OPERATOR, LACKS_ARGUMENT),
    *(EXTRA_ARGUMENT, LACKS_ENTRY, UNCONVERTED, WRONG_VALUE, CALLEE, VARIABLE, MEMBER, CONSTANT),
    *(UNGUARDED, UNHANDLED, NEEDLESS, LACKS_ARM, LACKS_CHECK, LACKS_STEP),
)
# Those that are mended by testing for something.
OF_CONTROL = (TOO_BROAD, TOO_NARROW, WRONG_TEST, UNGUARDED, LACKS_ARM)
# Pairs that cannot both be true of one node.
_PAIRS = ((TOO_BROAD, TOO_NARROW), (TOO_LARGE, TOO_SMALL), (LACKS_ARGUMENT, EXTRA_ARGUMENT))
OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}
