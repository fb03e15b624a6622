"""Random changes to a design: other values for a variation, and more holes for a grid."""

import math
import random
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby

from builder._scenarios.dialects.base import Dialect
from builder._scenarios.templates import Design, Part

MOST_HOLES = 8
_MOST_VALUES = 8
_LONGEST_VALUE = 40
TOKEN = re.compile(
    r"%[0-9A-Fa-f]{2}|\x1b\[[\d;]*m|&#?\w+;|</?[A-Za-z]\w*>|\r\n|[^\W\d_]+|\d+|.", re.S
)
_NUMBER = re.compile(r"-?[0-9]{1,9}")
_FRACTION = re.compile(r"-?[0-9]{1,9}\.[0-9]+")
_STEPS = (-2, -1, -0.5, -0.25, 0.25, 0.5, 1, 2)
_SEPARATORS = ("\n", "&", "/", " ", ",", ";", ">", ".")
_PLAIN = ("a", "b", "x", "1", " ")
_WEIGHTS = {"text": 4.0, "list": 4.0, "number": 2.0, "truth": 0.7}


def words_in(dialect: Dialect, code: Iterable[str]) -> list[str]:
    """The short strings that some code tests for, and the marks in its longer ones."""
    words = []
    for root in filter(None, map(dialect.parse, code)):
        for node in root.walk():
            text = dialect.string(node) or (node.text if node.type == "regex_pattern" else "")
            if node.within("throw"):
                continue
            words += [text] if 0 < len(text) <= 3 else sorted(set(re.findall(r"[^\w\s]", text)))
    return words


