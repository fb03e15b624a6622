"""Tells whether the regression test must notice a change to one token of the fix."""

from builder._mutants.swaps import Swap
from builder._questions.case import Case
from builder._syntax.canonical import DISJUNCTIONS, LOGICAL, NEGATED, shape
from builder._syntax.changes import Change
from builder._syntax.tree import Node
from builder._syntax.values import is_comparison, is_truth

_UNEQUAL = ("!=", "!==", "is not", "not in")
_TYPE_ARGUMENTS = {"cast": slice(1), "isinstance": slice(1, 2), "issubclass": slice(1, 2)}


def surely_matters(case: Case, node: Node) -> bool:
    """A test often needs only a part of a fix that has several changes, checks or alternatives."""
    changes = [change for place in case.places for change in place.changes]
    if len(changes) != 1 or sum(len(each.find("condition")) for each in changes[0].new) > 1:
        return False
    if _may_not_matter(node):
        return False
    [change] = changes
    around = [outer for outer in node.ancestors() if any(n.holds(outer) for n in change.new)]
    old_code = shape(case.main.faulty.root)
    is_one_of_many = any(
        shape(other) not in old_code
        for outer in around
        if outer.operator in DISJUNCTIONS or outer.has("collection")
        for other in outer.operands
        if not other.holds(node)
    )
    is_tested = any(
        is_truth(outer) or is_comparison(outer) or outer.operator in LOGICAL
        for outer in (node, *node.ancestors())
    )
    return not is_one_of_many and (not is_tested or _has_to_match(change, around))


def keeps_the_bug(case: Case, swap: Swap) -> bool:
    """Where a fix joins one test to a condition, the failing case is decided by that test alone.

    With the other connective, or with the test turned round, it is decided as it was before.
    """
    changes = [change for place in case.places for change in place.changes]
    if len(changes) != 1 or not changes[0].pair or not is_truth(changes[0].pair[0]):
        return False
    old, joined = (each.bare for each in changes[0].pair)
    added = [each.bare for each in joined.operands if shape(each.bare) != shape(old)]
    if joined.operator not in LOGICAL or len(joined.operands) != 2 or len(added) != 1:
        return False
    node = swap.node
    if node.has("operator"):
        is_opposite = node.parent is added[0] and NEGATED.get(node.text) == swap.text
        return node.parent is joined or is_opposite
    return swap.kind == "negation" and node is added[0]


def _may_not_matter(node: Node) -> bool:
    """For one input, another flag in a call often does as well, and so does a related class."""
    path = [node, *node.ancestors()]
    arguments = next((outer for outer in path if outer.has("call.arguments")), None)
    if arguments is None or arguments.parent is None:
        return False
    name = arguments.parent.part("call.name")
    types = arguments.operands[_TYPE_ARGUMENTS.get(name.text if name else "", slice(0))]
    return any(each in path for each in types) or node.text.lower() in ("true", "false")


def _has_to_match(change: Change, around: list[Node]) -> bool:
    """A check that the failing case must meet notices a wrong token. One that it must miss is
    missed just as well with most tokens."""
    if any(outer.has("not") or outer.operator in _UNEQUAL for outer in around):
        return False
    is_new_check = change.is_of_statements and not change.old
    return is_new_check or any(outer.operator in DISJUNCTIONS for outer in around)
