"""A neighbouring number, the other flag, or a like string from the same file."""

from collections.abc import Iterator

from builder._mutants import bank
from builder._mutants.mutation import Mutation, substitution
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.tree import Function, Node
from builder._syntax.values import ARITHMETIC

EXAMPLES = (
    ("python", "return a[1]", "return a[2]", "return a[0]"),
    ("python", "return a + 1", "return a + 2"),
    ("java", "return f(a, true);", "return f(a, false);"),
    (
        "javascript",
        "return a === 'get' || b === 'put';",
        "return a === 'put' || b === 'put';",
        "return a === 'get' || b === 'get';",
    ),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    if node.children:
        return
    if node.has("string"):
        for other in vocabulary.strings_like(node):
            yield substitution(node, other, 0.4, is_subtle=True)
    elif node.has("constant"):
        for other in bank.exchanges(function.language).get(node.text, []):
            is_flag = {node.text.lower(), other.lower()} == {"true", "false"}
            yield substitution(node, other, 0.6, is_subtle=not is_flag)
    elif node.has("number") and node.text.isdecimal() and len(node.text) < 3:
        value = int(node.text)
        is_operand = node.parent is not None and node.parent.operator.rstrip("=") in ARITHMETIC
        is_operand |= node.source[node.start - 1] in "-:"
        for neighbour in (value + 1, value - 1):
            if neighbour > 0 or (neighbour == 0 and not is_operand):
                # A larger number means something, and its neighbours seldom do.
                credibility = 0.7 if value < 3 else 0.25
                yield substitution(node, str(neighbour), credibility, is_subtle=True)
