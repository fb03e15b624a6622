"""A like expression that differs at the edges: `not x` for `x is None`."""

from collections.abc import Iterator

from builder._mutants import bank
from builder._mutants.mutation import Mutation, substitution
from builder._mutants.vocabulary import Vocabulary
from builder._syntax import patterns
from builder._syntax.tree import Function, Node
from builder._syntax.values import is_number

EXAMPLES = (
    ("python", "return a is None", "return not a"),
    ("python", "return not f(a)"),
    ("python", "return a[0]", "return a"),
    ("go", "c := os.Stat(a)", "c := os.Lstat(a)"),
)


def mutate(function: Function, node: Node, vocabulary: Vocabulary) -> Iterator[Mutation]:
    if len(node.visible) < 2 or node.is_statement or node.has("assignment.target", "block"):
        return
    for old, new in bank.rewrites(function.language) if "\n" not in node.text else ():
        holes = patterns.match(old, node)
        if holes and _reads_naturally(function, node, new, holes):
            yield substitution(node, patterns.filled(new, holes, node), 0.8, is_subtle=True)


def _reads_naturally(function: Function, node: Node, pattern: str, holes: dict[str, Node]) -> bool:
    text = patterns.filled(pattern, holes, node)
    brackets = pattern.count("(") + sum(hole.text.count("(") for hole in holes.values())
    # A position is no key, a method that is not called is plain to see, and the order of a set
    # cannot be worked out.
    is_position = node.has("index") and "[" not in pattern and "$b" in holes
    # A loop's variables fit what it runs over.
    is_looped = node.parent is not None and node.parent.has("loop") and not node.has("condition")
    # The result of a test is never null, and `negation` turns tests round.
    is_test = node.has("not") and (pattern == "$a" or holes["$a"].has("call", "binary", "group"))
    return not (is_looped or is_test) and not (
        text.count("(") > brackets
        or (is_position and (is_number(function, holes["$b"]) or holes["$b"].text[0] == "-"))
        or node.text == f"{text}()"
        or text.startswith("set(")
    )
