"""Folds the statements of a function that a change leaves alone, each run of them into one token.

The folded text keeps every line's number, and parses as the whole does. Work on it takes time in
proportion to the change.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby

import tree_sitter

from builder import _limits
from builder._records import Edit
from builder._syntax.frames import first_sound_parse
from builder._syntax.languages import Language
from builder._syntax.lines import has_word
from builder._syntax.roles import Captures

# A fold is written as a call, which is a statement in every language.
_PREFIX = "__fold"
MARK = re.compile(rf"{_PREFIX}\d+\(\s*\)".encode())
# The lines within a fold. A line that a commit adds is seldom the same.
_FILLER = b"\n "
# A run of so few nodes is not worth folding.
_SMALL = 4
# Such a child of a block is a clause of it, or belongs to the statement before.
_NO_STATEMENT = frozenset({"block", "handler", "string", "cosmetic"})


class FoldError(Exception):
    """The answer may lie within a fold. The arguments are its mark, or pieces of its lines."""


class Folds:
    """A function's text, of which only the `touched` lines and those around them must stay."""

    def __init__(self, language: Language, text: str, touched: list[int] | None = None) -> None:
        self.text = text
        # The lines that each mark stands for.
        self.marks: dict[str, range] = {}
        # Every line that is not as it was written.
        self.rows: set[int] = set()
        self._language, self._hidden = language, ""
        self._cuts: list[tuple[int, int]] = []
        self._tree: tree_sitter.Node | None = None
        if touched and _PREFIX not in text and (found := first_sound_parse(language, text)):
            opening, self._tree = found
            self._first = opening.count("\n")
            self._touched = [row + self._first for row in touched]
            self._fold(self._tree, len(opening.encode()))

    def __bool__(self) -> bool:
        return bool(self._cuts)

    def hides(self, name: str) -> bool:
        """Whether a name may be used within a fold."""
        return name in self._hidden and has_word(name, self._hidden)

    def binds(self, name: str) -> bool:
        """Whether a fold declares a name, or assigns to it."""
        return self.hides(name) and name.encode() in self._within("binding", "parameter")

    def require_clear_of(self, edits: Iterable[Edit]) -> None:
        """An edit has to hold for the text as it was written too."""
        for edit in edits:
            is_inside = edit.start - 1 in self.rows and edit.start in self.rows
            is_cut = is_inside or not self.rows.isdisjoint(range(edit.start, edit.end))
            if is_cut or any(_PREFIX in line for line in edit.added):
                raise FoldError

    @property
    def reflects(self) -> bool:
        """Whether a fold may use any local, as `eval` does."""
        return bool(self._within("reflection"))

    def _within(self, *roles: str) -> list[bytes | None]:
        nodes = (node for role in roles for node in self._captures.get(role, ()))
        return [n.text for n in nodes if any(a <= n.start_byte < b for a, b in self._cuts)]

    @cached_property
    def _captures(self) -> Captures:
        return self._language.roles.captures(self._tree) if self._tree else {}

    def _fold(self, tree: tree_sitter.Node, shift: int) -> None:
        source, pieces, hidden, done = self.text.encode(), list[bytes](), [], 0
        for first, last, is_statement in self._runs(tree, 0, is_outermost=True):
            start, end = first.start_byte - shift, last.end_byte - shift
            end = start + len(source[start:end].rstrip())
            row, breaks = first.start_point.row - self._first, source.count(b"\n", start, end)
            mark = f"{_PREFIX}{len(self.marks)}" * is_statement
            pieces += source[done:start], b"%b(%b)" % (mark.encode(), _FILLER * breaks)
            if is_statement:
                self.marks[mark] = range(row, row + breaks + 1)
                pieces.append(b"" if source.startswith(b";", end) else b";")
            self.rows.update(range(row, row + breaks + 1))
            self._cuts.append((first.start_byte, last.end_byte))
            hidden.append(source[start:end])
            done = end
        self.text = b"".join([*pieces, source[done:]]).decode()
        self._hidden = b"\n".join(hidden).decode()

    def _runs(
        self, node: tree_sitter.Node, depth: int, is_outermost: bool
    ) -> Iterator[tuple[tree_sitter.Node, tree_sitter.Node, bool]]:
        """The first and the last node of each fold, and whether they are statements."""
        if depth > _limits.NESTING:
            return
        rules = self._language.roles
        is_block = node.type in rules.blocks
        if is_outermost and not is_block and (heading := node.child_by_field_name("parameters")):
            is_outermost, is_above = False, heading.end_point.row < self._touched[0]
            if is_above and heading.child_count > 2 and heading.children[0].type == "(":
                yield heading, heading, False

        def can_fold(child: tree_sitter.Node) -> bool:
            # A node is no deeper than it is large, so a folded one hides no deep nesting.
            is_shallow = child.descendant_count + depth < _limits.NESTING
            return is_shallow and self._is_alone(child) and _NO_STATEMENT.isdisjoint(roles(child))

        def roles(child: tree_sitter.Node) -> frozenset[str]:
            return rules.by_type[child.type]

        children = [child for child in node.named_children if not child.is_extra or roles(child)]
        for folds, group in groupby(children, can_fold) if is_block else [(False, iter(children))]:
            run = list(group)
            if folds and (run[1:] or run[0].descendant_count > _SMALL):
                yield run[0], run[-1], True
            for child in () if folds else run:
                if child.descendant_count > 2 * _SMALL:
                    yield from self._runs(child, depth + 1, is_outermost and not is_block)

    def _is_alone(self, node: tree_sitter.Node) -> bool:
        index = bisect_left(self._touched, node.start_point.row)
        return index == len(self._touched) or self._touched[index] > node.end_point.row
