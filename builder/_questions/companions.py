"""Groups exhibits in fours, so that no count of their parts tells which one is faulty."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

from builder import _limits
from builder._records import digest
from builder._records.exhibits import Profile

_SET_SIZE = 4
# Companions are sought among so many neighbours in time. Each round takes the best sets first, and
# leaves the rest to the next, so a new defect changes only a few sets near it.
_NEIGHBOURS = 16
_ROUNDS = 3
_AMPLE_CHANCES = 8
_LOTS = 65_521
_OWN_WORDS = 1500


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
        # The fewest cues go first, but so do members with few chances, which are soon used up.
        ranked = sorted(
            (
                cues + min(_AMPLE_CHANCES, *map(chances.__getitem__, four)),
                sum(lots[n] for n in four) % _LOTS,
                four,
            )
            for cues, four in possible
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
    """Each set that is allowed, with the number of its cues."""
    profiles = [each.profile for each in waiting]
    below: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for number, one in enumerate(profiles):
        for later, other in enumerate(profiles[number + 1 : number + 1 + _NEIGHBOURS], number + 1):
            if _are_apart(one, other) and None not in map(_order, one.sizes, other.sizes):
                orders = list(map(_order, one.traits, other.traits))
                below[number][later] = _bits(order in (-1, 0) for order in orders)
                below[later][number] = _bits(order in (0, 1) for order in orders)
    for first, profile in enumerate(profiles):
        for b, c, d in combinations([n for n in below[first] if n > first], _SET_SIZE - 1):
            if c in below[b] and d in below[b] and d in below[c]:
                four = (first, b, c, d)
                size = sum(profiles[number].characters for number in four)
                cues = _cues(below, four, len(profile.traits))
                if size + _OWN_WORDS <= _limits.REVIEW_PROMPT_CHARACTERS:
                    yield cues, four


def _are_apart(one: Profile, other: Profile) -> bool:
    """Whether neither shows the other's function, which a reader could compare it with."""
    return all(
        {first.heading, *first.functions}.isdisjoint(
            [second.heading, *second.functions, *second.references]
        )
        for first, second in ((one, other), (other, one))
    )


def _cues(below: Mapping[int, Mapping[int, int]], four: tuple[int, ...], traits: int) -> int:
    """Of "has the least" and "has the most" of each trait, how many pick another in some twin.

    `below` has a bit for each trait by which one is at most another in every twin.
    """
    least = most = 0
    for one in four:
        x, y, z = (other for other in four if other != one)
        least |= below[one][x] & below[one][y] & below[one][z]
        most |= below[x][one] & below[y][one] & below[z][one]
    # A fix mostly adds, so it is "the least" that finds the faulty function.
    return 3 * (traits - least.bit_count()) + traits - most.bit_count()


def _order(one: tuple[float, float], other: tuple[float, float]) -> int | None:
    """How two functions compare by a measure, or None if that is not the same in every twin."""
    pairs = ((one[0], other[1]), (one[1], other[1]), (one[1], other[0]))
    first, *rest = ((left > right) - (left < right) for left, right in pairs)
    return first if rest == [first, first] else None


def _bits(flags: Iterable[bool]) -> int:
    return sum(flag << number for number, flag in enumerate(flags))
