"""Another operation on numbers: `-` for `+`."""

from collections.abc import Iterator

from builder._mutants import bank
from builder._mutants.mutation import STRAINED, Mutation, substitution
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.tree import Function, Node
from builder._syntax.values import ARITHMETIC, is_number

EXAMPLES = (
    ("python", "return a + 1", "return a - 1"),
    ("python", "return a + 'x'"),
    ("python", "return len(a) + 'x'"),
    ("go", "a += 2", "a -= 2", "a = 2"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    parent = node.parent
    if parent is None or not node.has("operator") or node.text.rstrip("=") not in ARITHMETIC:
        return
    # Some grammars put each side of an assignment in a list of its own.
    sides = [each.visible[0] if len(each.visible) == 1 else each for each in parent.operands]
    is_text = any(side.has("string") for side in sides)
    if not is_text and any(is_number(function, side) for side in sides):
        for other in bank.exchanges(function.language).get(node.text, []):
            is_sign = node.text in ("+", "-")
            yield substitution(node, other, 0.8 if is_sign else 0.6 if other == "=" else STRAINED)
