"""What a reader who understands no code could go by, and how far that would take them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from builder._questions.titles import stems
from builder._syntax.lines import tokens

_STRING = re.compile(
    r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?<=[(=] )/[^/\n]+/|(?<=\()/[^/\n]+/"""
)
# Codes such as `SHA1`, and numbers of several digits.
_CODE = re.compile(r"\b(?=\w*\d)\w{2,}")
_QUOTES = re.compile(r"""^\w{0,2}["'`]+|["'`]+$""")
_SHORTEST_QUOTE = 8
_SIGN = re.compile(r"\\[a-z]|[^\w\s'\"]")


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    """What catches the eye: uncommon words, codes, and the signs and short words in strings."""
    strings = [each[1:-1] for each in _STRING.findall(text)]
    short = [each for each in strings if len(each) == 2]
    return frozenset(
        [*stems(text), *_CODE.findall(text), *short, *_SIGN.findall(" ".join(strings))]
    )


def pointed_at(clue: frozenset[str], options: Sequence[str]) -> set[int]:
    """The options, by number, that alone have one of these terms."""
    shared = [terms(option) & clue for option in options]
    return {
        number
        for number, own in enumerate(shared)
        if own.difference(*shared[:number], *shared[number + 1 :])
    }


def is_matched(symptom: str, options: Sequence[str]) -> bool:
    """Whether the first option has a term of the symptom that none of the others has."""
    return 0 in pointed_at(terms(symptom), options)


def is_quoted_in(test: str, literals: Iterable[str]) -> bool:
    """Whether a test holds the whole text of one of these strings, if need be as a pattern."""
    texts = (_QUOTES.sub("", each).replace("\\", "") for each in literals)
    return any(len(text) >= _SHORTEST_QUOTE and text in test.replace("\\", "") for text in texts)


@lru_cache(maxsize=4096)
def _tokens(text: str) -> frozenset[str]:
    return frozenset(tokens(text))


# Each gives a number for an option, beside a clue.
MEASURES: tuple[Callable[[str, str], float], ...] = (
    lambda option, clue: len(terms(option) & terms(clue)),
    lambda option, clue: len(terms(option) & terms(clue)) / (len(terms(option)) or 1),
    lambda option, clue: len(_tokens(option) & _tokens(clue)),
    lambda option, clue: len(_tokens(option) & _tokens(clue)) / (len(_tokens(option)) or 1),
    lambda option, clue: len(option),
)


def gives_away(clues: Sequence[str], options: Sequence[Sequence[str]]) -> bool:
    """Whether a term that not every twin has leads to the right option in one of them.

    Each twin has a clue, and the text that each option stands for. Twin n's key is option n.
    """
    return any(n in found for n, found in enumerate(_leads(clues, options)))


def leads_there_alone(clues: Sequence[str], options: Sequence[Sequence[str]]) -> bool:
    """The same for longer texts, of which many have some term: no other may be pointed at."""
    return any(found == {n} for n, found in enumerate(_leads(clues, options)))


def _leads(clues: Sequence[str], options: Sequence[Sequence[str]]) -> Iterator[set[int]]:
    """For each twin, the options that are pointed at by a term that not every twin has."""
    common = frozenset.intersection(*map(terms, clues))
    pairs = zip(clues, options, strict=True)
    return (pointed_at(terms(clue) - common, texts) for clue, texts in pairs)


def is_lopsided(clues: Sequence[str], options: Sequence[Sequence[str]]) -> bool:
    """Whether, in some twin, the right option is the only one to share a term with the clue."""
    pairs = enumerate(zip(clues, options, strict=True))
    return any(pointed_at(terms(clue), texts) == {n} for n, (clue, texts) in pairs)


def gains(clues: Sequence[str], options: Sequence[Sequence[str]]) -> list[float]:
    """For the most and the least of each measure: how many twins it solves beyond the one due."""
    found = []
    for measure in MEASURES:
        rows = [
            [measure(t, clue) for t in texts] for clue, texts in zip(clues, options, strict=True)
        ]
        for extreme in (max, min):
            hits = (
                (row[n] == extreme(row)) / row.count(extreme(row)) for n, row in enumerate(rows)
            )
            found.append(sum(hits) - 1)
    return found
