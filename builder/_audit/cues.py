"""Everything that a solver may measure of an option, and the words for each extreme."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Container, Hashable, Sequence
from itertools import takewhile
from statistics import fmean
from typing import NamedTuple

from rapidfuzz import fuzz, process

from builder._audit.surface import Option, Passage, indent_of, is_name, words_of

_BRANCH = re.compile(r"\b(?:if|elif|else|unless|while|for|case|and|or|not)\b|&&|\|\||\?")
_COMPARISON = re.compile(r"[<>=!]=|\s[<>]\s|\b(?:is|in)\b")
_EXIT = re.compile(r"\b(?:return|raise|throw|break|continue|yield)\b")
_LITERAL = re.compile(r"\b\d+\b|[\"']|\b(?:None|null|nil|[Tt]rue|[Ff]alse)\b")


class Frequencies(NamedTuple):
    """How many defects have each token pair among their options, and each word in their symptom."""

    pairs: Counter[tuple[str, str]]
    words: Counter[str]


class Scene:
    """One option among its rivals, before the code and the symptom."""

    def __init__(
        self,
        option: Option,
        rivals: Sequence[Option],
        code: Passage,
        symptom: Passage,
        usual: Frequencies,
    ) -> None:
        self.option, self.rivals, self.usual = option, rivals, usual
        self.code, self.symptom = code, symptom
        self.text, self.body = option.text, option.body
        self.likeness = [fuzz.ratio(self.body, rival.body) for rival in rivals] or [0.0]
        self.votes = Counter(token for rival in rivals for token in set(rival.gained))
        self.names = [token for token in option.gained if is_name(token)]
        self.shared_words = option.words & symptom.words
        self.pair_counts = [math.log(usual.pairs[pair] or 1) for pair in option.pairs]
        self.place = _place(option, code)
        self.rival_places = [_place(rival, code) for rival in rivals] or [self.place]
        self.block = _block(code, self.place)
        self.block_text = "\n".join(self.block)
        self.block_words = words_of(self.block_text)


def _place(option: Option, code: Passage) -> int:
    """The index of the line of code that an option numbers, quotes or names, or -1."""
    if option.line_numbers and option.line_numbers[0] in code.numbered:
        return code.numbered[option.line_numbers[0]]
    quoted = (option.removed or option.body).partition("\n")[0]
    offset = code.text.find(quoted) if quoted else -1
    if offset < 0:
        names = [token for token in option.tokens if is_name(token)]
        offset = code.text.find(f"{names[-1]}(") if names else -1
    return code.text.count("\n", 0, offset) if offset >= 0 else -1


def _block(code: Passage, place: int) -> Sequence[str]:
    """A line and those indented under it, or the fenced code that it is the caption of."""
    if place < 0:
        return ("",)
    fence = "".join(code.lines[place + 1 : place + 2])
    if fence.startswith("```") and fence.strip("`"):
        fenced = takewhile(lambda line: not line.startswith("```"), code.lines[place + 2 :])
        return tuple(fenced) or ("",)
    depth = indent_of(code.lines[place])
    for end in range(place + 1, len(code.lines)):
        line = code.lines[end]
        if line.strip() not in ("", "{") and indent_of(line) <= depth:
            return code.lines[place:end]
    return code.lines[place:]


def _mean(values: Collection[float]) -> float:
    return fmean(values) if values else 0.0


def _share(parts: Collection[Hashable], whole: Container[Hashable]) -> float:
    return sum(part in whole for part in parts) / (len(parts) or 1)


def _overlap(one: Option, other: Option) -> float:
    mine, theirs = set(one.tokens), set(other.tokens)
    return len(mine & theirs) / (len(mine | theirs) or 1)


def _nearest_line(s: Scene) -> float:
    line = s.body.partition("\n")[0]
    match = process.extractOne(line, s.code.lines, scorer=fuzz.ratio, processor=str.strip)
    return match[1] if match else 0.0


def _words_around(s: Scene) -> float:
    around = s.code.lines[max(s.place - 2, 0) : s.place + 3] if s.place >= 0 else ()
    return len(words_of(" ".join(around)) & s.symptom.words)


class Cue(NamedTuple):
    family: str
    # What to call the option that measures most, and the one that measures least.
    most: str
    least: str
    measure: Callable[[Scene], float]


def _cues(family: str, measures: dict[str, Callable[[Scene], float]]) -> list[Cue]:
    """Each name holds both extremes: "the longest|shortest option"."""
    either = re.compile(r"(\w+)\|(\w+)")
    return [
        Cue(family, either.sub(r"\1", name), either.sub(r"\2", name), measure)
        for name, measure in measures.items()
    ]


_OPTIONS: dict[str, Callable[[Scene], float]] = {
    "the option with|without a trailing newline": lambda s: s.text.endswith("\n"),
    "the most|least trailing white space": lambda s: len(s.text) - len(s.text.rstrip()),
    "the most|least leading white space": lambda s: indent_of(s.text),
    "the longest|shortest option": lambda s: len(s.text),
    "the most|fewest lines": lambda s: s.text.strip().count("\n"),
    "the most|fewest tokens": lambda s: len(s.option.tokens),
    "the most|least white space for its length": lambda s: s.body.count(" ") / (len(s.body) or 1),
    "the most|fewest tabs and double spaces": lambda s: s.text.count("  ") + s.text.count("\t"),
    "the option with|without a full stop": lambda s: s.text.rstrip().endswith("."),
    "the option with|without a capital first": lambda s: s.body[:1].isupper(),
    "the most|least typical length": lambda s: (
        -_mean([abs(len(s.text) - len(rival.text)) for rival in s.rivals])
    ),
    "the centre|edge of the options: most|least like the others": lambda s: _mean(s.likeness),
    "the centre|edge of the options, by shared tokens": lambda s: _mean(
        [_overlap(s.option, rival) for rival in s.rivals]
    ),
    "the option with|without a near twin": lambda s: max(s.likeness),
    "the most|fewest tokens that no other option has": lambda s: sum(
        token not in s.votes for token in s.option.gained
    ),
    "the change that most|fewest options share": lambda s: _mean(
        [s.votes[token] for token in s.option.gained]
    ),
    "the commonest|rarest token pairs": lambda s: _mean(s.pair_counts),
    "the option without|with a rare token pair": lambda s: min(s.pair_counts, default=0.0),
    "the most|fewest calls and brackets": lambda s: s.body.count("(") + s.body.count("["),
    "the most|fewest unmatched brackets": lambda s: abs(s.body.count("(") - s.body.count(")")),
    "the most|fewest conditions": lambda s: len(_BRANCH.findall(s.body)),
    "the most|fewest comparisons": lambda s: len(_COMPARISON.findall(s.body)),
    "the most|fewest returns and jumps": lambda s: len(_EXIT.findall(s.body)),
    "the most|fewest literals": lambda s: len(_LITERAL.findall(s.body)),
    "the most|fewest repeated names": lambda s: len(s.names) - len(set(s.names)),
    "the longest|shortest names": lambda s: _mean([len(name) for name in s.names]),
    "the patch that adds most|least": lambda s: len(s.option.gained),
    "the patch that removes most|least": lambda s: len(s.option.lost),
    "the patch that grows|shrinks the code most": lambda s: len(s.body) - len(s.option.removed),
    "the smallest|largest edit": lambda s: fuzz.ratio(s.body, s.option.removed),
    "the most|fewest places named": lambda s: len(s.option.line_numbers),
    "the highest|lowest line number": lambda s: max(s.option.line_numbers, default=0),
    "the line that most|fewest options name": lambda s: sum(
        not set(s.option.line_numbers).isdisjoint(rival.line_numbers) for rival in s.rivals
    ),
}

_CODE: dict[str, Callable[[Scene], float]] = {
    "the option most|least like a line of the code shown": _nearest_line,
    "the option with|without a copy in the code": lambda s: s.body in s.code.text,
    "the most|fewest tokens new to the question": lambda s: sum(
        token not in s.code.counts and token not in s.symptom.counts for token in s.option.gained
    ),
    "the largest|smallest share of names from the code": lambda s: _share(s.names, s.code.counts),
    "the largest|smallest share of token pairs from the code": lambda s: _share(
        s.option.pairs, s.code.pairs
    ),
    "the names that the code uses most|least": lambda s: _mean(
        [math.log1p(s.code.counts[name]) for name in s.names]
    ),
    "the option without|with a name that the code seldom uses": lambda s: min(
        (s.code.counts[name] for name in s.names), default=0
    ),
    "the latest|earliest place in the code": lambda s: s.place / len(s.code.lines),
    "the most|least central place in the code": lambda s: -abs(s.place / len(s.code.lines) - 0.5),
    "the place in the centre|outskirts of the options' places": lambda s: (
        -_mean([abs(s.place - place) for place in s.rival_places])
    ),
    "the least|most isolated place among the options": lambda s: (
        -min(abs(s.place - place) for place in s.rival_places)
    ),
    "the most|least deeply nested line": lambda s: indent_of(s.block[0]),
    "the longest|shortest block or function": lambda s: len(s.block),
    "the block or function with the most|fewest conditions": lambda s: len(
        _BRANCH.findall(s.block_text)
    ),
    "the block or function that names the most|fewest other options": lambda s: sum(
        f"{name}(" in s.block_text for name in s.votes if is_name(name) and name not in s.names
    ),
}

_SYMPTOM: dict[str, Callable[[Scene], float]] = {
    "the most|fewest words shared with the symptom": lambda s: len(s.shared_words),
    "the most|fewest rare words shared with the symptom": lambda s: sum(
        1 / math.sqrt(s.usual.words[word] or 1) for word in sorted(s.shared_words)
    ),
    "the largest|smallest share of words from the symptom": lambda s: _share(
        s.option.words, s.symptom.words
    ),
    "the most|fewest added words from the symptom": lambda s: len(
        s.option.gained_words & s.symptom.words
    ),
    "the most|fewest symptom words that the code lacks": lambda s: len(
        s.shared_words - s.code.words
    ),
    "the most|fewest whole names from the symptom": lambda s: len(
        set(s.names) & s.symptom.counts.keys()
    ),
    "the most|fewest removed tokens from the symptom": lambda s: len(
        set(s.option.lost) & s.symptom.counts.keys()
    ),
    "the most|fewest token pairs from the symptom": lambda s: len(s.option.pairs & s.symptom.pairs),
    "the most|fewest symptom words near its line": _words_around,
    "the most|fewest symptom words in its block or function": lambda s: len(
        s.block_words & s.symptom.words
    ),
    "the largest|smallest share of symptom words in its block or function": lambda s: _share(
        s.block_words, s.symptom.words
    ),
}

CUES = (*_cues("options", _OPTIONS), *_cues("symptom", _SYMPTOM), *_cues("code", _CODE))

# For tasks whose options never change, where only the question can give the answer away.
QUESTION_CUES: dict[str, Callable[[Passage, Passage], float]] = {
    "the length of the code": lambda code, _: math.log1p(len(code.text)),
    "the code's number of lines": lambda code, _: math.log1p(len(code.lines)),
    "the code's longest line": lambda code, _: math.log1p(max(map(len, code.lines))),
    "the code's trailing white space": lambda code, _: sum(
        line != line.rstrip() for line in code.lines
    ),
    "the code's conditions a line": lambda code, _: (
        len(_BRANCH.findall(code.text)) / len(code.lines)
    ),
    "the length of the symptom": lambda _, symptom: math.log1p(len(symptom.text)),
    "the words that code and symptom share": lambda code, symptom: len(code.words & symptom.words),
    "the share of the symptom's words in the code": lambda code, symptom: _share(
        symptom.words, code.words
    ),
}
