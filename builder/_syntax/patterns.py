"""Rewrites an expression by a pattern such as `$a is None`, where `$a` is any subexpression."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from builder._syntax.lines import tokens
from builder._syntax.tree import Node

_HOLE = re.compile(r"\$[abc]\b")
_OPERATION = ("binary", "conditional", "not", "assignment")


@cache
def _parts(pattern: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A pattern as holes and the text between them, and that text's tokens."""
    parts = re.split(f"({_HOLE.pattern})", pattern)
    literal = [token for part in parts[::2] for token in tokens(part)]
    return tuple(filter(None, ("".join(part.split()) for part in parts))), tuple(literal)


def match(pattern: str, node: Node) -> dict[str, Node] | None:
    """What each hole stands for, or None if the node does not have this form."""
    parts, literal = _parts(pattern)
    text = node.text
    if not literal or not node.children or not all(token in text for token in literal):
        return None
    holes = _match(parts, list(node.visible), {})
    # `$a == $b` must not take `x and y == z` apart, so the pattern has to own the top level.
    return holes if holes is not None and not any(n is node for n in holes.values()) else None


def _match(
    parts: Sequence[str], nodes: list[Node], holes: dict[str, Node]
) -> dict[str, Node] | None:
    if not parts or not nodes:
        return holes if not parts and not nodes else None
    part, (first, *rest) = parts[0], nodes
    if _HOLE.fullmatch(part):
        fits = first.named and not first.has("call.arguments", "operator", "label", "block")
        if fits and holes.get(part, first).text == first.text:
            found = _match(parts[1:], rest, holes | {part: first})
            if found is not None:
                return found
    elif not first.children:
        text, part = "".join(first.text.split()), part.lstrip(",")
        if not part:
            return _match(parts[1:], nodes, holes)
        if not part.startswith(text):
            return None
        return _match([*filter(None, [part[len(text) :]]), *parts[1:]], rest, holes)
    elif part == ",":
        return _match(parts[1:], nodes, holes)
    # An operation is opened only at the top: inside, it would be regrouped.
    if first.children and not first.has(*_OPERATION):
        return _match(parts, [*first.visible, *rest], holes)
    return None


def filled(
    pattern: str,
    holes: dict[str, Node],
    node: Node,
    text_of: Callable[[Node], str] = lambda n: n.text,
) -> str:
    """The text to put in place of `node`, with brackets wherever precedence could need them."""

    def fill(found: re.Match[str]) -> str:
        hole = holes[found[0]]
        before, after = pattern[: found.start()].rstrip(), pattern[found.end() :].lstrip()
        is_enclosed = before[-1:] in ("(", "[", ",") and after[:1] in (")", "]", ",")
        is_bare = is_enclosed or pattern == found[0] or not hole.has(*_OPERATION)
        return text_of(hole) if is_bare else f"({text_of(hole)})"

    text = _HOLE.sub(fill, pattern)
    parent = node.parent
    binds_tighter = parent and (
        parent.has("member", "index", "not", "binary") and not _is_logical(parent)
    )
    is_operation = " " in re.sub(r"\([^()]*\)", "", pattern)
    return f"({text})" if binds_tighter and is_operation else text


def _is_logical(node: Node) -> bool:
    return node.operator in ("and", "or", "&&", "||")
