"""A missing `else`, or another clause that begins with its own keyword."""

from collections.abc import Iterator

from builder._mutants.mutation import STRAINED, Mutation, omission
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.tree import Function, Node

EXAMPLES = (
    ("python", "if a:\n    f(a)\nelse:\n    f(b)", "if a:\n    f(a)"),
    (
        "go",
        "switch {\ncase a > 0:\n    f(a)\ncase b > 0:\n    f(b)\n}",
        "switch {\ncase b > 0:\n    f(b)\n}",
        "switch {\ncase a > 0:\n    f(a)\n}",
    ),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    is_part = node.parent is not None and node.parent.has("branch", "try")
    if not is_part or node.has("block", "branch") or not node.text[:1].isalpha():
        return
    if any(child.has("block") for child in node.children):
        # A last `else` that alone sets a variable or gives the result would be missed at once.
        is_needed = not node.find("condition") and node.find("binding", "return", "result")
        start = len(function.text[: node.start].rstrip())
        end = node.start + len(node.text.rstrip())
        yield omission(node, start, end, STRAINED if is_needed else 0.8)
