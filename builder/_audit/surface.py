"""Takes questions and options apart as text. Nothing here knows a programming language."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

_TOKEN = re.compile(r"\w+|[-+*/<>=!&|:.]{1,3}|\S")
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|\d+")
_LINE_NUMBER = re.compile(r"\blines? (\d{1,9})\b", re.IGNORECASE)
_HEADING = re.compile(r"^(?![-+])[^\n]{0,200}?\blines? \d+[^:\n]{0,40}: ?", re.I | re.M)
_GUTTER = re.compile(r" *(\d{1,9})(?: ?[|:] ?| |$)")
# Comparing two texts costs the product of their lengths.
_COMPARED_CHARACTERS = 2_000


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def words_of(text: str) -> frozenset[str]:
    """The parts of words and names, cut to a stem: `maxRetries` and `retried` share one."""
    return frozenset(word.lower()[:5] for word in _WORD.findall(text))


def is_name(token: str) -> bool:
    return token[0].isalpha() or token[0] == "_"


@dataclass(frozen=True, slots=True)
class Option:
    """An option, which may be prose, a numbered line or a patch."""

    text: str
    line_numbers: tuple[int, ...]
    # What it proposes or points at, without headings, signs and the lines that a patch removes.
    body: str
    removed: str
    tokens: tuple[str, ...]
    pairs: frozenset[tuple[str, str]]
    # The tokens that a patch brings in and takes out. Any other option brings in all of its own.
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    words: frozenset[str]
    gained_words: frozenset[str]


@lru_cache(maxsize=256)
def read_option(text: str) -> Option:
    lines = _HEADING.sub("", text).split("\n")
    old: list[str] = []
    if len(lines) > 1 and any(line.startswith(("-", "+")) for line in lines):
        old = [line[1:] for line in lines if line.startswith("-")]
        lines = [line[1:] for line in lines if line.startswith("+")]
    body, removed = ("\n".join(map(str.strip, part)) for part in (lines, old))
    tokens = tokens_of(body)
    before, after = Counter(tokens_of(removed)), Counter(tokens)
    gained = tuple((after - before).elements())
    return Option(
        text=text,
        line_numbers=tuple(map(int, _LINE_NUMBER.findall(text))),
        body=body[:_COMPARED_CHARACTERS],
        removed=removed[:_COMPARED_CHARACTERS],
        tokens=tuple(tokens),
        pairs=frozenset(pairwise(tokens)),
        gained=gained,
        lost=tuple((before - after).elements()),
        words=words_of(f"{body} {removed}"),
        gained_words=words_of(" ".join(gained)),
    )


@dataclass(frozen=True, slots=True)
class Passage:
    """The code or the symptom of a question."""

    # Without line numbers.
    text: str
    lines: tuple[str, ...]
    # Where in `lines` each line number first stands.
    numbered: dict[int, int]
    counts: Counter[str]
    pairs: frozenset[tuple[str, str]]
    words: frozenset[str]


@lru_cache(maxsize=16)
def read_passage(text: str) -> Passage:
    lines, numbered = text.split("\n"), dict[int, int]()
    for index, line in enumerate(lines):
        if gutter := _GUTTER.match(line):
            numbered.setdefault(int(gutter[1]), index)
            lines[index] = line[gutter.end() :]
    text = "\n".join(lines)
    tokens = tokens_of(text)
    counts = Counter(tokens)
    pairs = frozenset(pairwise(tokens))
    return Passage(text, tuple(lines), numbered, counts, pairs, words_of(" ".join(counts)))


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
