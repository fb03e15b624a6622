"""Causes of a bug in words: which one an edit shows, and where else each could be claimed."""

from collections.abc import Callable
from dataclasses import dataclass

from builder._syntax.canonical import CONJUNCTIONS, LOGICAL, MIRRORED
from builder._syntax.changes import Change, copy_inside
from builder._syntax.flow import always_exits
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node
from builder._syntax.values import ARITHMETIC, is_number, is_truth


@dataclass(frozen=True)
class Cause:
    # With the fields {code} and {line}.
    sentence: str
    # Whether it makes sense to claim this of a node.
    fits: Callable[[Function, Node], bool]
    # About how often real fixes have this cause, so that wrong options have it as often.
    frequency: float = 1


def _is_condition(function: Function, node: Node) -> bool:
    return node.bare is node and any(
        n.has("condition") for n in (node, node.parent) if n and n.bare is node
    )


def _is_value(function: Function, node: Node) -> bool:
    parent = node.parent
    is_given = node.has("assignment.value") or (parent and parent.has("call.arguments", "return"))
    return bool(is_given) and node.has("name", "member", "index", "call") and "\n" not in node.text


def _is_step(function: Function, node: Node) -> bool:
    return node.is_statement and node.core.has("call", "assignment") and not node.find("binding")


def _is_quantity(function: Function, node: Node) -> bool:
    is_read = not node.has("binding", "assignment.target", "group", "member.name", "call.name")
    return is_read and node.named and is_number(function, node)


def _has_arguments(function: Function, node: Node) -> bool:
    arguments = node.part("call.arguments") if node.has("call") else None
    return bool(arguments and arguments.operands) and not node.within("throw")


def _is_read_local(function: Function, node: Node) -> bool:
    is_local = not node.children and scopes_of(function).resolve(node)
    return bool(is_local) and not node.has("binding", "assignment.target")


TOO_BROAD = Cause(
    "The condition {code} on line {line} holds in a case where it must not.", _is_condition, 3
)
TOO_NARROW = Cause(
    "The condition {code} on line {line} fails in a case where it must hold.", _is_condition, 2
)
TOO_LARGE = Cause("{code} on line {line} is too large.", _is_quantity, 0.2)
TOO_SMALL = Cause("{code} on line {line} is too small.", _is_quantity, 0.2)
EQUALITY = Cause(
    "{code} on line {line} is wrong when its two sides are equal.",
    lambda f, n: n.operator in MIRRORED,
    0.5,
)
OPERATOR = Cause(
    "{code} on line {line} uses the wrong operator.", lambda f, n: n.has("binary"), 0.3
)
LACKS_ARGUMENT = Cause(
    "The call {code} on line {line} lacks an argument.",
    lambda f, n: n.has("call") and not n.within("throw"),
    2,
)
EXTRA_ARGUMENT = Cause(
    "The call {code} on line {line} has an argument too many.", _has_arguments, 0.4
)
LACKS_ENTRY = Cause(
    "{code} on line {line} lacks an entry.",
    lambda f, n: n.has("collection") and not n.find("binding"),
)
UNCONVERTED = Cause(
    "{code} on line {line} is used as it is, but must be adjusted first.", _is_value, 2.5
)
CALLEE = Cause(
    "Line {line} calls {code}, where it needs another function.",
    lambda f, n: n.has("call.name") and not n.within("throw"),
)
VARIABLE = Cause("Line {line} uses {code}, where it needs another variable.", _is_read_local)
MEMBER = Cause(
    "Line {line} uses {code}, where it needs another member.",
    lambda f, n: n.has("member.name") and not n.has("call.name"),
    0.7,
)
CONSTANT = Cause(
    "Line {line} uses {code}, where it needs another constant.",
    lambda f, n: n.has("string", "number", "constant") and not n.children,
)
UNGUARDED = Cause(
    "{code} on line {line} must run only under a further condition.",
    lambda f, n: _is_step(f, n) or (n.is_statement and always_exits(n)),
)
UNHANDLED = Cause(
    "An error from {code} on line {line} is not dealt with.",
    lambda f, n: n.is_statement and not n.find("block") and bool(n.find("call")),
    0.4,
)
NEEDLESS = Cause("{code} on line {line} must not run at all.", _is_step, 0.5)

