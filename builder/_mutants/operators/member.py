"""Another member, function or constant that the file uses in the same way."""

from collections.abc import Iterator

from builder._mutants.layout import is_plain_use
from builder._mutants.mutation import Mutation, substitution
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node

EXAMPLES = (
    (
        "python",
        "return f(a.min_size), f(a.max_size), b.top_size",
        "return f(a.max_size), f(a.max_size), b.top_size",
        "return f(a.min_size), f(a.min_size), b.top_size",
    ),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    if not node.has("name") or not is_plain_use(node) or scopes_of(function).resolve(node):
        return
    is_receiver = node.has("member.object") or node.text in function.language.settings.receivers
    if node.has("call.name", "member.name"):
        others = vocabulary.members_like(function, node)
    else:
        others = vocabulary.globals_like(node) if node.is_variable and not is_receiver else []
    for name, credibility in others:
        yield substitution(node, name, credibility, is_subtle=True)
