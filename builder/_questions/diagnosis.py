"""Reads the cause of a bug off the edit that fixed it."""

from builder._questions import causes
from builder._questions.case import Place
from builder._questions.causes import Cause
from builder._syntax.canonical import CONJUNCTIONS, LOGICAL, MIRRORED
from builder._syntax.changes import Change, copy_inside
from builder._syntax.tree import Function, Node
from builder._syntax.values import is_number, is_truth

# A cause, and the node that it is true of.
Diagnosis = tuple[Cause, Node]


def diagnose(place: Place) -> Diagnosis | None:
    """None if no one sentence describes the fix."""
    # Declaring a value for the changed line to use is part of changing that line.
    changes = [change for change in place.changes if not _only_declares(change)]
    if not changes:
        return None
    found = _of_change(place.faulty, changes[0]) if len(changes) == 1 else None
    found = found or _of_expression(place.faulty, changes)
    return found if found and found[0].fits(place.faulty, found[1]) else None


def _only_declares(change: Change) -> bool:
    declare = (node.find("binding") and not node.find("block") for node in change.new)
    return change.is_of_statements and not change.old and all(declare)


def _of_expression(faulty: Function, changes: list[Change]) -> Diagnosis | None:
    """Whatever was done within one condition or one value, that was wrong."""
    touched = [node for change in changes for node in change.old or (change.parent,)]
    for node in (touched[0], *touched[0].ancestors()):
        if node.is_statement and not node.has("return"):
            break
        for cause in (causes.WRONG_TEST, causes.WRONG_VALUE):
            if cause.fits(faulty, node) and all(map(node.holds, touched)):
                return cause, node
    return None


def _of_change(faulty: Function, change: Change) -> Diagnosis | None:
    parent = change.parent
    if change.is_of_statements:
        return _of_statements(change) if change.old else _of_insertion(change)
    if change.pair:
        return _of_replacement(faulty, *change.pair)
    if parent.has("call.arguments") and parent.parent and not (change.old and change.new):
        return (causes.LACKS_ARGUMENT if change.new else causes.EXTRA_ARGUMENT), parent.parent
    if change.old:
        return None
    if parent.statement and any(node.find("block") for node in change.new):
        return causes.LACKS_ARM, parent.statement
    return causes.LACKS_ENTRY, parent


def _of_insertion(change: Change) -> Diagnosis | None:
    following = next((n for n in change.parent.operands if n.start >= change.offset), None)
    is_check = any(node.find("condition") for node in change.new)
    cause = causes.LACKS_CHECK if is_check else causes.LACKS_STEP
    return (cause, following) if following else None


def _of_statements(change: Change) -> Diagnosis | None:
    if len(change.old) > 1 or change.old[0].find("block"):
        return None
    if not change.new:
        return causes.NEEDLESS, change.old[0]
    if change.pair and (copy := copy_inside(change.new[0], change.old[0])):
        wrapper = change.new[0].core
        # A call that became the condition still always runs.
        if wrapper.has("try", "branch") and copy.statement is not change.new[0]:
            return (causes.UNHANDLED if wrapper.has("try") else causes.UNGUARDED), change.old[0]
    return None


def _of_replacement(faulty: Function, old: Node, new: Node) -> Diagnosis | None:
    grown, shrunk = copy_inside(new, old), copy_inside(old, new)
    if is_truth(old) and (part := grown or shrunk):
        return _of_condition(old, new if grown else old, part, is_grown=bool(grown))
    if grown and new.bare.operator in ("+", "-") and is_number(faulty, new.bare.operands[-1]):
        return (causes.TOO_SMALL if new.bare.operator == "+" else causes.TOO_LARGE), old
    if grown:
        return (causes.UNCONVERTED, old) if causes.UNCONVERTED.fits(faulty, old) else None
    if old.children or new.children or old.parent is None:
        return None
    if old.has("operator"):
        is_strictness = old.text in MIRRORED and old.text[0] == new.text[0]
        return (causes.EQUALITY if is_strictness else causes.OPERATOR), old.parent
    tokens = (causes.CALLEE, causes.MEMBER, causes.VARIABLE, causes.CONSTANT)
    is_alike = old.type == new.type or (old.has("constant") and new.has("constant"))
    return next(((cause, old) for cause in tokens if is_alike and cause.fits(faulty, old)), None)


def _of_condition(old: Node, whole: Node, part: Node, *, is_grown: bool) -> Diagnosis | None:
    """Adding `and` narrows a condition and adding `or` widens it; each `not` above turns that."""
    operators = {n.operator for n in part.ancestors() if whole.holds(n) and not n.has("group")}
    if len(operators) != 1 or not operators <= LOGICAL:
        return None
    narrows = (operators <= CONJUNCTIONS) == is_grown
    while old.parent and not old.has("condition"):
        old = old.parent
        narrows ^= old.has("not")
    return (causes.TOO_BROAD if narrows else causes.TOO_NARROW), old.bare
