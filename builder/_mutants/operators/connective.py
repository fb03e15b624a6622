"""`or` for `and`, and the reverse."""

from collections.abc import Iterator

from builder._mutants import bank
from builder._mutants.mutation import Mutation, substitution
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.canonical import LOGICAL
from builder._syntax.tree import Function, Node

EXAMPLES = (
    ("python", "return a and b", "return a or b"),
    ("python", "return a and b and f(a)"),
    ("rust", "a || b", "a && b"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    parent = node.parent
    if parent is None or not node.has("operator") or node.text not in LOGICAL:
        return
    # Nobody mixes the two without brackets.
    is_chained = any(
        each and each.operator in LOGICAL for each in (parent.parent, *parent.operands)
    )
    for other in () if is_chained else bank.exchanges(function.language).get(node.text, []):
        yield substitution(node, other, 0.5, is_subtle=True)
