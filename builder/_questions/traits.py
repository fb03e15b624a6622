"""Counts that a fix tends to raise, and that a reader can take without understanding anything."""

from collections import Counter
from collections.abc import Sequence

from builder._questions.titles import stems
from builder._syntax.flow import EXITS
from builder._syntax.lines import indentation, tokens
from builder._syntax.tree import Function, Node

_KINDS_OF_TOKEN = (
    ("if", "elif", "elsif", "unless", "while", "case", "when", "?"),
    ("and", "or", "&&", "||"),
    ("not", "!"),
    ("==", "!=", "===", "!==", "<", ">", "<=", ">="),
    ("None", "null", "NULL", "nullptr", "nil", "undefined"),
    ("(",),
    ('"', "'"),
    ("0", "1", "2"),
)


def guards_of(functions: Sequence[Function]) -> int:
    return len(_found(functions, "branch", "conditional", "handler"))


def traits_of(functions: Sequence[Function], expectation: str) -> tuple[float, ...]:
    lines = [line for function in functions for line in function.lines]
    text = "\n".join(lines)
    words = Counter(tokens(text))
    counts = [sum(map(words.__getitem__, kind)) for kind in _KINDS_OF_TOKEN]
    counts.append(len(_found(functions, *EXITS)))
    dense = (*counts, guards_of(functions), words.total())
    said = set(tokens(expectation)), stems(expectation)
    echoes = len(said[0].intersection(words)), len(said[1] & stems(text))
    return (
        *counts,
        *(round(count / len(lines), 3) for count in dense),
        *(round(count / len(text), 5) for count in (*dense[:4], guards_of(functions))),
        *echoes,
        *(round(count / (len(whole) or 1), 3) for count, whole in zip(echoes, said, strict=True)),
        max((len(node.text) for node in _found(functions, "condition")), default=0),
        max(map(len, lines)),
        len(set(map(indentation, lines))),
        len(words),
        round(words.total() / len(words), 3),
    )


def _found(functions: Sequence[Function], *roles: str) -> list[Node]:
    return [node for function in functions for node in function.find(*roles)]
