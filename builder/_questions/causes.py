"""Reads the cause of a fault off the edit that mends it, in words that quote no code."""

from typing import NamedTuple

from builder._mutants import only_declares
from builder._syntax.canonical import CONJUNCTIONS, LOGICAL, MIRRORED
from builder._syntax.changes import Change, changes, copy_inside
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node
from builder._syntax.values import is_truth


class Cause(NamedTuple):
    # With a field for the line.
    sentence: str
    # Causes of one family cannot both be true of a line.
    family: str = ""


TOO_BROAD = Cause("The condition at {} holds in a case where it must not.", "condition")
TOO_NARROW = Cause("The condition at {} fails in a case where it must hold.", "condition")
WRONG_TEST = Cause("The condition at {} tests the wrong thing.")
BOUNDARY = Cause("A comparison at {} is wrong when its sides are equal.")
TOO_LARGE = Cause("A number that is worked out at {} is too large.", "number")
TOO_SMALL = Cause("A number that is worked out at {} is too small.", "number")
OPERATOR = Cause("The wrong operator is used at {}.", "token")
CALLEE = Cause("The wrong function is called at {}.", "token")
VARIABLE = Cause("The wrong variable is used at {}.", "token")
MEMBER = Cause("The wrong member of an object is used at {}.", "token")
CONSTANT = Cause("The wrong constant is used at {}.", "token")
LACKS_ARGUMENT = Cause("A call at {} lacks an argument.", "token")
EXTRA_ARGUMENT = Cause("A call at {} has an argument too many.", "token")
LACKS_ENTRY = Cause("A collection at {} lacks an entry.", "token")
UNADJUSTED = Cause("A value at {} is used as it is, but must be adjusted first.")
WRONG_VALUE = Cause("The value that is worked out at {} is not the one that is needed.")
UNGUARDED = Cause("The code at {} must run only under a further condition.")
UNHANDLED = Cause("An error from the code at {} is not dealt with.")
NEEDLESS = Cause("The statement at {} must not run at all.")
LACKS_CASE = Cause("Code for a special case is missing next to {}.")
LACKS_STEP = Cause("A step that needs no condition is missing next to {}.")


def cause_of(faulty: Function, fixed: Function) -> Cause | None:
    """None if no one sentence describes the edit."""
    # Declaring a value for the changed line to use is part of changing that line.
    found = [change for change in changes(faulty, fixed) if not only_declares(change)]
    cause = _of_change(faulty, found[0]) if len(found) == 1 else None
    return cause or (_of_expression(found) if found else None)


def _of_expression(found: list[Change]) -> Cause | None:
    """Whatever was done within one condition or one value, that was wrong."""
    touched = [node for change in found for node in change.old or (change.parent,)]
    for node in (touched[0], *touched[0].ancestors()):
        if node.find("block"):
            break
        if all(map(node.holds, touched)) and node.has("condition", "assignment.value", "return"):
            return WRONG_TEST if node.has("condition") else WRONG_VALUE
    return None


def _of_change(faulty: Function, change: Change) -> Cause | None:
    if change.is_of_statements:
        return _of_statements(change)
    if change.pair:
        return _of_replacement(faulty, *change.pair)
    # A clause that filters a generator stands among the arguments too.
    is_plain = not any(node.find("condition", "block") for node in (*change.old, *change.new))
    if change.parent.has("call.arguments") and is_plain and not (change.old and change.new):
        return LACKS_ARGUMENT if change.new else EXTRA_ARGUMENT
    if change.old:
        return None
    if any(node.find("block") for node in change.new):
        return LACKS_CASE
    return LACKS_ENTRY if change.parent.has("collection") and is_plain else None


def _of_statements(change: Change) -> Cause | None:
    if not change.old:
        return LACKS_CASE if any(node.find("condition") for node in change.new) else LACKS_STEP
    if not change.new:
        return NEEDLESS if len(change.old) == 1 and not change.old[0].find("block") else None
    wrapper = change.new[0]
    copies = [copy_inside(wrapper, node) for node in change.old]
    # A call that became the condition still always runs.
    is_inside = all(e and (e.has("block") or e.statement is not wrapper) for e in copies)
    if len(change.new) == 1 and is_inside:
        if wrapper.core.has("try"):
            return UNHANDLED
        return UNGUARDED if wrapper.core.has("branch") else None
    return None


def _of_replacement(faulty: Function, old: Node, new: Node) -> Cause | None:
    grown, shrunk = copy_inside(new, old), copy_inside(old, new)
    if is_truth(old) and (part := grown or shrunk):
        return _of_condition(old, new if grown else old, part, is_grown=bool(grown))
    whole, part = (new.bare, grown) if grown else (old.bare, shrunk)
    if part and whole.operator in ("+", "-") and whole.operands[-1].has("number"):
        return TOO_SMALL if (whole.operator == "+") == bool(grown) else TOO_LARGE
    if grown:
        return UNADJUSTED if new.has("call") else None
    return None if old.children or new.children else _of_token(faulty, old, new)


def _of_token(faulty: Function, old: Node, new: Node) -> Cause | None:
    if old.has("operator"):
        return BOUNDARY if old.text in MIRRORED and old.text[0] == new.text[0] else OPERATOR
    if old.has("string", "number", "constant") and new.has("string", "number", "constant"):
        return CONSTANT
    if old.has("call.name", "member.name"):
        return CALLEE if old.has("call.name") else MEMBER
    return VARIABLE if scopes_of(faulty).resolve(old) and new.is_variable else None


def _of_condition(old: Node, whole: Node, part: Node, *, is_grown: bool) -> Cause | None:
    """Adding `and` narrows a condition and adding `or` widens it; each `not` above turns that."""
    operators = {n.operator for n in part.ancestors() if whole.holds(n) and not n.has("group")}
    if len(operators) != 1 or not operators <= LOGICAL:
        return None
    narrows = (operators <= CONJUNCTIONS) == is_grown
    while old.parent and not old.has("condition"):
        old = old.parent
        narrows ^= old.has("not")
    return TOO_BROAD if narrows else TOO_NARROW
