"""Patches as options: how they look, and the twin set that offers them."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product, starmap
from typing import NamedTuple

from rapidfuzz.distance import Indel

from builder._questions.results import Result, Results
from builder._questions.selection import twin_set
from builder._questions.twin_set import TwinSet
from builder._questions.view import View
from builder._records import Version
from builder._syntax.lines import line_hunks, tokens

_MOST_LINES = 16
# A line of so many tokens, and so like another, is seen to be a copy.
_TELLING_TOKENS, _PLAIN_ECHO = 6, 0.8


class Wording(NamedTuple):
    task: str
    # What is said of the code at first, and what a change of it is called.
    state: str
    noun: str
    ask: str


def patch_set(
    wording: Wording, results: Results, start: Result, chosen: Sequence[Result], view: View
) -> TwinSet:
    """Every twin shows one version, and says how the scenario ends after one of the patches."""
    reference = results.reference(view, [start, *chosen])(None)
    code = "\n\n".join(filter(None, [view.listing(start.version), reference]))
    before = f"This {results.noun} is run:\n\n{results.listing}\n\nAt first it {start.told}"
    return twin_set(
        wording.task,
        f"The {results.case.language.settings.title} code below {wording.state}",
        wording.ask,
        {each: view.patch(start.version, each.version) for each in chosen},
        symptom=lambda own: f"{before}\n\nAfter the {wording.noun} it {own.told}",
        code=lambda _: code,
    )


def changed_lines(shown: Version, edited: Version, reach: int = 0) -> list[str]:
    """Those that a patch takes out, with so many on each side, and those that it puts in."""
    found: list[str] = []
    for old, new in zip(shown, edited, strict=True):
        lines = old.split("\n")
        for hunk in line_hunks(lines, new.split("\n")):
            found += [*lines[max(hunk.start - reach, 0) : hunk.end + reach], *hunk.added]
    return [line.strip() for line in found]


@lru_cache(maxsize=256)
def patch_text(shown: Version, edited: Version, reach: int = 0) -> str:
    return "\n".join(changed_lines(shown, edited, reach))


def is_short(shown: Version, edited: Version) -> bool:
    return 0 < len(changed_lines(shown, edited)) <= _MOST_LINES


def stands_out(real: str, others: Sequence[str]) -> bool:
    """Whether some patch is the one that the rest were made from, or the real one is longest."""
    patches = [tokens(text) for text in (real, *others)]
    least, second, *_ = sorted(
        sum(Indel.distance(one, each) for each in patches) for one in patches
    )
    return least < second or len(patches[0]) > max(map(len, patches[1:]))


def echoes_alone(shown: Version, real: Version, others: Sequence[Version]) -> bool:
    """Whether the real patch all but copies a line that it leaves, and no other does as much."""
    return _echo(shown, real) > max(_PLAIN_ECHO, *(_echo(shown, each) for each in others))


def _echo(shown: Version, edited: Version) -> float:
    likeness = [0.0]
    for old, new in zip(shown, edited, strict=True):
        lines = old.split("\n")
        for hunk in line_hunks(lines, new.split("\n")):
            kept = [tokens(line) for line in (*lines[: hunk.start], *lines[hunk.end :])]
            added = (each for each in map(tokens, hunk.added) if len(each) >= _TELLING_TOKENS)
            likeness += starmap(Indel.normalized_similarity, product(added, kept))
    return max(likeness)
