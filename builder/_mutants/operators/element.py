"""A missing entry of a list, or a missing option of a call."""

from collections.abc import Iterator

from builder._mutants.mutation import Mutation, omission
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.tree import Function, Node

EXAMPLES = (
    ("python", "return a in [1, 2]", "return a in [2]", "return a in [1]"),
    ("python", "return f(a, strict=b)", "return f(a)"),
    ("python", "return a, b"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    elements = node.operands if node.has("call.arguments", "collection") else []
    if len(elements) < 2 or node.has("assignment.target") or node.find("binding"):
        return
    # The number of results is part of a signature, and `(x)` is no tuple.
    is_tuple = node.has("collection") and not node.text.endswith(("]", "}"))
    if is_tuple and (len(elements) == 2 or not node.text.startswith("(")):
        return
    for index, element in enumerate(elements):
        is_named = any(child.has("label") for child in element.children)
        # A positional argument can go only from the end, and is seldom optional.
        if node.has("collection") or is_named or element is elements[-1]:
            start = elements[index - 1].end if index else element.start
            end = element.end if index else elements[1].start
            credibility = 1 if is_named else 0.6 if node.has("collection") else 0.1
            yield omission(element, start, end, credibility)
