"""An index, a bound or a count that is off by one."""

from collections.abc import Iterator

from builder._mutants.mutation import Mutation, substitution
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.canonical import MIRRORED
from builder._syntax.tree import Function, Node
from builder._syntax.values import is_number

EXAMPLES = (
    (
        "python",
        "index = f()\nreturn a[index]",
        *(f"index = f()\nreturn a[index {s} 1]" for s in "+-"),
    ),
    ("python", "return a[b]"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    parent = node.parent
    if parent is None or not node.has("name", "member", "call") or parent.has("member"):
        return
    is_read = not node.has("binding", "assignment.target", "call.name", "member.name", "label")
    is_bound = parent.has("index", "call.arguments", "return") or parent.operator in MIRRORED
    is_slice = parent.parent is not None and parent.parent.has("index") and not parent.roles
    if is_read and (is_bound or is_slice or node.has("assignment.value")):
        is_subject = parent.has("index") and node.start == parent.start
        if not is_subject and is_number(function, node):
            for sign in "+-":
                yield substitution(node, f"{node.text} {sign} 1", 0.45, is_subtle=True)
