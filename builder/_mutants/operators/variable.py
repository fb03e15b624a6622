"""Another local that is used like this one."""

from collections.abc import Iterator

from builder._mutants.layout import is_plain_use
from builder._mutants.mutation import Mutation, substitution
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.lines import tokens
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node
from builder._syntax.values import is_truth, lookalikes

EXAMPLES = (
    ("java", "f(a);", "f(b);"),
    ("java", "return a == b;"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    if not node.is_variable or not is_plain_use(node) or not scopes_of(function).resolve(node):
        return
    # Nobody writes `x == x`, `x.equals(x)`, or `x and y.size` for `x and x.size`.
    beside = tokens(function.lines[node.line])
    for name, likeness in lookalikes(function, node)[:3]:
        if name not in beside and beside.count(node.text) == 1:
            yield substitution(node, name, min(likeness, 3) / 3, is_subtle=is_truth(node))
