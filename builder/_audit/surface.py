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
_GUTTER = re.compile(r" *(\d{1,9})(?: ?[|:] ?| |$)|  \|(?: |$)")
_KEYWORD = re.compile(
    "(?i)if|elif|else|unless|while|for|in|is|not|and|or|return|raise|throw|try|catch|except|break"
    "|continue|none|null|nil|undefined|true|false|len|length|self|this|new|let|const|var"
)
MARKS = {
    name: re.compile(pattern)
    for name, pattern in {
        "conditions": r"\b(?:if|elif|else|unless|while|for|case|and|or|not)\b|&&|\|\||\?",
        "comparisons": r"[<>=!]=|\s[<>]\s|\b(?:is|in)\b",
        "returns and jumps": r"\b(?:return|raise|throw|break|continue|yield)\b",
        "literals": r"\b\d+\b|[\"']|\b(?:None|null|nil|[Tt]rue|[Ff]alse)\b",
        "guards": r"\bif\b.*\n?.*\b(?:return|raise|throw|break|continue)\b|\breturn\b.* if ",
        "checks for nothing": r"(?i)\b(?:none|null|nil|undefined|is_?empty)\b|\?[.?]",
        "checks of type": r"\b(?:isinstance|typeof|instanceof|hasattr|is_a|isArray)\b",
        "handlers": r"\b(?:try|catch|except|rescue|finally)\b",
        "negations": r"\bnot\b|!",
        "joined conditions": r"\b(?:and|or)\b|&&|\|\|",
        "steps of one": r"[-+]=? ?1\b|[<>]=",
        "calls": r"\w\(",
        "comments": r"(?m)(?:^|\s)(?:#|//|/\*)",
        "blank lines": r"\n\s*\n",
        "oddly spaced tokens": r"(?m)\S  +\S|[ \t]$|\( | [,)]|,\w",
    }.items()
}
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
    # Where each caption of a fenced listing stands, and from there, where its listing starts.
    captions: dict[str, int]
    listings: dict[int, int]
    counts: Counter[str]
    pairs: frozenset[tuple[str, str]]
    words: frozenset[str]


@lru_cache(maxsize=16)
def read_passage(text: str) -> Passage:
    lines, numbered = text.split("\n"), dict[int, int]()
    for index, line in enumerate(lines):
        if gutter := _GUTTER.match(line):
            if gutter[1]:
                numbered.setdefault(int(gutter[1]), index)
            lines[index] = line[gutter.end() :]
    text = "\n".join(lines)
    tokens = tokens_of(text)
    counts = Counter(tokens)
    pairs = frozenset(pairwise(tokens))
    listings = _listings(lines)
    captions = {lines[place].removesuffix(":"): place for place in reversed(listings)}
    words = words_of(" ".join(counts))
    return Passage(text, tuple(lines), numbered, captions, listings, counts, pairs, words)


def without_gutter(line: str) -> str:
    gutter = _GUTTER.match(line)
    return line[gutter.end() :] if gutter else line


def _listings(lines: list[str]) -> dict[int, int]:
    fences = [index for index, line in enumerate(lines) if line.startswith("```")]
    listings = {}
    for fence in fences[::2]:
        caption = fence - 1 - (fence > 1 and not lines[fence - 1])
        if caption >= 0 and caption not in fences:
            listings[caption] = fence + 1
    return listings


@dataclass(frozen=True, slots=True)
class Line:
    tokens: tuple[str, ...]
    # Each run of three tokens, with names, numbers and the words of strings blanked.
    shapes: tuple[str, ...]
    words: frozenset[str]


@lru_cache(maxsize=8192)
def read_line(text: str) -> Line:
    tokens = tokens_of(text[:_COMPARED_CHARACTERS])
    blanked = ["^", *("_" if is_name(t) and not _KEYWORD.fullmatch(t) else t for t in tokens), "$"]
    shapes = map(" ".join, zip(blanked, blanked[1:], blanked[2:], strict=False))
    return Line(tuple(tokens), tuple(shapes), words_of(text))


@dataclass(frozen=True, slots=True)
class Block:
    """The code that an option points at."""

    lines: tuple[str, ...]
    text: str
    tokens: Counter[str]
    shapes: tuple[str, ...]
    words: frozenset[str]
    # How often each of MARKS occurs.
    marks: dict[str, int]


@lru_cache(maxsize=256)
def read_block(lines: tuple[str, ...]) -> Block:
    text, read = "\n".join(lines), list(map(read_line, lines))
    return Block(
        lines=lines,
        text=text,
        tokens=Counter(token for line in read for token in line.tokens),
        shapes=tuple(shape for line in read for shape in line.shapes),
        words=frozenset().union(*(line.words for line in read)),
        marks={name: len(pattern.findall(text)) for name, pattern in MARKS.items()},
    )


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
