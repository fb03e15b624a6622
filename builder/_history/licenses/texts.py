"""Finds standard licence texts word for word, and returns whatever else a file says.

A similarity score will not do: MIT with a sentence that forbids a use is 97% like MIT.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from builder._history.licenses.remarks import LINK, restricts, vocabulary

_WORD = re.compile(rf"{LINK.pattern}|([^\W\d_]{{2,}})")
_ANCHOR = 5
_LONGEST_NAME = 14
# The words in whose place a text may name its owner.
_OWNER = vocabulary(
    "author authors contributors copyright fullname holder holders name names owner owners project "
)
# Words that copies gain and lose with no change of meaning.
_SLIGHT = _OWNER | vocabulary(
    "all an and any its of on or reserved rights the their this year ii iii iv vi vii "
)
# Wordings that SPDX, or long use, treats as the same licence.
_VARIANTS = {
    "MIT": ("permission notice shall", "permission notice including the next paragraph shall"),
    "BSD-3-Clause": (
        "Neither the name of the copyright holder nor the names of its contributors may",
        "The name of the author may not",
    ),
}
_MIT_CONDITION = re.compile(r", subject to the following conditions:.*?Software\.", re.DOTALL)


class _Template:
    def __init__(self, spdx: str, text: str) -> None:
        # "" for an appendix, which grants nothing.
        self.spdx = spdx
        self._text = text
        self.opening = tuple(islice(_words(text), _ANCHOR))

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(_words(self._text))


def _words(text: str) -> Iterator[str]:
    return (match[1].lower() for match in _WORD.finditer(text) if match[1])


@cache
def standard_texts() -> dict[str, str]:
    from identify.vendor.licenses import LICENSES

    texts = dict(LICENSES)
    bare = _MIT_CONDITION.sub(".", texts["MIT"]).replace("MIT License", "MIT No Attribution")
    return {"MIT-0": bare} | texts


def find_texts(text: str) -> tuple[frozenset[str], list[str]]:
    """The licences that a text spells out, and the passages before, between and after them."""
    matches = [match for match in _WORD.finditer(text) if match[1]]
    words = tuple(match[1].lower() for match in matches)
    places: dict[tuple[str, ...], list[int]] = {}
    for index in range(len(words)):
        places.setdefault(words[index : index + _ANCHOR], []).append(index)
    spans = [span for template in _templates() for span in _spans(template, words, places)]
    found, passages, done = set(), [], 0
    for start, end, _, spdx in sorted(spans, key=lambda span: (span[0], -span[1], span[2])):
        if matches[start].start() >= done:
            found.add(spdx)
            passages.append(text[done : matches[start].start()])
            done = matches[end - 1].end()
    return frozenset(found - {""}), [*passages, text[done:]]


def _spans(
    template: _Template, words: tuple[str, ...], places: dict[tuple[str, ...], list[int]]
) -> Iterator[tuple[int, int, int, str]]:
    """The start, end, distance and licence of each faithful copy of a template."""
    for start in places.get(template.opening, ()):
        for last in places.get(template.words[-_ANCHOR:], ()):
            if abs(last + _ANCHOR - start - len(template.words)) <= 4 * _LONGEST_NAME:
                copy = words[start : last + _ANCHOR]
                if _is_faithful(template.words, copy):
                    distance = Levenshtein.distance(template.words, copy)
                    yield start, last + _ANCHOR, distance, template.spdx


def _is_faithful(standard: Sequence[str], copy: Sequence[str]) -> bool:
    same = Levenshtein.opcodes(standard, copy).as_matching_blocks()
    here = there = 0
    for block in same:
        # A lone "the" or "of" within a name is no sign that the name has ended.
        if block.size == 1 and standard[block.a] in _SLIGHT:
            continue
        lost, gained = standard[here : block.a], copy[there : block.b]
        at_name = not _OWNER.isdisjoint(standard[max(here - 1, 0) : block.a + 1])
        if not _is_slight(lost, gained, at_name):
            return False
        here, there = block.a + block.size, block.b + block.size
    return True


def _is_slight(lost: Sequence[str], gained: Sequence[str], at_name: bool) -> bool:
    if fuzz.ratio("".join(lost), "".join(gained)) >= 85 and len(gained) <= 3:
        return True  # Another spelling.
    if not _SLIGHT.issuperset(lost):
        return False
    is_name = at_name and len(gained) <= _LONGEST_NAME and not restricts(" ".join(gained))
    return is_name or _SLIGHT.issuperset(gained)


@cache
def _templates() -> list[_Template]:
    parts = []
    for spdx, text in standard_texts().items():
        # Titles and copyright lines vary, so a short text starts after them.
        text = re.sub(
            r"(?is)\A.{0,120}?copyright[^\n]*\[year\][^\n]*\s*(all rights res\w+)?", "", text
        )
        terms, _, appendix = text.partition("END OF TERMS AND CONDITIONS")
        parts.append((spdx, terms))
        if spdx in _VARIANTS:
            parts.append((spdx, " ".join(terms.split()).replace(*_VARIANTS[spdx])))
        if spdx == "CC0-1.0":
            parts.append((spdx, terms[terms.index("Statement of Purpose") :]))
        if spdx == "Apache-2.0":
            appendix, _, notice = appendix.partition("Copyright [yyyy] [name of copyright owner]")
            parts += [(spdx, notice), ("", appendix.replace("brackets", "braces"))]
        parts.append(("", appendix))
    templates = (_Template(spdx, text) for spdx, text in parts)
    return [template for template in templates if template.opening]
