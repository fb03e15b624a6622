"""Finds a file's functions by indentation, which is some thirty times as fast as parsing it.

A language whose nesting shows in its indentation gives the pattern `landmarks`. It matches a
newline and the heading of a class or a function, and has the groups `indent`, `name`, and
`function` for the keyword that starts one. Where indentation may mislead, the grammar decides.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import accumulate, repeat
from typing import NamedTuple

from builder._syntax.languages import Settings

_DECORATOR = "@"
_BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"))


class MisleadingIndentationError(Exception):
    """A line may stand further left than the block that it belongs to."""


class Block(NamedTuple):
    """A class or a function, on the lines from `start` up to `end`."""

    # Those of the blocks around it, and then its own.
    names: tuple[str, ...]
    is_function: bool
    start: int
    end: int
    outer: "Block | None"


class Landmarks:
    def __init__(self, settings: Settings, text: str, lines: list[str]) -> None:
        self._settings, self._lines = settings, lines
        self._text = text = "\n" + text
        if "\t" in text and "\n  " in text:
            raise MisleadingIndentationError
        self._quotes = quotes = _long_quotes(settings, text)
        found = re.finditer(settings.landmarks, text)
        self._headings = [each for each in found if not bisect_right(quotes, each.start()) % 2]
        # The offset of the newline before each heading, and the heading's line.
        self._offsets = offsets = [each.start() for each in self._headings]
        self._rows = list(accumulate(map(text.count, repeat("\n"), [0, *offsets], offsets)))
        self._blocks: dict[int, Block] = {}
        self._starts: dict[int, int] = {}

    def functions_named(self, name: str) -> list[Block]:
        blocks = map(self._block, self._by_name.get(name, ()))
        return [block for block in blocks if block.is_function]

    def functions_around(self, lines: Iterable[int]) -> list[Block]:
        """Those that hold any of the lines, in the file's order."""
        found = {block for line in lines for block in self._around(line) if block.is_function}
        return sorted(found, key=lambda block: block.start)

    def lines_around(self, wanted: Iterable[int]) -> set[int]:
        """The functions, or the stretches between two, with these lines: enough to parse them."""
        found: set[int] = set()
        for line in wanted:
            if line not in found:
                found.update(range(*self._stretch(line)))
                # What stands outside functions is named after its classes.
                if not any(block.is_function for block in self._around(line)):
                    found.update(*(self._heading_lines(block) for block in self._around(line)))
        return found

    def _heading_lines(self, block: Block) -> range:
        first = last = self._rows[bisect_left(self._rows, block.start)]
        while last + 1 < block.end and self._lines[last].rstrip().endswith(("(", ",")):
            last += 1
        return range(first, last + 1)

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for index, heading in enumerate(self._headings):
            found.setdefault(heading["name"], []).append(index)
        return found

    def _stretch(self, line: int) -> tuple[int, int]:
        if functions := [block for block in self._around(line) if block.is_function]:
            return functions[-1].start, functions[-1].end
        index, start = self._last_before(line), 0
        for block in _outwards(self._block(index) if index >= 0 else None):
            start = max(start, block.end if block.end <= line else block.start)
        return start, self._start(index + 1) if index + 1 < len(self._rows) else len(self._lines)

    def _around(self, line: int) -> list[Block]:
        index, found = self._last_before(line), []
        block = self._block(index) if index >= 0 else None
        while block:
            if line < block.end:
                found.append(block)
            block = block.outer
        return found

    def _last_before(self, line: int) -> int:
        """The last heading that starts, with its decorators, on or before a line."""
        index = bisect_right(self._rows, line)
        return index if index < len(self._rows) and self._start(index) <= line else index - 1

    def _block(self, index: int) -> Block:
        if index not in self._blocks:
            heading, row, outer = self._headings[index], self._rows[index], None
            if depth := len(heading["indent"]):
                above = index - 1
                while above >= 0 and len(self._headings[above]["indent"]) >= depth:
                    above -= 1
                blocks = _outwards(self._block(above) if above >= 0 else None)
                outer = next((block for block in blocks if row < block.end), None)
            names = (*(outer.names if outer else ()), heading["name"])
            is_function = bool(heading["function"])
            self._blocks[index] = Block(
                names, is_function, self._start(index), self._end(index), outer
            )
        return self._blocks[index]

    def _start(self, index: int) -> int:
        """The line of a heading's first decorator."""
        if index in self._starts:
            return self._starts[index]
        indent, offset = self._headings[index]["indent"], self._offsets[index]
        first = above = offset
        floor = self._offsets[index - 1] if index else 0
        while (above := self._text.rfind(f"\n{indent}{_DECORATOR}", floor, above)) >= 0:
            if not bisect_right(self._quotes, above) % 2:
                if self._next_statement(above, len(indent)) != first:
                    break
                first = above
        self._starts[index] = self._rows[index] - self._text.count("\n", first, offset)
        return self._starts[index]

    def _end(self, index: int) -> int:
        """Comments at a block's end belong to it as far as they are indented like its code."""
        offset, row, lines = self._offsets[index], self._rows[index], self._lines
        depth, comment = len(self._headings[index]["indent"]), self._settings.line_comment
        following = self._next_statement(offset, depth)
        end = stop = row + self._text.count("\n", offset, following)
        while following := self._text.rfind("\n", 0, following):
            text = lines[end - 1].lstrip()
            if (text and not text.startswith(comment)) or bisect_right(self._quotes, following) % 2:
                break
            end -= 1
        for number in range(end, stop):
            if text := lines[number].lstrip():
                if len(lines[number]) - len(text) <= depth:
                    break
                end = number + 1
        return end

    def _next_statement(self, offset: int, depth: int) -> int:
        """The offset of the next line that starts a statement and is indented at most so far."""
        text, search = self._text, _line_within(depth, self._settings.line_comment).search
        found = search(text, offset + 1)
        while found and (passed := bisect_right(self._quotes, found.start())) % 2:
            found = search(text, self._quotes[passed])
        if not found:
            return len(text)
        end = found.start()
        if found[1] == _DECORATOR or self._offsets[bisect_right(self._offsets, end) - 1] == end:
            return end
        is_open = (text.count(a, offset, end) != text.count(b, offset, end) for a, b in _BRACKETS)
        if text[end - 1] == "\\" or any(is_open):
            raise MisleadingIndentationError
        return end


