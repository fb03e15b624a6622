"""Differences between texts, by whole lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel, Postfix, Prefix

from builder._records import Edit

_LETTER = re.compile(r"\w")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TOKEN = re.compile(r"[$@]*\w+|[<>=!]=+|&&|\|\||->|=>|::|\S")
# Short strings and comments are matched too, so that a quote in one opens nothing.
# Each branch starts with a plain character, which lets the search skip all others.
_TEXT = re.compile(
    r"(?s)\"\"\".*?\"\"\"|\'\'\'.*?\'\'\'|#(?<=\br#)(#*)\".*?\"#\1|`[^`]*`|/\*.*?\*/"
    r"|<<[-~<]['\"]?(\w+)[^\n]*.*?\n[ \t]*\2\b"
    r"|\"(?:[^\"\\\n]++|\\.)*+\"|'(?:[^'\\\n]++|\\.)*+'|# [^\n]*|// [^\n]*"
)


def tokens(text: str) -> list[str]:
    """A rough split that works on any fragment of any language."""
    return _TOKEN.findall(text)


def word_offsets(word: str, text: str) -> Iterator[int]:
    """Where a word stands whole. Compiling a pattern for each word would cost far more."""
    start = text.find(word) if word else -1
    while start >= 0:
        end = start + len(word)
        if not _LETTER.match(text, end) and not (start and _LETTER.match(text, start - 1)):
            yield start
        start = text.find(word, end)


def has_word(word: str, text: str) -> bool:
    return next(word_offsets(word, text), None) is not None


def words(text: str) -> set[str]:
    """The words in prose or in names, in lower case: `maxSize` holds "max" and "size"."""
    return {word.lower() for word in _WORD.findall(text) if len(word) > 2}


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


@lru_cache(maxsize=4)
def quoted_lines(code: str) -> frozenset[int]:
    """The lines that start inside a long string or comment, in any language."""
    found: set[int] = set()
    line = offset = 0
    for text in _TEXT.finditer(code):
        if "\n" in text[0]:
            line += code.count("\n", offset, text.start())
            offset = text.start()
            found.update(range(line + 1, line + 1 + text[0].count("\n")))
    return frozenset(found)


def shared_ends(before: str, after: str) -> tuple[int, int]:
    """How many whole lines two texts share at their start, and then at their end."""
    head = Prefix.similarity(before, after)
    tail = min(Postfix.similarity(before, after), len(before) - head, len(after) - head)
    # Less one at the end, since the shared start may take in a line that the end also claims.
    return before.count("\n", 0, head), max(before.count("\n", len(before) - tail) - 1, 0)


def line_hunks(
    before: Sequence[str], after: Sequence[str], *, shared: tuple[int, int] = (0, 0)
) -> list[Edit]:
    """The fewest edits that turn one list of lines into the other. See `shared_ends`."""
    hunks: list[Edit] = []
    head, tail = shared
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    for tag, start, end, new_start, new_end in Indel.opcodes(old, new).as_list():
        if tag != "equal":
            start, end, added = start + head, end + head, tuple(new[new_start:new_end])
            if hunks and hunks[-1].end == start:
                previous = hunks.pop()
                start, added = previous.start, previous.added + added
            hunks.append(Edit(start, end, added))
    for index, hunk in enumerate(hunks):
        floor = hunks[index - 1].end + 1 if index else 0
        ceiling = hunks[index + 1].start - 1 if index + 1 < len(hunks) else len(before)
        hunks[index] = _settled(hunk, before, floor, ceiling)
    return hunks


def _settled(hunk: Edit, lines: Sequence[str], floor: int, ceiling: int) -> Edit:
    """An insertion or deletion can slide along equal lines. Stop it around whole statements."""
    if hunk.added and hunk.start != hunk.end:
        return hunk
    block = hunk.added or tuple(lines[hunk.start : hunk.end])
    width = hunk.end - hunk.start
    start = hunk.start
    while start > floor and lines[start - 1] == block[-1]:
        start, block = start - 1, (block[-1], *block[:-1])
    places = [(start, block)]
    while start + width < ceiling and lines[start + width] == block[0]:
        start, block = start + 1, (*block[1:], block[0])
        places.append((start, block))
    start, block = min(places, key=lambda place: _raggedness(place[1]))
    return Edit(start, start + width, block if hunk.added else ())


def _raggedness(block: Sequence[str]) -> tuple[bool, int, int]:
    filled = [line for line in block if line.strip()] or [""]
    closes = bool(re.match(r"\s*([)\]}]|end\b)", filled[0]))
    return closes, len(indentation(filled[0])), len(indentation(filled[-1]))


def apply_edits(lines: Sequence[str], edits: Iterable[Edit]) -> list[str]:
    result = list(lines)
    for edit in sorted(edits, reverse=True):
        result[edit.start : edit.end] = edit.added
    return result


def added_lines(hunks: Iterable[Edit]) -> list[range]:
    """Where each hunk's added lines stand in the new text."""
    ranges, shift = [], 0
    for hunk in hunks:
        ranges.append(range(hunk.start + shift, hunk.start + shift + len(hunk.added)))
        shift += len(hunk.added) - (hunk.end - hunk.start)
    return ranges


def splice(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    """The text with each range of characters replaced. The ranges must not overlap."""
    for start, end, new in sorted(replacements, reverse=True):
        text = text[:start] + new + text[end:]
    return text
