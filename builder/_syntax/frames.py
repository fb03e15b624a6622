"""Parses a function apart from its file, inside whatever its language needs around one."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import tree_sitter

from builder._syntax.languages import Language
from builder._syntax.lineages import Parsed

# More than this is no piece of recent syntax, but code that the grammar has lost its way in.
_MOST_UNPARSED_LINES = 4
# Texts that start with so many equal characters are taken for versions of one function.
_HEAD = 40


class Frame(NamedTuple):
    opening: str
    closing: str
    parsed: Parsed
    # Those of the outline.
    captures: dict[str, list[tree_sitter.Node]]
    # None if the text is not one whole function.
    function: tree_sitter.Node | None
    # The lines of the text that the grammar cannot read, counted from 0.
    errors: list[int]


# Several readers want the same text in turn.
@lru_cache(maxsize=32)
def framed(language: Language, text: str) -> Frame:
    """The text in the frame that suits it best."""
    tried = []
    for opening, closing in language.settings.frames:
        parsed = language.parse_version(opening + text[:_HEAD], opening + text + closing)
        tried.append((opening, closing, parsed))
        if not parsed.has_error and (frame := _read(language, text, *tried[-1])).function:
            return frame
    frames = [_read(language, text, *each) for each in tried]
    for frame in frames:
        if not frame.errors and (constant := _constant(language, text, frame)):
            return frame._replace(function=constant)
    return min(
        frames, key=lambda frame: (bool(frame.errors), not frame.function, len(frame.errors))
    )


def first_sound_parse(language: Language, text: str) -> tuple[str, tree_sitter.Node] | None:
    """The opening of the first frame in which the text has no error, and its tree there."""
    for opening, closing in language.settings.frames:
        if not (tree := language.parse(opening + text + closing)).has_error:
            return opening, tree
    return None


def host_of(language: Language, callback: tree_sitter.Node) -> tree_sitter.Node | None:
    """The statement that hands an anonymous function over, which stands for it as a function."""
    node = callback.parent
    while node and node.type not in language.settings.callback_hosts:
        node = node.parent
    return node


def _read(language: Language, text: str, opening: str, closing: str, parsed: Parsed) -> Frame:
    tree = parsed.tree.root_node
    captures = tree_sitter.QueryCursor(language.outline_query).captures(tree)
    first, last = opening.count("\n"), text.count("\n")
    errors = sorted({min(max(row - first, 0), last) for row in _error_rows(tree)})
    hosts = (host_of(language, each) for each in captures.get("callback", []))
    function = None
    for nodes in (captures.get("function", []), filter(None, hosts)):
        starting = (node for node in nodes if node.start_point.row == first)
        function = function or max(starting, key=_size, default=None)
    if function and errors:
        is_cut_short = function.end_point.row - first < text.rstrip().count("\n")
        if is_cut_short or len(errors) > _MOST_UNPARSED_LINES:
            function = None
    return Frame(opening, closing, parsed, captures, function, errors)


def _constant(language: Language, text: str, frame: Frame) -> tree_sitter.Node | None:
    """The declaration that is the whole text, which stands for a function."""
    first = frame.opening.count("\n")
    last = first + text.rstrip().count("\n")
    nodes = [frame.parsed.tree.root_node]
    for node in nodes:
        if node.start_point.row <= first and node.end_point.row >= last:
            if node.type in language.settings.constants and node.start_point.row == first:
                return node
            nodes += node.named_children
    return None


def _size(node: tree_sitter.Node) -> int:
    return node.end_byte - node.start_byte


def _error_rows(tree: tree_sitter.Node) -> Iterator[int]:
    pending = [tree] * tree.has_error
    while pending:
        node = pending.pop()
        below = [] if node.is_error else [child for child in node.children if child.has_error]
        if not below:
            yield from range(node.start_point.row, node.end_point.row + 1)
        pending += below
