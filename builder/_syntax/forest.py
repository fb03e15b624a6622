"""Versions of a function, parsed to be compared and then dropped."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from builder._records import Edit
from builder._syntax.folds import FoldError, Folds
from builder._syntax.frames import framed
from builder._syntax.languages import Language
from builder._syntax.lines import apply_edits, indentation, line_hunks
from builder._syntax.messages import messages_in
from builder._syntax.tree import Function, Node, function_in

T = TypeVar("T")
# Each unfolds what the last one lacked. After them nothing is folded.
_TRIES = 2
# Its text follows the statement, and would be read as code if that were folded.
_HERE_DOCUMENT = re.compile(r"""<<[-~<]?['"`]?[A-Za-z_]""")


class Forest:
    """None of its nodes may be used after `close`."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._grown: list[Function] = []
        # Of the comparison under way.
        self._versions: dict[str, Function | None] = {}
        self._first: Function | None = None
        self._folds = Folds(language, "")

    def compare(self, before: str, after: str, analyse: Callable[[str, str], T]) -> T:
        """Runs an analysis that parses two versions, and mixtures of them. It may run again.

        It is handed the versions with what they share folded.
        """
        old = before.split("\n")
        hunks = line_hunks(old, after.split("\n"))
        touched = _touched_lines(self._language, old, hunks)
        for _ in range(_TRIES):
            if not (folds := Folds(self._language, before, sorted(touched))):
                break
            self._begin(folds)
            try:
                return analyse(folds.text, "\n".join(apply_edits(folds.text.split("\n"), hunks)))
            except FoldError as error:
                if touched.issuperset(wanted := _lines_wanted(error, folds, old)):
                    break
                touched |= wanted
        self._begin(Folds(self._language, before))
        return analyse(before, after)

    def parse(self, text: str) -> Function | None:
        if text not in self._versions:
            frame = framed(self._language, text)
            function = self._versions[text] = function_in(self._language, text, frame, self._folds)
            if function:
                self._grown.append(function)
                self._first = self._first or function
            if self._folds:
                if not function or not self._first or function.unparsed:
                    raise FoldError
                _require_sound_folds(self._first, function)
        return self._versions[text]

    def close(self) -> None:
        """Unlinks the parents, which is far cheaper than having the collector find the cycles."""
        nodes = [function.root for function in self._grown]
        for node in nodes:
            node.parent = None
            nodes += node.children
        self._grown.clear()
        self._begin(Folds(self._language, ""))

    def _begin(self, folds: Folds) -> None:
        self._versions, self._first, self._folds = {}, None, folds


def _touched_lines(language: Language, old: list[str], hunks: Iterable[Edit]) -> set[int]:
    """Those of the hunks, and their like, with which a hunk could be aligned in another way."""
    texts, rows = set[str](), set[int]()
    for hunk in hunks:
        texts.update(old[hunk.start : hunk.end], hunk.added)
        rows.update(range(hunk.start, hunk.end))
        if _margins(old[hunk.start : hunk.end]) != _margins(hunk.added):
            # The block above may have gained or lost its last statement.
            above = ((row, old[row].strip()) for row in range(hunk.start)[::-1])
            comment = language.settings.line_comment
            rows.add(next((row for row, line in above if line and not line.startswith(comment)), 0))
        if hunk.start == hunk.end:
            rows.add(max(hunk.start - 1, 0))
    texts.discard("")
    # Logging does not count as code.
    logs = re.compile(language.settings.logging).match
    return rows | {
        row
        for row, line in enumerate(old)
        if line in texts or logs(line.lstrip()) or ("<<" in line and _HERE_DOCUMENT.search(line))
    }


def _margins(lines: Iterable[str]) -> list[int]:
    return [len(indentation(line)) for line in lines]


def _lines_wanted(error: FoldError, folds: Folds, old: list[str]) -> set[int]:
    marked = (folds.marks.get(piece.partition("(")[0], ()) for piece in error.args)
    named = {row for row in folds.rows if any(map(old[row].__contains__, error.args))}
    return named.union(*marked)


def _require_sound_folds(first: Function, other: Function) -> None:
    folds = other.folds
    found = (node for node in other.find("folded") if _is_whole_statement(node))
    if astray := folds.marks.keys() - {node.text.partition("(")[0] for node in found}:
        raise FoldError(*astray)
    old, new = first.bound_names, other.bound_names
    # A variable may have been renamed.
    if old - new and new - old and (any(map(folds.hides, old ^ new)) or folds.reflects):
        raise FoldError(*old ^ new)
    messages_in(other)


def _is_whole_statement(node: Node) -> bool:
    return node.is_statement or bool(
        node.parent and node.parent.is_statement and node.parent.start == node.start
    )