CAUSES = (
    *(TOO_BROAD, TOO_NARROW, TOO_LARGE, TOO_SMALL, EQUALITY, OPERATOR, LACKS_ARGUMENT),
    *(EXTRA_ARGUMENT, LACKS_ENTRY, UNCONVERTED, CALLEE, VARIABLE, MEMBER, CONSTANT, UNGUARDED),
    *(UNHANDLED, NEEDLESS),
)
# Pairs that cannot both be true of one node.
_PAIRS = ((TOO_BROAD, TOO_NARROW), (TOO_LARGE, TOO_SMALL), (LACKS_ARGUMENT, EXTRA_ARGUMENT))
OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}


def cause_of(faulty: Function, change: Change) -> tuple[Cause, Node] | None:
    """The cause that a change shows, and the node that it is true of."""
    parent = change.parent
    if change.is_of_statements:
        return _of_statements(change)
    if change.pair:
        return _of_replacement(faulty, *change.pair)
    if parent.has("call.arguments") and parent.parent and not (change.old and change.new):
        return (LACKS_ARGUMENT if change.new else EXTRA_ARGUMENT), parent.parent
    return (LACKS_ENTRY, parent) if parent.has("collection") and not change.old else None


def _of_statements(change: Change) -> tuple[Cause, Node] | None:
    if len(change.old) != 1 or change.old[0].find("block"):
        return None
    if not change.new:
        return NEEDLESS, change.old[0]
    if change.pair and copy_inside(change.new[0], change.old[0]):
        wrapper = change.new[0].core
        if wrapper.has("try"):
            return UNHANDLED, change.old[0]
        if wrapper.has("branch") and len(wrapper.find("block")) == 1:
            return UNGUARDED, change.old[0]
    return None


def _of_replacement(faulty: Function, old: Node, new: Node) -> tuple[Cause, Node] | None:
    grown, shrunk = copy_inside(new, old), copy_inside(old, new)
    if is_truth(old) and (grown or shrunk):
        return _of_condition(old, new if grown else old, grown or shrunk, is_grown=bool(grown))
    if grown and new.bare.operator in ("+", "-") and is_number(faulty, new.bare.operands[-1]):
        return (TOO_SMALL if new.bare.operator == "+" else TOO_LARGE), old
    if grown:
        return (
            (UNCONVERTED, old)
            if old.has("name", "member", "index", "call")
            and not old.has("call.name", "member.name")
            else None
        )
    if old.children or new.children or old.parent is None:
        return None
    if old.has("operator"):
        is_strictness = old.text in MIRRORED and old.text[0] == new.text[0]
        is_binary = old.parent.has("binary") or old.text in ARITHMETIC
        return (EQUALITY if is_strictness else OPERATOR, old.parent) if is_binary else None
    return next(
        (
            (cause, old)
            for cause in (CALLEE, MEMBER, VARIABLE, CONSTANT)
            if cause.fits(faulty, old) and old.type == new.type
        ),
        None,
    )


def _of_condition(
    old: Node, whole: Node, part: Node | None, *, is_grown: bool
) -> tuple[Cause, Node] | None:
    """Adding `and` narrows a condition and adding `or` widens it; each `not` above turns that."""
    assert part
    operators = {
        node.operator for node in part.ancestors() if whole.holds(node) and not node.has("group")
    }
    if len(operators) != 1 or not operators <= LOGICAL:
        return None
    narrows = (operators <= CONJUNCTIONS) == is_grown
    while old.parent and not old.has("condition"):
        old = old.parent
        narrows ^= old.has("not")
    return (TOO_BROAD if narrows else TOO_NARROW), old.bare
