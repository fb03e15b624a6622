"""Versions of a function, parsed to be compared and then dropped.

Most of a function is the same in two versions. Such statements can be folded: each is one token,
so that building and comparing the trees takes time in proportion to the change.
"""

import re
from collections.abc import Callable
from itertools import compress
from typing import TypeVar

from builder._syntax.frames import framed
from builder._syntax.languages import Language
from builder._syntax.lines import line_hunks
from builder._syntax.messages import messages_in
from builder._syntax.tree import FoldError, Function, function_in

T = TypeVar("T")
# Each unfolds what the last one lacked. After them nothing is folded.
_TRIES = 2


class Forest:
    """None of its nodes may be used after `close`."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._grown: list[Function] = []
        # Of the comparison under way: its versions, the first one, and the lines that may fold.
        self._versions: dict[str, Function | None] = {}
        self._first: Function | None = None
        self._same: set[str] = set()

    def compare(self, before: str, after: str, analyse: Callable[[], T]) -> T:
        """Runs an analysis that parses two versions, and mixtures of them. It may run again."""
        same = _same_lines(self._language, before, after)
        for _ in range(_TRIES):
            self._begin(same)
            try:
                return analyse()
            except FoldError as error:
                pieces = {piece.strip() for text in error.args for piece in text.split("\n")} - {""}
                same = {line for line in same if not any(map(line.__contains__, pieces))}
        self._begin(set())
        return analyse()

    def parse(self, text: str) -> Function | None:
        if text not in self._versions:
            frame = framed(self._language, text)
            function = self._versions[text] = function_in(self._language, text, frame, self._same)
            if function:
                self._grown.append(function)
                self._first = self._first or function
                _require_sound_folds(self._first, function)
        return self._versions[text]

    def close(self) -> None:
        """Unlinks the parents, which is far cheaper than having the collector find the cycles."""
        nodes = [function.root for function in self._grown]
        for node in nodes:
            node.parent = None
            nodes += node.children
        self._grown.clear()
        self._begin(set())

    def _begin(self, same: set[str]) -> None:
        self._versions, self._first, self._same = {}, None, same


def _same_lines(language: Language, before: str, after: str) -> set[str]:
    """The lines that no hunk touches. Logging is left out, since it does not count as code."""
    old = before.split("\n")
    touched = set()
    for hunk in line_hunks(old, after.split("\n")):
        touched.update(old[hunk.start : hunk.end], hunk.added)
        if hunk.end - hunk.start != len(hunk.added):
            # The block above may have gained or lost its last statement.
            touched.add(next(filter(str.strip, reversed(old[: hunk.start])), ""))
    logs = re.compile(language.settings.logging).match
    touched.update(compress(old, map(logs, map(str.lstrip, old))))
    return set(old) - touched | {""}


def _require_sound_folds(first: Function, other: Function) -> None:
    if other.folded != first.folded:
        raise FoldError(*set(other.folded).symmetric_difference(first.folded))
    if other.folded:
        old, new = ({n.text for n in each.find("binding", "parameter")} for each in (first, other))
        # A variable may have been renamed.
        if old - new and new - old and any(map(other.hides, old ^ new)):
            raise FoldError(*old ^ new)
        messages_in(other)
