"""Keeps the last tree of each file or function, so that its next version is parsed only in part."""

from collections.abc import Hashable
from itertools import accumulate
from typing import NamedTuple

import tree_sitter
from rapidfuzz.distance import Indel, Postfix, Prefix

# Of the kept sources. A tree is some twenty times as large.
_BYTES = 300_000
# What a tree costs however short its source is.
_LEAST_BYTES = 4000
# A shorter difference is parsed whole, rather than cut into hunks.
_ONE_EDIT_BYTES = 2000


class Parsed(NamedTuple):
    source: bytes
    tree: tree_sitter.Tree

    @property
    def has_error(self) -> bool:
        return self.tree.root_node.has_error


class _Latest:
    def __init__(self) -> None:
        self._parsed: dict[Hashable, Parsed] = {}
        self._size = 0

    def take(self, lineage: Hashable) -> Parsed | None:
        if parsed := self._parsed.pop(lineage, None):
            self._size -= max(len(parsed.source), _LEAST_BYTES)
        return parsed

    def keep(self, lineage: Hashable, parsed: Parsed) -> None:
        self._parsed[lineage] = parsed
        self._size += max(len(parsed.source), _LEAST_BYTES)
        while self._size > _BYTES and len(self._parsed) > 1:
            self.take(next(iter(self._parsed)))


_LATEST = _Latest()


def parse_version(grammar: tree_sitter.Language, lineage: Hashable, source: bytes) -> Parsed:
    """A source with errors is always parsed afresh, so no tree depends on what came before."""
    parsed = earlier = _LATEST.take(lineage)
    if not parsed or parsed.source != source:
        parser, parsed = tree_sitter.Parser(grammar), None
        if earlier and not earlier.has_error:
            parsed = Parsed(source, parser.parse(source, _edited(earlier, source)))
        if not parsed or parsed.has_error:
            parsed = Parsed(source, parser.parse(source))
    _LATEST.keep(lineage, parsed)
    return parsed


def _edited(earlier: Parsed, new: bytes) -> tree_sitter.Tree:
    """A copy of the tree, told which lines differ."""
    old, tree = earlier.source, earlier.tree.copy()
    start = old.rfind(b"\n", 0, Prefix.similarity(old, new)) + 1
    tail = min(Postfix.similarity(old, new), len(old) - start, len(new) - start)
    old, new, first = (
        old[start : len(old) - tail],
        new[start : len(new) - tail],
        old.count(b"\n", 0, start),
    )
    hunks = [(0, len(old), 0, len(new))]
    if min(len(old), len(new)) > _ONE_EDIT_BYTES:
        lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
        a, b = ([0, *accumulate(map(len, each))] for each in lines)
        opcodes = Indel.opcodes(*lines).as_list()
        hunks = [(a[i], a[j], b[k], b[m]) for tag, i, j, k, m in opcodes if tag != "equal"]
    done = 0
    # From the top down, so that all before a hunk is already as in the new source.
    for old_start, old_end, new_start, new_end in hunks:
        first += new.count(b"\n", done, new_start)
        done, at = new_start, start + new_start
        point = (first, new_start - new.rfind(b"\n", 0, new_start) - 1)
        lost, gained = old[old_start:old_end], new[new_start:new_end]
        tree.edit(
            at, at + len(lost), at + len(gained), point, _after(point, lost), _after(point, gained)
        )
    return tree


def _after(point: tuple[int, int], text: bytes) -> tuple[int, int]:
    rows = text.count(b"\n")
    return point[0] + rows, len(text) - text.rfind(b"\n") - 1 + (0 if rows else point[1])
