"""Cuts the change to a file into hunks that can be applied apart from one another."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from builder._defects.files import ChangedFile
from builder._syntax.lines import added_lines, has_word, line_hunks
from builder._syntax.outline import Outline, SourceFile, Span

_NAME = re.compile(r"[^\W\d]\w*")
# So many lines that are replaced one for one can be chosen one by one.
_SINGLE_LINES = 3


class Hunk(NamedTuple):
    path: str
    # Its lines in the file before the commit, and after it.
    old: range
    new: range
    # An inert hunk holds only comments, or the tests that stand in a source file.
    kind: Literal["code", "import", "inert"]
    # The function or constant that it changes, or "".
    symbol: str
    # The names in its code, before and after.
    old_names: frozenset[str]
    new_names: frozenset[str]
    # What it imports or defines, and what it no longer does.
    brings: frozenset[str] = frozenset()
    removes: frozenset[str] = frozenset()


def names_in(text: str) -> frozenset[str]:
    return frozenset(_NAME.findall(text))


class _Side:
    """One version of a file as rows. Each changed definition is one row, so none is cut across."""

    def __init__(
        self, file: SourceFile, outline: Outline, lasting: list[Span], own: list[Span], tag: str
    ) -> None:
        self.file, self.outline, self.own = file, outline, own
        whole = {span.start: (span.end, f"\0{tag} {span.start}") for span in own}
        whole |= {span.start: (span.end, f"\0{number}") for number, span in enumerate(lasting)}
        self.rows: list[str] = []
        self._starts = [0]
        while (line := self._starts[-1]) < len(file.lines):
            # A formatter aligns the neighbours of a new field anew.
            end, row = whole.get(line) or (line + 1, re.sub(r"(?<=\S)\s+", " ", file.lines[line]))
            self.rows.append(row)
            self._starts.append(end)

    def lines_of(self, start: int, end: int) -> range:
        return range(self._starts[start], self._starts[end])

    def kind_of(self, line: int) -> str:
        text = self.file.lines[line].strip()
        # Attributes and pragmas are marked as imports too.
        if line in self.outline.imports and text and text[0] not in "#@":
            return "import"
        return "code" if text and line not in self.outline.inert else "inert"

    def trimmed(self, lines: range) -> range:
        """Without the inert lines at either end."""
        code = [line for line in lines if self.kind_of(line) != "inert"]
        return range(code[0], code[-1] + 1) if code else range(lines.start, lines.start)

    def names(self, lines: range) -> frozenset[str]:
        code = (self.file.lines[line] for line in lines if self.kind_of(line) != "inert")
        return names_in("\n".join(code))

    def defined(self, lines: range, other: "_Side") -> frozenset[str]:
        """The functions in these lines, and the names beside them that the other side lacks."""
        spans = [span for span in self.own if span.start in lines]
        beside = (n for n in lines if not any(span.start <= n < span.end for span in spans))
        names = {name for line in beside for name in self.names(range(line, line + 1))}
        fresh = {name for name in names if not has_word(name, other.file.text)}
        return frozenset(fresh | {span.name for span in spans})

    def are_whole(self, lines: range) -> bool:
        """Whether each line closes the brackets that it opens."""
        texts = (self.file.lines[line] for line in lines)
        return all(sum(map(text.count, "({")) == sum(map(text.count, ")}")) for text in texts)


def hunks_of(file: ChangedFile) -> list[Hunk]:
    """In the order of the file."""
    return list(_Cutter(file).hunks())


class _Cutter:
    def __init__(self, file: ChangedFile) -> None:
        found, (old, new) = file.functions, file.outlines
        self._path, self._pairs = file.change.path, found.pairs
        self._old = _Side(file.before, old, [p[0] for p in found.pairs], found.removed, "old")
        self._new = _Side(file.after, new, [p[1] for p in found.pairs], found.added, "new")

    def hunks(self) -> Iterator[Hunk]:
        old, new = self._old, self._new
        edits, done = line_hunks(old.rows, new.rows), 0
        for edit, added in zip(edits, added_lines(edits), strict=True):
            yield from self._in_rows(old.rows[done : edit.start])
            lines = old.lines_of(edit.start, edit.end), new.lines_of(added.start, added.stop)
            yield from self._between_definitions(*lines)
            done = edit.end
        yield from self._in_rows(old.rows[done:])

    def _in_rows(self, rows: list[str]) -> Iterator[Hunk]:
        for before, after in (self._pairs[int(row[1:])] for row in rows if row[:1] == "\0"):
            edits = line_hunks(
                self._old.file.lines[before.start : before.end],
                self._new.file.lines[after.start : after.end],
            )
            for edit, added in zip(edits, added_lines(edits), strict=True):
                old = range(before.start + edit.start, before.start + edit.end)
                new = range(after.start + added.start, after.start + added.stop)
                is_single = len(old) == len(new) <= _SINGLE_LINES
                pieces = zip(_each(old), _each(new), strict=True) if is_single else [(old, new)]
                yield from (self._hunk(*piece, before.symbol) for piece in pieces)

    def _between_definitions(self, old: range, new: range) -> Iterator[Hunk]:
        """What is taken out and what is put in are parted, unless one is a form of the other."""
        whole = self._hunk(old, new)
        if whole.kind == "import":
            is_one = bool(whole.old_names & whole.new_names)
            is_one |= not (self._old.are_whole(old) and self._new.are_whole(new))
        else:
            sides = ((self._old, old), (self._new, new))
            has_definitions = any(span.start in lines for side, lines in sides for span in side.own)
            is_one = bool(whole.old_names and whole.new_names) and not has_definitions
        if is_one or whole.kind == "inert":
            yield whole
            return
        for lines in self._pieces(self._old, old, whole):
            yield self._hunk(lines, new[:0])
        for lines in self._pieces(self._new, new, whole):
            yield self._hunk(range(old.stop, old.stop), lines)

    def _pieces(self, side: _Side, lines: range, whole: Hunk) -> list[range]:
        if whole.kind == "import":
            return _each(lines)
        code = side.trimmed(lines)
        cuts = pairwise([lines.start, code.start, code.stop, lines.stop])
        return [range(start, end) for start, end in cuts if start < end]

    def _hunk(self, old: range, new: range, symbol: str = "") -> Hunk:
        kinds = {*map(self._old.kind_of, old), *map(self._new.kind_of, new)} - {"inert"}
        before, after = self._old.names(old), self._new.names(new)
        hunk = Hunk(self._path, old, new, "code" if kinds else "inert", symbol, before, after)
        if symbol or not kinds or (before and after and "code" in kinds):
            return hunk
        if "code" not in kinds:
            return hunk._replace(kind="import", brings=after - before, removes=before - after)
        brings, removes = self._new.defined(new, self._old), self._old.defined(old, self._new)
        return hunk._replace(brings=brings, removes=removes)


def _each(lines: range) -> list[range]:
    return [range(line, line + 1) for line in lines]
