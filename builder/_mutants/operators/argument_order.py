"""Two like arguments in each other's place."""

from collections.abc import Iterator
from itertools import pairwise

from builder._mutants.mutation import Mutation
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.tree import Function, Node
from builder._syntax.values import lookalikes

EXAMPLES = (
    ("java", "f(a, b);", "f(b, a);"),
    ("java", "f(a, 1);"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    if node.has("call.arguments"):
        for one, other in pairwise(node.operands):
            if one.is_variable and other.text in dict(lookalikes(function, one)):
                text = other.text + node.source[one.end : other.start] + one.text
                description = f"with `{one.text}` and `{other.text}` in each other's place"
                yield Mutation(node, one.start, other.end, text, description, 0.5, is_subtle=True)
