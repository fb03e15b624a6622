"""Cuts a file down to the definitions around some lines, so that little needs parsing.

A language whose nesting shows in its indentation gives a pattern that starts at a newline and has
four named groups: `container` starts a class, `function` a function, `prefix` a decorator, and
`block` any other block at the top level.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise

import msgspec

from builder._syntax.languages import Settings


class _Mark(msgspec.Struct):
    line: int
    indent: int
    kind: str
    offset: int


class Landmarks:
    def __init__(self, settings: Settings, text: str) -> None:
        self._text = text = "\n" + text
        self._quotes = settings.long_quotes
        self._marks = [_Mark(0, 0, "block", 0)]
        line, offset = -1, 0
        for match in re.finditer(settings.landmarks, text):
            kind = match.lastgroup or ""
            start = match.start(kind)
            line += text.count("\n", offset, start)
            offset = start
            self._marks.append(_Mark(line, start - match.start() - 1, kind, start))
        self._lines = [mark.line for mark in self._marks]

    def starts_function(self, line: int) -> bool:
        mark = self._marks[bisect_right(self._lines, line) - 1]
        return mark.line == line and mark.kind == "function"

    def excerpt(self, lines: list[str], wanted: Iterable[int]) -> str | None:
        """The file with all blanked that encloses no wanted line. None if that is not safe."""
        kept = [""] * len(lines)
        offsets: set[int] = set()
        for index in {bisect_right(self._lines, line) - 1 for line in wanted}:
            headings, first, following = self._around(index)
            offsets.update(mark.offset for mark in (*headings, first))
            for heading in headings:
                kept[heading.line] = lines[heading.line]
            kept[first.line : following] = lines[first.line : following]
        return None if self._any_quoted(offsets) else "\n".join(kept).rstrip("\n") + "\n"

    def _any_quoted(self, offsets: set[int]) -> bool:
        """Whether any offset follows an odd number of long quotes, and so may be in a string."""
        stretches = pairwise([0, *sorted(offsets)])
        return any(
            self._text.count(quote, *each) % 2 for each in stretches for quote in self._quotes
        )

    def _around(self, index: int) -> tuple[list[_Mark], _Mark, int | None]:
        """The classes around a landmark; where the outermost block in them starts, and ends."""
        marks = self._marks
        while marks[index].kind == "prefix" and index + 1 < len(marks):
            index += 1
        headings: list[_Mark] = []
        indent = marks[index].indent
        for above in range(index - 1, -1, -1):
            if indent == 0:
                break
            if marks[above].indent < indent:
                indent = marks[above].indent
                if marks[above].kind == "container":
                    headings.append(marks[above])
                else:
                    index, headings = above, []
        mark = marks[index]
        # A class's own lines end at its first member.
        is_class = mark.kind == "container"
        end = next(
            (m.line for m in marks[index + 1 :] if m.indent <= mark.indent or is_class), None
        )
        while index and marks[index - 1].kind == "prefix":
            index -= 1
        return headings, marks[index], end
