"""Parses a function apart from its file, inside whatever its language needs around one."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import tree_sitter

from builder._syntax.languages import Language, Parsed

# More than this is no piece of recent syntax, but code that the grammar has lost its way in.
_MOST_UNPARSED_LINES = 4
_MOST_RECENT, _MOST_VERSIONS = 32, 3
# Texts that start with so many equal characters are taken for versions of one function.
_HEAD = 20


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
    # The captures of the roles within the function, once they have been wanted.
    roles: dict[str, list[tree_sitter.Node]]


# Several readers want the same text in turn.
_RECENT: dict[tuple[Language, str], Frame] = {}


def framed(language: Language, text: str) -> Frame:
    """The text in the frame that suits it best."""
    if (frame := _RECENT.pop((language, text), None)) is None:
        # Versions of one function come in a row, and only what differs need be parsed.
        latest = islice(reversed(_RECENT), _MOST_VERSIONS)
        alike = (key for key in latest if key[0] is language and key[1][:_HEAD] == text[:_HEAD])
        frame = _best_frame(language, text, next(map(_RECENT.get, alike), None))
        if len(_RECENT) >= _MOST_RECENT:
            del _RECENT[next(iter(_RECENT))]
    _RECENT[language, text] = frame
    return frame


def _best_frame(language: Language, text: str, like: Frame | None) -> Frame:
    tried = []
    for opening, closing in language.settings.frames:
        earlier = like.parsed if like and like.opening == opening else None
        parsed = language.parse_after(earlier, opening + text + closing)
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
    return Frame(opening, closing, parsed, captures, function, errors, {})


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
