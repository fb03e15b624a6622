"""Tells, without a run, whether the regression test must notice a mutation of the fix."""

from builder._mutants.mutation import Mutation
from builder._syntax.canonical import LOGICAL, NEGATED, shape
from builder._syntax.changes import Change, copy_inside
from builder._syntax.tree import Node
from builder._syntax.values import is_comparison, is_truth

_COMPLEMENTS = NEGATED | {"<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def surely_fails(change: Change, mutation: Mutation) -> bool:
    """`change` is the whole fix, and `mutation` is of something that it wrote."""
    if len(change.new) != 1:
        return False
    test, joined = _new_test(change)
    if test:
        is_connective = mutation.operator == "connective" and mutation.node.parent is joined
        return is_connective or _turns_round(mutation, test)
    # A sum that is always worked out, and that is not only compared, changes with its sign.
    path = (mutation.node, *mutation.node.ancestors())
    is_tested = any(is_truth(node) or is_comparison(node) for node in path)
    is_one = len(change.new[0].find("binary")) == 1 and not change.new[0].find("condition", "call")
    return mutation.operator == "arithmetic" and is_one and not is_tested


def _new_test(change: Change) -> tuple[Node | None, Node | None]:
    """The one test by which the fix parts the failing case from the rest, and what joins it.

    With that test turned round, or joined the other way, the case ends as it did before.
    """
    new = change.new[0].bare
    if change.pair and is_truth(change.pair[0]):
        added = [e.bare for e in new.operands if shape(e.bare) != shape(change.pair[0].bare)]
        is_joined = new.operator in LOGICAL and len(new.operands) == 2 and len(added) == 1
        return (added[0], new) if is_joined else (None, None)
    conditions = new.find("condition")
    keeps_the_old = all(copy_inside(new, old) for old in change.old)
    return (conditions[0].bare, None) if len(conditions) == 1 and keeps_the_old else (None, None)


def _turns_round(mutation: Mutation, test: Node) -> bool:
    node = mutation.node
    if node.has("operator"):
        return node.parent is test and mutation.text == _COMPLEMENTS.get(node.text)
    return mutation.operator == "negation" and node is test
