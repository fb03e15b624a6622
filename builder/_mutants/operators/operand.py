"""A missing test of a condition, term of a sum, or arm of a conditional expression."""

from collections.abc import Iterator

from builder._mutants.mutation import Mutation, omission
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.canonical import LOGICAL
from builder._syntax.tree import Function, Node
from builder._syntax.values import is_truth

EXAMPLES = (
    ("python", "return a and b", "return a", "return b"),
    ("python", "return (a - 1) * 2", "return a * 2"),
    ("ruby", "a + 1", "a"),
    ("javascript", "return a ? b : 0;", "return b;", "return 0;"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    operands = node.operands
    if node.has("binary") and len(operands) == 2:
        left, right = operands
        if node.operator in (*LOGICAL, "??", "+", "-", "|"):
            credibility = 1.2 if is_truth(node) or right.has("number") else 0.6
            yield from _leaving(node, left, right, credibility)
        if node.operator in LOGICAL and left.operator != node.operator:
            yield from _leaving(node, right, left, 1 if is_truth(node) else 0.3)
    elif node.has("conditional"):
        arms = [each for each in operands if not each.has("condition")]
        for arm, other in zip(arms, arms[::-1], strict=True):
            is_plain = arm.has("constant", "number", "string")
            yield from _leaving(node, arm, other, 0.3 if is_plain else 0.9)


def _leaving(node: Node, kept: Node, gone: Node, credibility: float) -> Iterator[Mutation]:
    """Brackets that are left with nothing to do would show where something went."""
    whole, group = node, node.parent
    outer = group.parent if group and group.has("group") else None
    is_loose = kept.has("binary", "conditional", "not") and not (
        outer and outer.operator in LOGICAL and kept.operator not in ("", *LOGICAL)
    )
    if group and outer and outer.has("binary", "member") and not is_loose:
        whole = group
    around = whole.parent
    text = kept.text if around and around.has("binary", "not", "member") else kept.bare.text
    if "\n" in text and kept.has("group"):
        text = kept.text
    yield omission(gone, whole.start, whole.end, credibility, text)
