"""A missing check or step."""

from collections.abc import Iterator

from builder._mutants.layout import declares_for_later, stands_alone, whole_lines
from builder._mutants.mutation import STRAINED, Mutation, omission
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.tree import Function, Node

EXAMPLES = (
    ("python", "if not a:\n    return b\nreturn f(a)", "return f(a)"),
    ("go", "c := f(a)\nc.Close()\nreturn c", "c := f(a)\nreturn c"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    if not node.is_statement or node.parent is None or len(node.parent.operands) == 1:
        return
    core = node.core
    is_needed = node.has("handler", "string", "import", "result") or core.has(
        "result", "function", "return", "string", "import"
    )
    # Without its only `yield`, a function is no generator.
    is_needed |= node.text.startswith("yield") and function.text.count("yield") == 1
    if not is_needed and stands_alone(node) and not declares_for_later(function, [node]):
        start, end = whole_lines(node, node)
        # A check or a step is easily forgotten; the bulk of a function is not.
        is_bulk = core.has("loop", "try") or node.last_line - node.line > 5
        yield omission(
            node, start - 1, end, STRAINED if is_bulk else 1.2 if core.has("branch") else 0.8
        )
