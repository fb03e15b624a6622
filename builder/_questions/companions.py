"""Groups exhibits in fours, so that no count of their parts tells which one is faulty."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby
from operator import gt, le, lt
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
_TRIED_IN_PAIRS = 60
_LOTS = 65_521
_OWN_WORDS = 1500


class Entrant(NamedTuple):
    language: str
    repo: str
    fixed_at: int
    defect_id: str
    profile: Profile


_Set = tuple[Entrant, ...]


def companions(entrants: Iterable[Entrant], seed: int) -> Iterator[_Set]:
    """Sets from one repository where they can be, and else from one language."""
    ordered = sorted(entrants, key=lambda each: each[:4])
    for _, of_language in groupby(ordered, key=lambda each: each.language):
        sets: list[_Set] = []
        left_over: list[Entrant] = []
        for _, of_repo in groupby(of_language, key=lambda each: each.repo):
            waiting = list(of_repo)
            sets += _take_sets(waiting, seed)
            left_over += waiting
        left_over.sort(key=_in_time)
        # Mixed sets are the first to be split, so that a repository's own mostly stay whole.
        for members in [*_take_sets(left_over, seed), *sets]:
            yield from _split_to_make_room(members, left_over)


def _in_time(entrant: Entrant) -> tuple[int, str]:
    return entrant.fixed_at, entrant.defect_id


def _take_sets(waiting: list[Entrant], seed: int) -> Iterator[_Set]:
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


def _split_to_make_room(members: _Set, left_over: list[Entrant]) -> list[_Set]:
    """Two sets in place of one, if its members can take in four that are left over.

    Those are of middling size, and too alike to stand with one another.
    """
    if len(left_over) < _SET_SIZE:
        return [members]
    start = bisect(left_over, _in_time(members[0]), key=_in_time) - _NEIGHBOURS // 2
    start = max(min(start, len(left_over) - _NEIGHBOURS + _SET_SIZE), 0)
    pool = [*members, *left_over[start : start + _NEIGHBOURS - _SET_SIZE]]
    best_sets = sorted(_possible_sets(pool))[:_TRIED_IN_PAIRS]
    pairs = (
        (cues + other_cues, one, other)
        for (cues, one), (other_cues, other) in combinations(best_sets, 2)
        if len({*one, *other, *range(_SET_SIZE)}) == len({*one, *other}) == 2 * _SET_SIZE
    )
    if not (best := min(pairs, default=None)):
        return [members]
    for number in sorted({*best[1], *best[2]}, reverse=True)[:_SET_SIZE]:
        del left_over[start + number - _SET_SIZE]
    return [tuple(pool[number] for number in four) for four in best[1:]]


def _possible_sets(waiting: Sequence[Entrant]) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each set that is allowed, with the number of its cues."""
    profiles = [each.profile for each in waiting]
    # The traits of each one's faulty version, and of its fixed one.
    traits = [[[pair[side] for pair in each.traits] for side in (0, 1)] for each in profiles]
    beside: defaultdict[int, dict[int, _Standing]] = defaultdict(dict)
    for number, one in enumerate(profiles):
        for later, other in enumerate(profiles[number + 1 : number + 1 + _NEIGHBOURS], number + 1):
            if all(map(_keep_their_order, one.sizes, other.sizes)) and _are_apart(one, other):
                for a, b in ((number, later), (later, number)):
                    beside[a][b] = _standing(traits[a][0], traits[a][1], traits[b][1])
    for first in range(len(profiles)):
        for b, c, d in combinations([n for n in beside[first] if n > first], _SET_SIZE - 1):
            if c in beside[b] and d in beside[b] and d in beside[c]:
                four = (first, b, c, d)
                size = sum(profiles[number].characters for number in four)
                if size + _OWN_WORDS <= _limits.REVIEW_PROMPT_CHARACTERS:
                    cues = (_cues(*(beside[x][y] for y in four if y != x)) for x in four)
                    yield sum(cues), four


def _are_apart(one: Profile, other: Profile) -> bool:
    """Whether neither shows the other's function, which a reader could compare it with."""
    return all(
        {first.heading, *first.functions}.isdisjoint(
            [second.heading, *second.functions, *second.references]
        )
        and set(first.names).isdisjoint(second.hosts)
        for first, second in ((one, other), (other, one))
    )


def _keep_their_order(one: tuple[float, float], other: tuple[float, float]) -> bool:
    """Whether two functions compare alike by a measure, whichever of them is faulty."""
    pairs = ((one[0], other[1]), (one[1], other[1]), (one[1], other[0]))
    return len({(left > right) - (left < right) for left, right in pairs}) == 1


class _Standing(NamedTuple):
    """Flags for how a function compares with a fixed one, by traits that fixes tend to raise."""

    # Its faulty version has less, or its fixed one has more; and the other way round.
    expected: int
    contrary: int


def _standing(faulty: Sequence[float], fixed: Sequence[float], other: Sequence[float]) -> _Standing:
    def flags(less: Sequence[float], more: Sequence[float]) -> int:
        # "The least" finds the faulty function, where "the most" only rules one out.
        rows = [map(lt, less, other), map(le, less, other), map(gt, more, other)]
        return int.from_bytes(b"".join(map(bytes, rows)))

    return _Standing(flags(faulty, fixed), flags(fixed, faulty))


def _cues(x: _Standing, y: _Standing, z: _Standing) -> int:
    """How often only a function's faulty version has the least of a trait, or only its fixed one
    the most. Where it is the other way round, that cancels a cue.
    """
    expected, contrary = x.expected & y.expected & z.expected, x.contrary & y.contrary & z.contrary
    return expected.bit_count() - contrary.bit_count()
