"""A keyword or a library's name that is mistaken for another: `rstrip` for `strip`."""

from collections.abc import Iterator

from builder._mutants import bank
from builder._mutants.mutation import Mutation, substitution
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node

EXAMPLES = (
    ("python", "return a.startswith(b)", "return a.endswith(b)"),
    ("python", "return a.set(b)"),
    ("c", "while (a) { break; }", "while (a) { continue; }"),
    ("c", "switch (a) { case 1: break; }"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    if node.children or node.has("operator", "string", "constant", "label", "member.object"):
        return
    others = bank.exchanges(function.language, is_member=node.has("member.name")).get(node.text)
    if not others or scopes_of(function).resolve(node):
        return
    if node.has("name", "type") or (node.within("jump") and node.within("loop")):
        for other in others:
            # The order of a set cannot be worked out.
            if other != "set":
                yield substitution(node, other, 0.6 / len(others), is_subtle=True)
