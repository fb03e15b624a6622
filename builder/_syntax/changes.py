"""The difference between two versions of a function, as the smallest subtrees that differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from builder._syntax.canonical import shape
from builder._syntax.folds import FoldError
from builder._syntax.tree import Function, Node


@dataclass(frozen=True)
class Change:
    """Neighbouring children of one node, and those that replace them. Either may be empty."""

    parent: Node
    old: tuple[Node, ...]
    new: tuple[Node, ...]
    # Where the change starts in the old text.
    offset: int

    @property
    def pair(self) -> tuple[Node, Node] | None:
        """The two nodes, if one node replaces one other."""
        return (self.old[0], self.new[0]) if len(self.old) == len(self.new) == 1 else None

    @property
    def is_of_statements(self) -> bool:
        return self.parent.has("block")


def changes(before: Function, after: Function) -> list[Change]:
    found = list(_within(before.root, after.root))
    changed = (node for each in found for node in (*each.old, *each.new)) if before.folds else ()
    if hidden := [folded.text for node in changed for folded in node.find("folded")]:
        raise FoldError(*hidden)
    return found


def copy_inside(outer: Node, inner: Node) -> Node | None:
    """The part of `outer` that is the same code as `inner`, as when `x` becomes `int(x)`."""
    wanted = shape(inner)
    if wanted == shape(outer) or wanted not in shape(outer):
        return None
    return next((node for node in outer.walk() if shape(node) == wanted), None)


def _within(old: Node, new: Node) -> Iterator[Change]:
    left, right = (
        [child for child in (node.operands if node.has("block") else node.visible) if shape(child)]
        for node in (old, new)
    )
    matcher = SequenceMatcher(None, [*map(shape, left)], [*map(shape, right)], autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag == "equal":
            continue
        removed, added = left[start:end], right[new_start:new_end]
        if len(removed) != len(added):
            offset = removed[0].start if removed else left[start - 1].end if start else old.start
            yield Change(old, tuple(removed), tuple(added), offset)
            continue
        for one, other in zip(removed, added, strict=True):
            if _correspond(one, other):
                yield from _within(one, other)
            else:
                yield Change(old, (one,), (other,), one.start)


def _correspond(old: Node, new: Node) -> bool:
    """Whether two nodes are one construct with different parts, so that it pays to look inside."""
    if old.type != new.type or not old.children or not new.children:
        return False
    if old.has("block", "group", "call.arguments"):
        return True
    return not copy_inside(new, old) and not copy_inside(old, new)
