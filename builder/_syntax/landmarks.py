"""Cuts a file down to the definitions around some lines, so that little needs parsing.

A language whose nesting shows in its indentation gives a pattern with three named groups:
`container` starts a class, `prefix` a decorator, and `whole` any other block. The pattern's
other branches step over text, such as long strings, in which these must not be sought.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple


class _Mark(NamedTuple):
    line: int
    indent: int
    kind: str


class Landmarks:
    def __init__(self, pattern: str, text: str) -> None:
        self._marks = [_Mark(0, 0, "whole")]
        line, offset = -1, 0
        # Each landmark starts at a newline, which the regex engine finds quickly.
        text = "\n" + text
        for match in re.finditer(pattern, text):
            if kind := match.lastgroup:
                start = match.start(kind)
                line += text.count("\n", offset, start)
                offset = start
                self._marks.append(_Mark(line, start - match.start() - 1, kind))
        self._lines = [mark.line for mark in self._marks]

    def starts_function(self, line: int) -> bool:
        mark = self._marks[bisect_right(self._lines, line) - 1]
        return mark.line == line and mark.kind == "whole"

    def excerpt(self, lines: list[str], wanted: Iterable[int]) -> str:
        """The file with everything blanked that does not enclose a wanted line."""
        kept = [""] * len(lines)
        for index in {bisect_right(self._lines, line) - 1 for line in wanted}:
            for start, end in self._pieces(index, len(lines)):
                kept[start:end] = lines[start:end]
        return "\n".join(kept).rstrip("\n") + "\n"

    def _pieces(self, index: int, line_count: int) -> list[tuple[int, int]]:
        """The outermost block around a landmark, and the first line of each class around that."""
        marks = self._marks
        while marks[index].kind == "prefix" and index + 1 < len(marks):
            index += 1
        headings: list[tuple[int, int]] = []
        indent = marks[index].indent
        for above in range(index - 1, -1, -1):
            if indent == 0:
                break
            if marks[above].indent < indent:
                indent = marks[above].indent
                if marks[above].kind == "container":
                    headings.append((marks[above].line, marks[above].line + 1))
                else:
                    index, headings = above, []
        mark = marks[index]
        # A class's own lines end at its first member.
        later = (m for m in marks[index + 1 :] if m.indent <= mark.indent or mark.kind != "whole")
        end = next((m.line for m in later), line_count)
        while index and marks[index - 1].kind == "prefix":
            index -= 1
        return [*headings, (marks[index].line, end)]
