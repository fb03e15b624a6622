"""A value that is used as it is: `x` for `int(x)`, or for `x.strip()`."""

import re
from collections.abc import Iterator

from builder._mutants import bank
from builder._mutants.mutation import Mutation, substitution
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.lines import tokens
from builder._syntax.tree import Function, Node

EXAMPLES = (
    ("python", "return int(a)", "return a"),
    ("javascript", "return a.trim();", "return a;"),
    ("python", "return len(a)"),
)
_ADJUSTMENTS = re.compile(
    r"(?i)trim|strip|lower|upper|case$|normali[sz]|escape|quote|saniti[sz]|clean|canonical"
    r"|copy|clone|sorted|reversed|^(?:abs|round|floor|ceil|trunc)$"
)
# These give a value of another shape, so code without them plainly does not fit.
_RESHAPING = ("enumerate", "keys", "len")


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    if not node.has("call") or node.has("condition") or node.within("throw"):
        return
    name, is_whole = node.part("call.name"), node.statement and node.statement.core is node
    if name and not is_whole and _adjusts(function, name.text):
        inner = _converted(function, node, name)
        if inner:
            yield substitution(node, inner.text, 0.9, is_subtle=True)


def _adjusts(function: Function, callee: str) -> bool:
    """Without types, any call of one argument would pass for a conversion."""
    rewrites = bank.rewrites(function.language)
    is_listed = any(callee in tokens(new) for old, new in rewrites if old == "$a")
    return (is_listed and callee not in _RESHAPING) or bool(_ADJUSTMENTS.search(callee))


def _converted(function: Function, call: Node, name: Node) -> Node | None:
    arguments = call.part("call.arguments")
    given = arguments.operands if arguments else []
    member = next((node for node in name.ancestors() if node.has("member")), None)
    owner = member.part("member.object") if member and name.has("member.name") else None
    if len(given) == 1 and given[0].has("name", "member", "call", "index"):
        return given[0]
    is_own = owner is None or owner.text in function.language.settings.receivers
    return None if given or is_own else owner
