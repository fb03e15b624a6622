"""One option among its rivals, and the code that it points at."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from rapidfuzz import fuzz

from builder._audit.surface import Option, Passage, indent_of, is_name, read_block, read_line

_COUNT = re.compile(r"(?:[A-Za-z]+ )?(-?\d[\d,]{0,17}(?:\.\d+)?)(?: [a-z ]+)?\.?")
_NUMBER = re.compile(r"(?<![\w.])(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(?!\w)")
_LIST = re.compile(r"(?m)^\W*\w+`?(?: in| is one of| from|:| =| ∈) (.+,.+)$")
_ITEM = re.compile(r"""`[^`]*`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,\s\[\](){}]+""")


class Frequencies(NamedTuple):
    """In how many clusters each thing occurs."""

    # Token pairs in options, words in symptoms, and runs of three tokens in code, names blanked.
    pairs: Counter[tuple[str, str]]
    words: Counter[str]
    shapes: Counter[str]


class Grid(NamedTuple):
    """The inputs that a question about a count ranges over, as far as its text shows."""

    size: int
    holes: int


@lru_cache(maxsize=16)
def read_grid(question: str) -> Grid:
    """Its size is the product of the lists' lengths if stated, or else the number asked about."""
    lengths = [len(_ITEM.findall(values)) for values in _LIST.findall(question)][-12:]
    stated = [int(number.replace(",", "")) for number in _NUMBER.findall(question)]
    products = [math.prod(lengths[start:]) for start in range(len(lengths))]
    for start, product in enumerate(products):
        if product in stated:
            return Grid(product, len(lengths) - start)
    asked = [int(n.replace(",", "")) for n in _NUMBER.findall(question.rpartition("\n")[2])]
    return Grid(max([1, *(asked or [*stated, *products[:1]])]), len(lengths))


def count_in(text: str) -> float | None:
    """The value of an option that is a number."""
    found = _COUNT.fullmatch(text.strip("` "))
    return float(found[1].replace(",", "")) if found else None


class Scene:
    def __init__(
        self,
        index: int,
        options: Sequence[Option],
        places: Sequence[int],
        passages: tuple[Passage, Passage],
        grid: Grid,
        usual: Frequencies,
    ) -> None:
        self.option, self.place = option, place = options[index], places[index]
        self.rivals = rivals = [*options[:index], *options[index + 1 :]]
        self.rival_places = [*places[:index], *places[index + 1 :]] or [place]
        self.code, self.symptom = code, symptom = passages
        self.grid, self.usual = grid, usual
        self.text, self.body = option.text, option.body
        self.count = count_in(option.text) or 0.0
        self.likeness = [fuzz.ratio(self.body, rival.body) for rival in rivals] or [0.0]
        self.votes = Counter(token for rival in rivals for token in set(rival.gained))
        self.names = [token for token in option.gained if is_name(token)]
        self.shared_words = option.words & symptom.words
        self.pair_counts = [math.log(usual.pairs[pair] or 1) for pair in option.pairs]
        self.block = read_block(block_at(code, place))
        self.below = read_block(_below(code, place, len(self.block.lines), self.rival_places))
        self.line = read_line(self.block.lines[0])
        self.rarities = [1 / (usual.shapes[shape] or 1) for shape in self.block.shapes]


def place_of(option: Option, code: Passage) -> int:
    """The index of the line of code that an option heads, numbers, quotes or names, or -1."""
    if option.text in code.captions:
        return code.captions[option.text]
    numbered = [code.numbered[number] for number in option.line_numbers if number in code.numbered]
    if numbered:
        return numbered[0]
    quoted = (option.removed or option.body).partition("\n")[0]
    if (name := quoted.strip("`")) and name == quoted.strip() and name.isdigit():
        return -1
    for caption, place in code.captions.items():
        if len(name) > 1 and re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", caption):
            return place
    offset = code.text.find(quoted) if quoted else -1
    if offset < 0:
        spans = re.findall("`([^`]+)`", option.text)
        names = [f"{token}(" for token in option.tokens if is_name(token)][-1:]
        offset = next((at for part in spans + names if (at := code.text.find(part)) >= 0), -1)
    return code.text.count("\n", 0, offset) if offset >= 0 else -1


def _below(code: Passage, place: int, length: int, rival_places: Sequence[int]) -> tuple[str, ...]:
    """What stands between an option's listing and the next one's, such as its own test."""
    if place not in code.listings:
        return ("",)
    end = min((other for other in rival_places if other > place), default=len(code.lines))
    return code.lines[code.listings[place] + length : end] or ("",)


def block_at(code: Passage, place: int) -> tuple[str, ...]:
    """A line and those indented under it, or the fenced code that it is the caption of."""
    if place < 0:
        return ("",)
    if place in code.listings:
        fenced = code.lines[code.listings[place] :]
        return tuple(takewhile(lambda line: not line.startswith("```"), fenced)) or ("",)
    depth = indent_of(code.lines[place])
    for end in range(place + 1, len(code.lines)):
        line = code.lines[end]
        if line.strip() not in ("", "{") and indent_of(line) <= depth:
            return code.lines[place:end]
    return code.lines[place:]