def _outwards(block: Block | None) -> Iterator[Block]:
    while block:
        yield block
        block = block.outer


@cache
def _line_within(depth: int, comment: str) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]{{0,{depth}}}+(?!{re.escape(comment)})([^\s)\]}}])")


@cache
def _closed_code(comment: str) -> re.Pattern[str]:
    """The start of a line that leaves no short string or comment open."""
    strings = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'"""
    return re.compile(rf"""(?:(?!{re.escape(comment)})[^"']|{strings})*+""")


def _long_quotes(settings: Settings, text: str) -> list[int]:
    """The offsets at which long strings open and close, in turn."""
    found: list[int] = []
    ahead = {quote: at for quote in settings.long_quotes if (at := text.find(quote)) >= 0}
    done, is_closed = 0, _closed_code(settings.line_comment).fullmatch
    while ahead:
        quote = min(ahead, key=ahead.__getitem__) if len(ahead) > 1 else next(iter(ahead))
        start = ahead[quote]
        if start >= done and is_closed(text, max(text.rfind("\n", 0, start), done), start):
            end = text.find(quote, start + len(quote))
            while end > 0 and text[end - 1] == "\\" and _is_escaped(text, end):
                end = text.find(quote, end + 1)
            if end < 0:
                raise MisleadingIndentationError
            found += (start, end)
            done = end + len(quote)
        ahead[quote] = text.find(quote, max(done, start + 1))
        if ahead[quote] < 0:
            del ahead[quote]
    return found


def _is_escaped(text: str, offset: int) -> bool:
    before = text[text.rfind("\n", 0, offset) : offset]
    return bool((len(before) - len(before.rstrip("\\"))) % 2)
