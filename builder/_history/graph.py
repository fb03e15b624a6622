"""The shape of a history: its commits, and the merge that brought each one in."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from builder._history.process import stream


class Step(NamedTuple):
    id: str
    parent_count: int
    # The earlier of the author's and the committer's date.
    date: int
    # The innermost merge that brought the commit in, or "" on the main line.
    merge: str


# A branch is ranked by the merges that lead to it, and named by the last of them.
_Branch = tuple[tuple[int, ...], str]


def walk(git_dir: Path, head: str, known: str = "") -> Iterator[Step]:
    """The commits that `head` reaches and `known` does not, children before their parents.

    A commit that several branches reach belongs to the one that was merged first. Only branches
    that are still open are held in memory.
    """
    branches: dict[str, _Branch] = {head: ((), "")}
    lines = stream(
        *(f"--git-dir={git_dir}", "rev-list", "--topo-order", "--format=%at %ct,%P", head),
        *([f"^{known}"] if known else []),
        "--",
        separator=b"\n",
    )
    for position, (header, line) in enumerate(zip(lines, lines, strict=True)):
        commit = header.decode().removeprefix("commit ")
        dates, _, parent_ids = line.decode().partition(",")
        parents = parent_ids.split()
        rank, merge = branches.pop(commit)
        for number, parent in enumerate(parents):
            branch = ((*rank, -position, number), commit) if number else (rank, merge)
            branches[parent] = min(branch, branches.get(parent, branch))
        yield Step(commit, len(parents), min(map(seconds, dates.split(" "))), merge)


def seconds(date: str | bytes) -> int:
    """A date as git prints it. It prints nothing for a broken one, and lets any year through."""
    return min(int(date or 0), 253_402_300_799)
