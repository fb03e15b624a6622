"""Measures what a reader who understands nothing could notice about a set of options."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import Indel

from builder._questions.case import Case
from builder._questions.drafts import Design, Draft, Option
from builder._questions.titles import stems
from builder._questions.view import View
from builder._syntax.lines import indentation, tokens, words

RANKS = 4
TOKEN_BUCKETS = 2048
# Measures of one option, then of an option among the others.
MEASURES = (
    "characters",
    "tokens",
    "lines",
    "indentation",
    "place",
    "symptom words",
    "share of symptom words",
    "symptom tokens",
    "rare symptom words",
    "new tokens",
    "familiar pairs",
    "familiar names",
    "size of edit",
    "names shared with the line edited",
    "size of body",
    "symptom words in body",
    "share of symptom words in body",
    "symptom words on nearby lines",
    "symptom words in its block",
    "depth in the code",
    "others that make the same sort of change",
    "likeness to the others",
    "likeness to the nearest",
    "distance from the others",
    "calls to the others",
    "calls from the others",
)
# For each measure, the right option's rank and its distance from the mean; then the tokens.
_PER_MEASURE = RANKS + 1
CUE_COUNT = len(MEASURES) * _PER_MEASURE + TOKEN_BUCKETS
_HEADING = re.compile(r"(?mi)^(?:after )?line \d+(?:, indented like line \d+)?: ?|\bline \d+")


@dataclass(frozen=True)
class _Profile:
    text: str
    measures: tuple[float, ...]
    buckets: frozenset[int]
    # The stems by which it echoes the symptom.
    echoes: frozenset[str]
    name: str
    body_tokens: frozenset[str]
    # Which kinds of token an edit adds and removes.
    change: tuple[frozenset[str], ...]


class Cues:
    """The cues of a draft's designs. Each is zero on average if it tells nothing."""

    def __init__(self, case: Case, draft: Draft) -> None:
        self._view = View(case)
        code = "\n".join(draft.shown)
        code_tokens = tokens(code)
        self._code_counts = Counter(code_tokens)
        self._code_pairs = set(pairwise(code_tokens))
        self._code_words = Counter(word for line in code.split("\n") for word in words(line))
        self._symptom_words = case.symptom.words
        self._symptom_stems = stems(case.symptom.quoted)
        self._code_stems = Counter(stem for line in code.split("\n") for stem in stems(line))
        self._symptom_tokens = set(tokens(case.symptom.quoted))
        self._lines = draft.shown[0].split("\n") if draft.shown else [""]
        self._hints = [words(line) & self._symptom_words for line in self._lines]
        self._profiles: dict[Option, _Profile] = {}

    def profile(self, option: Option) -> _Profile:
        if option not in self._profiles:
            self._profiles[option] = self._measured(option)
        return self._profiles[option]

    def _measured(self, option: Option) -> _Profile:
        text = _HEADING.sub("", option.show(self._view)).strip("\n")
        lines = text.split("\n")
        added, removed = _sides(lines) if option.version else (tokens(text), [])
        new, gone = Counter(added) - Counter(removed), Counter(removed) - Counter(added)
        every, own_words, body_words = tokens(text), words(text), words(option.body)
        names = [token for token in every if token.isidentifier()]
        pairs = list(pairwise(added))
        shared = own_words & self._symptom_words
        beside = {t for line in lines if not line.startswith("+") for t in tokens(line)}
        measures = (
            len(text),
            len(every),
            len(lines),
            len(indentation(lines[-1][1:])),
            option.line,
            len(shared),
            len(shared) / (len(own_words) + 1),
            len(self._symptom_tokens.intersection(names)),
            sum(1 / (1 + self._code_words[word]) for word in sorted(shared)),
            sum(token not in self._code_counts for token in set(added)),
            sum(pair in self._code_pairs for pair in pairs) / (len(pairs) or 1),
            sum(min(self._code_counts[name], 8) for name in names) / (len(names) or 1),
            new.total() + gone.total(),
            sum(token.isidentifier() and token in beside for token in new),
            len(option.body),
            len(body_words & self._symptom_words),
            len(body_words & self._symptom_words) / (len(body_words) + 1),
            *self._surroundings(min(option.line, len(self._lines) - 1)),
        )
        features = {
            *every,
            *(own_words if option.body else ()),
            *(f"^{t}" for t in added[:1]),
            *(f"${t}" for t in added[-1:]),
        }
        features |= {f"{a} {b}" for a, b in pairwise(map(_class_of, every))}
        features |= {f"+{t}" for t in new} | {f"-{t}" for t in gone} if option.version else set()
        buckets = frozenset(zlib.crc32(each.encode()) % TOKEN_BUCKETS for each in features)
        name = "".join(re.findall(r"(\w+)`", text)[:1]) if option.body else ""
        echoes = frozenset(stems(name or text) & self._symptom_stems)
        change = tuple(frozenset(map(_class_of, side)) for side in (new, gone) if option.version)
        body = frozenset(tokens(option.body))
        return _Profile(text, measures, buckets, echoes, name, body, change)

    def _surroundings(self, line: int) -> tuple[float, ...]:
        depths = [len(indentation(each)) for each in self._lines]
        outside = [number for number, depth in enumerate(depths) if depth < depths[line]]
        start = max((number for number in outside if number < line), default=0)
        end = min((number for number in outside if number > line), default=len(depths))
        near, block = self._hints[max(line - 2, 0) : line + 3], self._hints[start:end]
        return len(set().union(*near)), sum(map(len, block)) / len(block), depths[line]

    def of_measures(self, design: Design) -> Iterator[tuple[int, float]]:
        """The numbers and values of the cues that come from measures."""
        options = design.options
        rows = [(*self.profile(each).measures, *self._among(each, options)) for each in options]
        for index, values in enumerate(zip(*rows, strict=True)):
            low, high = min(values), max(values)
            if low != high:
                first = index * _PER_MEASURE
                yield from enumerate(_rank_shares(values), first)
                yield first + RANKS, (values[0] - sum(values) / len(values)) / (high - low)

    def _among(self, option: Option, options: Sequence[Option]) -> tuple[float, ...]:
        own = self.profile(option)
        rest = [each for each in options if each is not option]
        others = [self.profile(each) for each in rest]
        likeness = sorted(Indel.normalized_similarity(own.text, other.text) for other in others)
        return (
            sum(own.change == other.change for other in others),
            round(sum(likeness), 6),
            likeness[-1],
            sum(abs(option.line - other.line) for other in rest),
            sum(other.name in own.body_tokens for other in others),
            sum(own.name in other.body_tokens for other in others),
        )

    def singles_out(self, design: Design) -> bool:
        """Whether the symptom's words point at one option, right or wrong.

        Balance on average is not enough there: a reader who matches words feels told.
        """
        echoes = [self.profile(option).echoes for option in design.options]
        shared = frozenset.intersection(*echoes)
        *_, second, first = sorted(
            sum(1 / max(self._code_stems[stem], 2) for stem in sorted(each - shared))
            for each in echoes
        )
        return first > 2 * second + 0.15

    def token_cues(self, option: Option) -> list[int]:
        """The numbers of the cues for an option's tokens. A design's value for each is the
        right option's, 1 or 0, less the mean of all its options."""
        return sorted(len(MEASURES) * _PER_MEASURE + each for each in self.profile(option).buckets)


def _sides(lines: list[str]) -> tuple[list[str], list[str]]:
    added, removed = (tokens(" ".join(x[1:] for x in lines if x[:1] == mark)) for mark in "+-")
    return added, removed


def _class_of(token: str) -> str:
    """Short lower-case words are mostly keywords. Other names count by their style alone."""
    if token[-1].isalnum() and not (len(token) <= 6 and token.isalpha() and token.islower()):
        return "0" if token.isdigit() else "A" if token[0].isupper() else "a"
    return token


def _rank_shares(values: Sequence[float]) -> list[float]:
    """How much of the first value's rank falls in each quarter, ties shared, less its due."""
    low = sum(value < values[0] for value in values) / len(values)
    high = sum(value <= values[0] for value in values) / len(values)
    return [
        max(0.0, min(high, (rank + 1) / RANKS) - max(low, rank / RANKS)) / (high - low) - 1 / RANKS
        for rank in range(RANKS)
    ]
