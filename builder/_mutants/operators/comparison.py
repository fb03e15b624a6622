"""Another comparison: `<=` for `<`."""

from collections.abc import Iterator

from builder._mutants import bank
from builder._mutants.mutation import Mutation, substitution
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.canonical import MIRRORED, NEGATED
from builder._syntax.tree import Function, Node
from builder._syntax.values import is_comparison

EXAMPLES = (
    ("python", "return a < b", "return a <= b", "return a > b", "return a >= b"),
    ("java", "return a == b;"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    if not (node.has("operator") and node.parent and is_comparison(node.parent)):
        return
    for other in bank.exchanges(function.language).get(node.text, []):
        if node.text in MIRRORED:
            is_boundary = node.text[0] == other[0]
            yield substitution(node, other, 1 if is_boundary else 0.3, is_subtle=is_boundary)
        elif NEGATED.get(node.text) != other:
            yield substitution(node, other, 0.5, is_subtle=True)
