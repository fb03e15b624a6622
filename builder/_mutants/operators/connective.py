"""`or` for `and`, and the reverse."""

from collections.abc import Iterator

from builder._mutants import bank
from builder._mutants.mutation import Mutation, substitution
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.canonical import LOGICAL
from builder._syntax.tree import Function, Node

EXAMPLES = (
    ("python", "return a and b", "return a or b"),
    ("rust", "a || b", "a && b"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    if node.has("operator") and node.text in LOGICAL:
        for other in bank.exchanges(function.language).get(node.text, []):
            yield substitution(node, other, 0.5, is_subtle=True)
