"""Everything that a solver may measure of an option, and the words for each extreme."""

import math
import re
from collections.abc import Callable, Collection, Container, Hashable
from typing import NamedTuple

from rapidfuzz import fuzz, process

from builder._audit.scene import Grid, Scene
from builder._audit.surface import MARKS, Option, Passage, indent_of, is_name, read_line

_Measures = dict[str, Callable[[Scene], float]]


def _mean(values: Collection[float]) -> float:
    return math.fsum(values) / len(values) if values else 0.0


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
    return sum(len(read_line(line).words & s.symptom.words) for line in around)


def _oddness_around(s: Scene) -> float:
    around = s.code.lines[max(s.place - 1, 0) : s.place + 2] if s.place >= 0 else ()
    shapes = (shape for line in around for shape in read_line(line).shapes)
    return _mean([1 / (s.usual.shapes[shape] or 1) for shape in shapes])


def _nearest_other_line(s: Scene) -> float:
    lines = s.code.lines
    others = lines[max(s.place - 30, 0) : max(s.place, 0)] + lines[s.place + 1 : s.place + 30]
    match = process.extractOne(s.block.lines[0], others, scorer=fuzz.ratio, processor=str.strip)
    return match[1] if match else 0.0


def _marks_in_option(name: str) -> Callable[[Scene], float]:
    return lambda s: len(MARKS[name].findall(s.body))


def _marks_in_block(name: str, per_line: bool) -> Callable[[Scene], float]:
    return lambda s: s.block.marks[name] / (len(s.block.lines) if per_line else 1)


def _common_factor(s: Scene) -> float:
    return math.log(math.gcd(int(s.count), s.grid.size)) if s.count else 0.0


class Cue(NamedTuple):
    family: str
    # What to call the option that measures most, and the one that measures least.
    most: str
    least: str
    measure: Callable[[Scene], float]


def _cues(family: str, measures: _Measures) -> list[Cue]:
    """Each name holds both extremes: "the longest|shortest option"."""
    either = re.compile(r"(\w+)\|(\w+)")
    return [
        Cue(family, either.sub(r"\1", name), either.sub(r"\2", name), measure)
        for name, measure in measures.items()
    ]


_OPTIONS: _Measures = {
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
    **{
        f"the most|fewest {name}": _marks_in_option(name)
        for name in ("conditions", "comparisons", "returns and jumps", "literals")
    },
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

_CODE: _Measures = {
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
    "the most|least deeply nested line": lambda s: indent_of(s.block.lines[0]),
    "the longest|shortest block or function": lambda s: len(s.block.lines),
    "the block or function with the most|fewest characters": lambda s: len(s.block.text),
    **{f"the block or function with the most|fewest {m}": _marks_in_block(m, False) for m in MARKS},
    **{
        f"the block or function with the most|fewest {name} a line": _marks_in_block(name, True)
        for name in ("conditions", "guards", "literals", "calls")
    },
    "the block or function with the longest|shortest widest line": lambda s: max(
        map(len, s.block.lines)
    ),
    "the block or function that nests most|least": lambda s: (
        max(map(indent_of, s.block.lines)) - indent_of(s.block.lines[0])
    ),
    "the block or function with the oddest|plainest code": lambda s: _mean(s.rarities),
    "the block or function with the most|fewest odd runs of tokens": lambda s: sum(s.rarities),
    "the block or function with the most|fewest names used once": lambda s: sum(
        is_name(token) and s.code.counts[token] == 1 for token in s.block.tokens
    ),
    "the oddest|plainest line": lambda s: _mean(s.rarities[: len(s.line.shapes)]),
    "the line with|without an odd run of tokens": lambda s: max(
        s.rarities[: len(s.line.shapes)], default=0
    ),
    "the oddest|plainest lines around it": _oddness_around,
    "the longest|shortest line pointed at": lambda s: len(s.line.tokens),
    "the line that repeats the most|fewest of its own tokens": lambda s: (
        len(s.line.tokens) - len(set(s.line.tokens))
    ),
    "the line most|least like another line nearby": _nearest_other_line,
    "the block or function that names the most|fewest other options": lambda s: sum(
        f"{name}(" in s.block.text for name in s.votes if is_name(name) and name not in s.names
    ),
}

_SYMPTOM: _Measures = {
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
    "the option most|least like the symptom's end": lambda s: fuzz.partial_ratio(
        s.body[:100], s.symptom.text[-300:]
    ),
    "the most|fewest symptom tokens in its line": lambda s: len(
        set(s.line.tokens) & s.symptom.counts.keys()
    ),
    "the most|fewest rare symptom words in its block or function": lambda s: math.fsum(
        1 / math.sqrt(s.usual.words[word] or 1) for word in s.block.words & s.symptom.words
    ),
    "the most|fewest symptom words near its line": _words_around,
    "the most|fewest symptom words in its block or function": lambda s: len(
        s.block.words & s.symptom.words
    ),
    "the largest|smallest share of symptom words in its block or function": lambda s: _share(
        s.block.words, s.symptom.words
    ),
    "the function with the most|fewest words of the text below it": lambda s: len(
        s.block.words & s.below.words
    ),
    "the function with the largest|smallest share of the words below it": lambda s: _share(
        s.below.words, s.block.words
    ),
    "the function that lacks the most|fewest tokens of the text below it": lambda s: len(
        s.below.tokens.keys() - s.block.tokens.keys()
    ),
}

_NUMBERS: _Measures = {
    "the largest|smallest number": lambda s: s.count,
    "the most|least round number": lambda s: math.gcd(int(s.count) or 1, 720_000),
    "the odd|even number": lambda s: s.count % 2,
}

_GRID: _Measures = {
    "the largest|smallest share of the grid": lambda s: s.count / s.grid.size,
    "the most|least distance from half of the grid": lambda s: (
        abs(s.count / s.grid.size - 0.5) if s.count else 0
    ),
    "the largest|smallest common factor with the grid's size": _common_factor,
    "the number with|without a copy in the question": lambda s: (
        bool(s.count) and f"{s.count:.0f}" in s.code.counts.keys() | s.symptom.counts.keys()
    ),
}

CUES = (
    *_cues("options", _OPTIONS | _NUMBERS),
    *_cues("symptom", _SYMPTOM),
    *_cues("code", _CODE | _GRID),
)


def _marks_in_code(name: str) -> Callable[[Passage, Passage, Grid], float]:
    return lambda code, *_: len(MARKS[name].findall(code.text)) / len(code.lines)


# Measures of a whole question, which may tell what kind of option it calls for.
QUESTION_CUES: dict[str, Callable[[Passage, Passage, Grid], float]] = {
    "the length of the code": lambda code, *_: math.log1p(len(code.text)),
    "the code's number of lines": lambda code, *_: math.log1p(len(code.lines)),
    "the code's longest line": lambda code, *_: math.log1p(max(map(len, code.lines))),
    **{
        f"the code's {name} a line": _marks_in_code(name)
        for name in ("conditions", "guards", "checks for nothing", "oddly spaced tokens")
    },
    "the length of the symptom": lambda _, symptom, __: math.log1p(len(symptom.text)),
    "the words that code and symptom share": lambda code, symptom, _: len(
        code.words & symptom.words
    ),
    "the share of the symptom's words in the code": lambda code, symptom, _: _share(
        symptom.words, code.words
    ),
    "the grid's size": lambda _, __, grid: math.log(grid.size),
    "the grid's number of holes": lambda _, __, grid: grid.holes,
}
