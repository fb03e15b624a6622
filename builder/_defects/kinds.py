"""Names the kind of a defect from the edit to its syntax tree."""

import re
from collections import Counter

from builder._syntax.canonical import LOGICAL, MIRRORED, shape
from builder._syntax.changes import Change, copy_inside
from builder._syntax.flow import is_guard
from builder._syntax.tree import Node

# From the most telling to the least: a fix with several changes takes the first that applies.
KINDS = (
    "order",
    "error_handling",
    "boundary",
    "missing_guard",
    "missing_case",
    "wrong_condition",
    "wrong_operator",
    "missing_conversion",
    "wrong_call",
    "wrong_argument",
    "wrong_variable",
    "wrong_constant",
    "control_flow",
    "wrong_return",
    "wrong_value",
    "missing_statement",
    "extra_statement",
    "other",
)


def kind_of(changes: list[Change]) -> str:
    removed = Counter(shape(node) for change in changes for node in change.old)
    added = Counter(shape(node) for change in changes for node in change.new)
    if removed == added:
        is_arguments = all(change.parent.has("call.arguments") for change in changes)
        return "wrong_argument" if is_arguments else "order"
    return min(map(_kind_of_change, changes), key=KINDS.index)


def _kind_of_change(change: Change) -> str:
    if _count(change.old, "try", "handler") != _count(change.new, "try", "handler"):
        return "error_handling"
    if change.parent.has("handler") or change.parent.within("throw"):
        return "error_handling"
    if change.is_of_statements:
        return _kind_of_statements(change)
    if _count(change.new, "condition") > _count(change.old, "condition"):
        return "missing_case"
    return (change.pair and _kind_of_replacement(*change.pair)) or _kind_of_place(change)


def _count(nodes: tuple[Node, ...], *roles: str) -> int:
    return sum(len(node.find(*roles)) for node in nodes)


def _kind_of_statements(change: Change) -> str:
    if _count(change.new, "branch") > _count(change.old, "branch"):
        wraps = any(copy_inside(new, old) for new in change.new for old in change.old)
        has_else = any(len(new.find("block")) > 1 for new in change.new)
        guards = any(map(is_guard, change.new)) or (wraps and not has_else)
        return "missing_guard" if guards else "missing_case"
    if not change.old or not change.new:
        exits = any(node.core.has("jump", "return") for node in (*change.old, *change.new))
        return "control_flow" if exits else "missing_statement" if change.new else "extra_statement"
    for roles, kind in (
        (("throw",), "error_handling"),
        (("loop", "jump", "branch"), "control_flow"),
        (("return",), "wrong_return"),
        (("assignment", "binding"), "wrong_value"),
        (("call",), "wrong_call"),
    ):
        if _count((*change.old, *change.new), *roles):
            return kind
    return "other"


def _kind_of_replacement(old: Node, new: Node) -> str:
    if old.has("operator"):
        if old.text in MIRRORED and new.text in MIRRORED:
            return "boundary"
        return "wrong_condition" if old.within("condition") else "wrong_operator"
    if _is_step(old, new) or _is_step(new, old):
        return "boundary"
    if old.has("call.name") or (old.has("call") and not copy_inside(new, old)):
        return "wrong_call"
    if new.has("call") and copy_inside(new, old) and not old.has("condition"):
        return "missing_conversion"
    if old.has("name", "member") and new.has("name", "member"):
        return "wrong_variable"
    if old.has("string", "number", "constant") and new.has("string", "number", "constant"):
        return "wrong_constant"
    if old.core.has("jump") or new.core.has("jump"):
        return "control_flow"
    return "wrong_condition" if new.bare.operator in LOGICAL and old.within("condition") else ""


def _is_step(one: Node, other: Node) -> bool:
    """Whether the second expression is the first, plus or minus one."""
    if one.text.isdecimal() and other.text.isdecimal() and len(one.text + other.text) < 40:
        return int(other.text) - int(one.text) == 1
    bare = other.bare
    steps = bare.has("binary") and re.search(r"[-+]\s*1$", bare.text)
    return bool(steps) and shape(bare.operands[0]) == shape(one)


def _kind_of_place(change: Change) -> str:
    """Failing a telling edit, the nearest construct around it names the kind."""
    for node in (*change.old[:1], change.parent, *change.parent.ancestors()):
        for roles, kind in (
            (("condition",), "wrong_condition"),
            (("call.arguments", "parameters"), "wrong_argument"),
            (("handler", "try"), "error_handling"),
            (("return",), "wrong_return"),
            (("assignment", "collection"), "wrong_value"),
            (("call",), "wrong_call"),
            (("branch",), "missing_case" if len(change.new) > len(change.old) else "control_flow"),
            (("loop",), "control_flow"),
        ):
            if node.has(*roles):
                return kind
        if node.is_statement:
            break
    return "other"
