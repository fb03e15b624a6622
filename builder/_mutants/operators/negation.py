"""A test that is turned round."""

from collections.abc import Iterator

from builder._mutants.mutation import STRAINED, Mutation, substitution
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.canonical import NEGATED
from builder._syntax.tree import Function, Node
from builder._syntax.values import is_comparison, is_truth

EXAMPLES = (
    ("python", "if a:\n    f(b)", "if not a:\n    f(b)"),
    ("php", "if (!$a) { f($b); }", "if ($a) { f($b); }"),
    ("python", "if a:\n    f(b)\nelse:\n    g(b)"),
    ("java", "return a == b;", "return a != b;"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    parent, statement = node.parent, node.statement
    if node.has("operator") and parent and is_comparison(parent) and node.text in NEGATED:
        yield substitution(node, NEGATED[node.text], STRAINED)
    if parent is None or parent.has("not") or not is_truth(node):
        return
    # Nobody writes `unless not`, or `if not` before an `else`.
    if statement and (len(statement.find("block")) > 1 or "unless " in statement.text):
        return
    if node.has("not") and len(node.operands) == 1:
        yield substitution(node, node.operands[0].text, STRAINED)
    elif node.has("name", "member", "call"):
        yield substitution(node, function.language.settings.negation + node.text, STRAINED)
