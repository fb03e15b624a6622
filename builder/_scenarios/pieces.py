"""Cuts a source file into the pieces that can be shown, or left out, one by one."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from builder._scenarios.dialects.base import Dialect, Import
from builder._syntax.lines import splice
from builder._syntax.tree import Node

# A piece's file, its name, and how many of that name come before it. Equal in both versions.
Key = tuple[str, str, int]
# The name of the piece that says what a file hands to those that import it.
EXPORTS = "exports"


@dataclass(eq=False)
class Piece:
    """A function, the heading of a class, or another statement of a file or a class."""

    key: Key
    node: Node
    names: frozenset[str]
    is_function: bool
    owner: "Piece | None"
    imports: Sequence[Import]
    # For a class: its body, and the pieces of that.
    body: Node | None = None
    members: list["Piece"] = field(default_factory=list)
    _texts: dict[tuple[int, int], str] = field(default_factory=dict)

    @property
    def heading(self) -> str:
        """All of its text, but for a class's body."""
        return self.node.source[self.node.start : self.body.start if self.body else self.node.end]

    @property
    def decorators(self) -> str:
        return " ".join(each.text for each in self.node.children if each.type == "decorator")

    def printed(self, start: int, end: int) -> str:
        if (start, end) not in self._texts:
            self._texts[start, end] = _uncommented(self.node, start, end)
        return self._texts[start, end]

    def nodes(self) -> Iterator[Node]:
        return (n for n in self.node.walk() if not (self.body and self.body.holds(n)))


class File:
    def __init__(self, path: str, text: str, dialect: Dialect, root: Node) -> None:
        self.path, self.dialect, self.root = path, dialect, root
        self._starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
        self.pieces: list[Piece] = []
        self._seen: dict[str, int] = {}
        self._bodies: dict[Piece, set[int]] = {}
        self._top = self._cut(root, None)

    def line(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def lines(self, node: Node) -> range:
        return range(self.line(node.start), self.line(node.end - 1) + 1)

    def ran(self, piece: Piece, lines: Collection[int]) -> bool:
        """A function's first line also runs when it is defined, so only its body counts."""
        if piece not in self._bodies:
            found = (n for n in piece.nodes() if n.type in self.dialect.FUNCTIONS and n.operands)
            bodies = (function.operands[-1] for function in found)
            inner = (body.operands if body.has("block") else [body] for body in bodies)
            spans = (range(self.line(s[0].start), self.line(s[-1].end - 1) + 1) for s in inner if s)
            self._bodies[piece] = {number for span in spans for number in span}
        return not self._bodies[piece].isdisjoint(lines)

    def printed(self, kept: Collection[Key]) -> str:
        return "\n".join(self._printed(self._top, kept)).strip("\n")

    def _printed(self, pieces: Iterable[Piece], kept: Collection[Key]) -> Iterator[str]:
        for piece in (each for each in pieces if each.key in kept):
            node, body = piece.node, piece.body
            start = self._starts[self.line(node.start) - 1]
            start = start if node.source[start : node.start].isspace() else node.start
            yield from [""] if piece.is_function or body else []
            if body is None:
                yield piece.printed(start, node.end)
                continue
            is_braced = body.text.startswith("{")
            yield piece.printed(start, body.start + is_braced)
            members = list(self._printed(piece.members, kept))
            margin = node.source[start : node.start]
            yield from [*members, margin + "}"] if is_braced else members or [margin + "    ..."]

    def _cut(self, parent: Node, owner: Piece | None) -> list[Piece]:
        pieces = []
        for node in parent.operands:
            name, imports = self.dialect.defined(node), self.dialect.imports(node)
            outer = list(self.dialect.outside_functions(node))
            inner = next(
                (n for n in outer if n.type in self.dialect.FUNCTIONS | self.dialect.CLASSES), None
            )
            names = frozenset([name] if name else [each.name for each in imports] or _given(outer))
            names = (
                frozenset([EXPORTS])
                if node.text.startswith("export default") and not name
                else names
            )
            label = f"{owner.key[1] if owner else ''}.{','.join(sorted(names))}"
            self._seen[label] = self._seen.get(label, -1) + 1
            is_class = bool(name) and inner is not None and inner.type in self.dialect.CLASSES
            is_method = inner is not None and inner.has("assignment.value") and not is_class
            is_function = (bool(name) and not is_class) or is_method
            piece = Piece(
                (self.path, label, self._seen[label]), node, names, is_function, owner, imports
            )
            pieces.append(piece)
            self.pieces.append(piece)
            if is_class and inner and inner.operands[-1].operands:
                piece.body = inner.operands[-1]
                piece.members = self._cut(piece.body, piece)
        return pieces


def _given(nodes: Sequence[Node]) -> set[str]:
    """The names that a statement sets or fills, as `TABLE.pop(key)` does `TABLE`."""
    targets = [n for each in nodes if each.has("assignment.target") for n in each.walk()]
    names = {n.text for n in targets if n.has("name")} | {n.text for n in nodes if n.has("binding")}
    names |= {
        n.text for each in nodes if each.type.startswith("import_") for n in each.find("name")
    }
    is_call = any(each.has("call") for each in nodes[:2])
    first = [n.text for n in nodes if n.has("name")][: None if is_call else 1]
    names = (names or set(first)) - {"prototype", "module"}
    return names - {EXPORTS} or names


def _uncommented(node: Node, start: int, end: int) -> str:
    gaps, strings, stack = [], [], [node]
    while stack:
        each = stack.pop()
        if each.has("comment") or (each.has("docstring") and each.is_statement):
            gaps.append(each)
        else:
            strings += [each] if each.has("string") and "\n" in each.text else []
            stack += (child for child in each.children if child.start < end)
    edits = [(n.start - start, n.end - start, "") for n in gaps if n.end <= end]
    text = splice(node.source[start:end], edits)
    # A blank line within a string is a part of it.
    if any(each.end <= end for each in strings):
        return text.rstrip()
    return "\n".join(line.rstrip() for line in text.split("\n") if line.strip())
