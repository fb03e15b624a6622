"""Tells, without a run, whether the regression test must notice a mutation of the fix."""

from builder._mutants.mutation import Mutation
from builder._syntax.canonical import LOGICAL, NEGATED, shape
from builder._syntax.changes import Change
from builder._syntax.tree import Node
from builder._syntax.values import is_comparison, is_truth


def surely_fails(change: Change, mutation: Mutation) -> bool:
    """`change` is the whole fix, and `mutation` is of something that it wrote."""
    if _keeps_the_bug(change, mutation):
        return True
    # A test often needs only a part of a fix that has several checks or statements.
    if mutation.is_subtle or len(change.new) > 1 or len(change.new[0].find("condition")) > 1:
        return False
    node = mutation.node
    path = [outer for outer in (node, *node.ancestors()) if change.new[0].holds(outer)]
    if any(outer.operator in LOGICAL or outer.has("collection", "conditional") for outer in path):
        return False
    if mutation.operator == "arithmetic":
        return not any(map(_is_test, (node, *node.ancestors())))
    # A new check that the failing case has to meet is missed if it is turned round.
    is_new_check = change.is_of_statements and not change.old
    return is_new_check and _turns_round(mutation, next(filter(_is_test, path[::-1]), node).bare)


def _is_test(node: Node) -> bool:
    return is_truth(node) or is_comparison(node)


def _turns_round(mutation: Mutation, test: Node) -> bool:
    node = mutation.node
    if node.has("operator"):
        return node.parent is test and NEGATED.get(node.text) == mutation.text
    return mutation.operator == "negation" and node is test


def _keeps_the_bug(change: Change, mutation: Mutation) -> bool:
    """Where a fix joins one test to a condition, the failing case is decided by that test alone.

    With the other connective, or with the test turned round, it is decided as it was before.
    """
    if not change.pair or not is_truth(change.pair[0]):
        return False
    old, joined = (each.bare for each in change.pair)
    added = [each.bare for each in joined.operands if shape(each.bare) != shape(old)]
    if joined.operator not in LOGICAL or len(joined.operands) != 2 or len(added) != 1:
        return False
    is_connective = mutation.operator == "connective" and mutation.node.parent is joined
    # `a or b and c` would be grouped anew.
    is_regrouped = any(each.operator in LOGICAL for each in joined.operands)
    return (is_connective and not is_regrouped) or _turns_round(mutation, added[0])
