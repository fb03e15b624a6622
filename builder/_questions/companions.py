"""Groups exhibits in fours, so that no count of their parts tells which one is faulty."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

from builder import _limits
from builder._records import digest
from builder._records.exhibits import Profile

_SET_SIZE = 4
# Companions are sought among so many neighbours in time. Each round takes the best sets first, and
# leaves the rest to the next, so a new defect changes only a few sets near it.
_NEIGHBOURS = 12
_ROUNDS = 3
_LOTS = 65_521
_OWN_WORDS = 1000


class Entrant(NamedTuple):
    language: str
    repo: str
    fixed_at: int
    defect_id: str
    profile: Profile


def companions(entrants: Iterable[Entrant], seed: int) -> Iterator[tuple[Entrant, ...]]:
    """Sets from one repository where they can be, and else from one language."""
    ordered = sorted(entrants, key=lambda each: each[:4])
    for _, of_language in groupby(ordered, key=lambda each: each.language):
        left_over: list[Entrant] = []
        for _, of_repo in groupby(of_language, key=lambda each: each.repo):
            waiting = list(of_repo)
            yield from _take_sets(waiting, seed)
            left_over += waiting
        left_over.sort(key=lambda each: (each.fixed_at, each.defect_id))
        yield from _take_sets(left_over, seed)


def _take_sets(waiting: list[Entrant], seed: int) -> Iterator[tuple[Entrant, ...]]:
    """Removes from `waiting` those that it places."""
    for _ in range(_ROUNDS):
        lots = [int(digest(str(seed), each.defect_id)[:8], 16) for each in waiting]
        possible = list(_possible_sets(waiting))
        chances = Counter(number for _, four in possible for number in four)
        # Those with the fewest chances go first, or the others would use up their companions.
        ranked = sorted(
            (min(chances[n] for n in four), swaps, sum(lots[n] for n in four) % _LOTS, four)
            for swaps, four in possible
        )
        taken: set[int] = set()
        for *_, four in ranked:
            if taken.isdisjoint(four):
                taken.update(four)
                yield tuple(waiting[number] for number in four)
        if not taken:
            return
        waiting[:] = [each for number, each in enumerate(waiting) if number not in taken]


def _possible_sets(waiting: Sequence[Entrant]) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each set that is allowed, with how often a trait would change the order of two members."""
    profiles = [each.profile for each in waiting]
    costs = [
        {
            other: _swaps(one.traits, profiles[other].traits)
            for other in range(number + 1, min(number + 1 + _NEIGHBOURS, len(profiles)))
            if one.heading != profiles[other].heading
            and not _swaps(one.sizes, profiles[other].sizes)
        }
        for number, one in enumerate(profiles)
    ]
    for first, later in enumerate(costs):
        for b, c, d in combinations(later, _SET_SIZE - 1):
            if c in costs[b] and d in costs[b] and d in costs[c]:
                four = (first, b, c, d)
                size = sum(profiles[number].characters for number in four)
                if size + _OWN_WORDS <= _limits.PROMPT_CHARACTERS:
                    yield sum(costs[x][y] for x, y in combinations(four, 2)), four


def _swaps(one: Sequence[tuple[float, float]], other: Sequence[tuple[float, float]]) -> int:
    """By how many measures two functions are not in the same order in every twin."""
    return sum(
        not _order(faulty, other_fixed) == _order(fixed, other_fixed) == _order(fixed, other_faulty)
        for (faulty, fixed), (other_faulty, other_fixed) in zip(one, other, strict=True)
    )


def _order(one: float, other: float) -> int:
    return (one > other) - (one < other)
