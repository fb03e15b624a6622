"""What can be told about patches without running them."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel

from builder._records import Version
from builder._syntax.lines import line_hunks, tokens

_MOST_LINES = 16


def changed_lines(shown: Version, edited: Version) -> list[str]:
    """Those that a patch takes out, and those that it puts in."""
    found: list[str] = []
    for old, new in zip(shown, edited, strict=True):
        lines = old.split("\n")
        for hunk in line_hunks(lines, new.split("\n")):
            found += [*lines[hunk.start : hunk.end], *hunk.added]
    return [line.strip() for line in found]


def patch_text(shown: Version, edited: Version) -> str:
    return "\n".join(changed_lines(shown, edited))


def is_short(shown: Version, edited: Version) -> bool:
    return 0 < len(changed_lines(shown, edited)) <= _MOST_LINES


def stands_out(real: str, others: Sequence[str]) -> bool:
    """Whether some patch is the one that the rest were made from, or the real one is longest."""
    patches = [tokens(text) for text in (real, *others)]
    least, second, *_ = sorted(
        sum(Indel.distance(one, each) for each in patches) for one in patches
    )
    return least < second or len(patches[0]) > max(map(len, patches[1:]))
