"""Which parts of a function can be changed, and which statements can be moved or dropped."""

import re
from collections.abc import Sequence
from itertools import takewhile

from builder._syntax.canonical import shape
from builder._syntax.changes import Change
from builder._syntax.lines import added_lines, line_hunks
from builder._syntax.messages import is_logging, messages_in
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node, once_per_function


@once_per_function
def mutable_nodes(function: Function) -> list[Node]:
    """Those whose change could matter: in the body, and not in a log or a message."""
    muted = [*messages_in(function), *(s for s in function.statements if is_logging(function, s))]
    silent = {inner for node in muted for inner in node.walk()}
    return [node for node in function.nodes if node not in silent and node.statement]


def written_nodes(fixed: Function, changes: Sequence[Change]) -> list[Node]:
    """The mutable nodes of a fixed function that hold a token which the fix wrote."""
    written: set[Node] = set()
    for change in changes:
        old, new = (
            [leaf for node in side for leaf in node.leaves()] for side in (change.old, change.new)
        )
        for added in added_lines(line_hunks([*map(shape, old)], [*map(shape, new)])):
            for leaf in new[added.start : added.stop]:
                written.update((leaf, *takewhile(lambda n: not n.has("block"), leaf.ancestors())))
    return [node for node in mutable_nodes(fixed) if node in written]


def is_plain_use(node: Node) -> bool:
    """Whether a name is only read. Which error is raised or caught is plain from its line."""
    is_error = re.search(r"(?:Error|Exception)$", node.text)
    roles = ("binding", "parameter", "shorthand", "label")
    return not node.children and not is_error and not node.has(*roles)


def stands_alone(node: Node) -> bool:
    """Whether a node has its lines to itself, but for a comment after it."""
    start, end = whole_lines(node, node)
    before, after = node.source[start : node.start], node.source[node.end : end]
    return not before.strip() and bool(re.fullmatch(r"[\s;]*((#|//|/\*).*)?", after))


def whole_lines(first: Node, last: Node) -> tuple[int, int]:
    """The range from the start of one node's line to the end of another's."""
    text = first.source
    return text.rfind("\n", 0, first.start) + 1, (text + "\n").index("\n", last.end - 1)


def declares_for_later(function: Function, statements: Sequence[Node]) -> bool:
    """Whether later code needs a name that these neighbouring statements declare."""
    start, end = statements[0].start, statements[-1].end
    return any(
        start <= local.binding.start < end <= local.occurrences[-1].start
        for local in scopes_of(function).locals
        if local.occurrences
    )