class Editor:
    def __init__(self, source: random.Random, words: Sequence[str]) -> None:
        """`words` are pieces of text to which the faulty code pays attention."""
        self._source, self._words = source, words

    def varied(self, design: Design, *, shrinks: bool = False) -> Design:
        for _ in range(self._source.choice((1, 1, 2, 3)) if design.slots else 0):
            design = self._changed(design, shrinks=shrinks)
        return design

    def grown(self, design: Design, cells: int) -> Design:
        """A grid of at most that many cells, and seldom many fewer."""
        steps: dict[Callable[[Design], Design], float] = {
            self._opened: 2,
            self._extended: 3,
            self._repeated: 3,
            self._widened: 4,
            self._exchanged: 0.7,
            self._changed: 0.4,
        }
        # Holes with room for only a few values would lose the alphabet, and give few siblings.
        most = max(min(int(math.log(cells, 3.5)), MOST_HOLES), len(design.holes))
        for _ in range(24 if design.slots else 0):
            [step] = self._source.choices(list(steps), list(steps.values()))
            larger = (step if design.holes else self._opened)(design)
            if larger.cells <= cells and len(larger.holes) <= most:
                design = larger
            if design.cells > cells * 0.66:
                break
        return design

    def _changed(self, design: Design, *, shrinks: bool = False) -> Design:
        """One edit of a part that is no hole."""
        s = self._slot(design)
        kind, parts = design.template.slots[s].kind, list(design.slots[s])
        if kind in ("number", "truth"):
            is_fixed = len(parts[0]) == 1
            return (
                design.with_slot(s, [(self._other(design, s, parts[0][0]),)])
                if is_fixed
                else design
            )
        parts = self._split(parts) if kind == "text" else parts
        fixed = [p for p, part in enumerate(parts) if len(part) == 1]
        if not fixed:
            return design
        p, roll = self._source.choice(fixed), self._source.random()
        if roll < (0.75 if shrinks else 0.25):
            end = p + self._source.randint(1, max(len(parts) // 2, 1) if shrinks else 2)
            rest = [part for n, part in enumerate(parts) if not (p <= n < end and n in fixed)]
            parts = rest or parts
        elif roll < (0.9 if shrinks else 0.7):
            parts[p] = (self._other(design, s, parts[p][0]),)
        else:
            new = self._source.choice([parts[p][0], self._other(design, s, parts[p][0])])
            parts.insert(self._source.choice([p, p + 1]), (new,))
        return design.with_slot(s, _merged(parts) if kind == "text" else parts)

    def _opened(self, design: Design) -> Design:
        """Makes holes, over one alphabet, of up to three adjacent parts."""
        s = self._slot(design)
        kind, parts = design.template.slots[s].kind, list(design.slots[s])
        parts = self._split(parts) if kind == "text" else parts
        fixed = [p for p, part in enumerate(parts) if len(part) == 1 and _is_short(part[0])]
        if not fixed:
            return design
        start = self._source.choice(fixed)
        window = [p for p in fixed if start <= p < start + self._source.randint(1, 3)] or [start]
        alphabet = {parts[p][0] for p in window}
        wanted = self._source.randint(3, 5 if kind == "number" else 4)
        for _ in range(8):
            if len(alphabet) < wanted:
                alphabet.add(self._other(design, s, self._source.choice(sorted(alphabet))))
        for p in window:
            parts[p] = ordered(alphabet)
        return design.with_slot(s, _merged(parts) if kind == "text" else parts)

    def _extended(self, design: Design) -> Design:
        """Lets a hole's alphabet spread to the part beside it."""
        s, p = self._source.choice(design.holes)
        kind, alphabet = design.template.slots[s].kind, design.slots[s][p]
        if kind not in ("text", "list"):
            return self._opened(design)
        before, after = list(design.slots[s][:p]), list(design.slots[s][p + 1 :])
        if kind == "text":
            is_fine = max(map(len, alphabet)) <= 2
            before, after = (self._split(side, is_fine=is_fine) for side in (before, after))
        side, end = self._source.choice([(before, -1), (after, 0)])
        if side and len(side[end]) == 1 and _is_short(side[end][0]):
            others = self._source.sample(alphabet, min(len(alphabet), 3))
            side[end] = ordered({*others, *side[end]})
        parts = [*before, alphabet, *after]
        return design.with_slot(s, _merged(parts) if kind == "text" else parts)

    def _repeated(self, design: Design) -> Design:
        s, p = self._source.choice(design.holes)
        kind, parts = design.template.slots[s].kind, list(design.slots[s])
        if kind not in ("text", "list"):
            return self._widened(design)
        # With an empty value, all that the grid held is still in it.
        empty = [""] if kind == "text" and self._source.random() < 0.4 else []
        values = sorted({value for part in parts if len(part) > 1 for value in part})
        values = self._source.choice([list(parts[p]), values])
        values = self._source.sample(values, min(len(values), 4 - len(empty)))
        parts.insert(self._source.choice([p, p + 1]), ordered({*values, *empty}))
        return design.with_slot(s, parts)

    def _widened(self, design: Design) -> Design:
        """One more value, for one hole or for several of its slot."""
        s, p = self._source.choice(design.holes)
        parts = design.slots[s]
        known = sorted({value for part in parts if len(part) > 1 for value in part} - {*parts[p]})
        is_new = not known or self._source.random() < 0.4
        like = self._source.choice(parts[p])
        value = self._other(design, s, like) if is_new else self._source.choice(known)
        share = self._source.choice([0, 0.6])
        return design.with_slot(
            s,
            (
                ordered({*part, value})
                if 1 < len(part) < _MOST_VALUES and (n == p or self._source.random() < share)
                else part
                for n, part in enumerate(parts)
            ),
        )

    def _exchanged(self, design: Design) -> Design:
        """Another value in place of one, in every hole of a slot."""
        s, p = self._source.choice(design.holes)
        old = self._source.choice(design.slots[s][p])
        new = self._other(design, s, old)
        parts = design.slots[s]
        swapped = (ordered({new if v == old else v for v in part}) for part in parts)
        return design.with_slot(s, swapped)

    def _slot(self, design: Design) -> int:
        slots = design.template.slots
        weights = [
            _WEIGHTS[slot.kind]
            * (min(len(slot.parts[0]), 24) / 8 + 0.2 if slot.kind == "text" else 1)
            for slot in slots
        ]
        return self._source.choices(range(len(slots)), weights)[0]

    def _split(self, parts: Sequence[Part], *, is_fine: bool = False) -> list[Part]:
        """Cuts the fixed parts of a text into tokens, or into lines or fields."""
        text = "".join(part[0] for part in parts if len(part) == 1)
        separators = [each for each in _SEPARATORS if each in text[:-1]][:2]
        pattern = TOKEN
        if separators and not is_fine and self._source.random() < 0.45:
            mark = re.escape(self._source.choice(separators))
            forms = (f"[^{mark}]*{mark}|.+", f"[^{mark}]+|{mark}")
            pattern = re.compile(self._source.choice(forms), re.S)
        return [
            piece
            for part in parts
            for piece in ([part] if len(part) > 1 else zip(pattern.findall(part[0]) or [""]))
        ]

    def _other(self, design: Design, s: int, value: str) -> str:
        """A value that could stand where this one does."""
        slot, dialect = design.template.slots[s], design.template.dialect
        if slot.kind == "text":
            return self._text(value, slot.parts[0])
        if value in dialect.TRUTHS:
            return dialect.TRUTHS[value == dialect.TRUTHS[0]]
        if slot.kind == "list" and self._source.random() < 0.4:
            return self._source.choice(slot.parts)
        if _NUMBER.fullmatch(value):
            return str(self._number(int(value), is_signed=True))
        if _FRACTION.fullmatch(value):
            return str(round(float(value) + self._source.choice(_STEPS), 6))
        root = dialect.parse(f"_ = {value}")
        texts = [text for node in root.walk() if (text := dialect.string(node))] if root else []
        return dialect.quoted(self._text(texts[0], texts[0])) if texts else "0"

    def _text(self, value: str, whole: str) -> str:
        tokens, roll = TOKEN.findall(value), self._source.random()
        if len(tokens) > 1 and roll < 0.5:
            n = self._source.randrange(len(tokens))
            tokens[n] = self._text(tokens[n], whole)
            new = "".join(tokens)
        elif len(tokens) > 1:
            new = self._source.choice(self._split([(whole,)]))[0]
        elif _NUMBER.fullmatch(value) and roll < 0.7:
            new = str(self._number(int(value), is_signed=False)).zfill(len(value) * (value < "1"))
        elif value.isalpha() and roll < 0.3:
            new = self._source.choice([value[:-1], value + value[-1], value.swapcase(), "a", "b"])
        else:
            pools = [TOKEN.findall(whole) or _PLAIN, self._words or _PLAIN, _PLAIN, [""]]
            new = self._source.choice(self._source.choices(pools, [5, 3, 1.5, 0.5])[0])
        return new if _is_short(new) else value

    def _number(self, value: int, *, is_signed: bool) -> int:
        near = value + self._source.choice((-3, -2, -1, -1, 1, 1, 2, 3))
        new = self._source.choice([near, near, near, self._source.randint(0, 9)])
        is_negative = is_signed and (value < 0 or self._source.random() < 0.2)
        return new if is_negative else abs(new)


def _is_short(value: str) -> bool:
    return len(value) <= _LONGEST_VALUE


def ordered(values: Collection[str]) -> Part:
    """An order that says nothing of what the values do."""
    numbers = {each for each in values if _NUMBER.fullmatch(each) or _FRACTION.fullmatch(each)}
    return (*sorted({*values} - numbers), *sorted(sorted(numbers), key=float))


def _merged(parts: Iterable[Part]) -> list[Part]:
    """A text's adjacent fixed parts as one."""
    return [
        part
        for is_hole, group in groupby(parts, lambda part: len(part) > 1)
        for part in (group if is_hole else [("".join(part[0] for part in group),)])
    ]
