"""Sorts slips into those that break a few tests and those that break none."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from builder._execution.experiments.laboratory import Alteration, Attempt, Laboratory, Traces
from builder._execution.experiments.omissions import omissions
from builder._records import Slip
from builder._syntax import file_role

_SCREENED, _PER_FUNCTION = 160, 3
_BACKGROUND, _BATCH, _ROUNDS = 40, 10, 2
_OMISSION_BATCHES = 10
# A slip that breaks more is found at the first test that a reader follows.
_MOST_FAILURES = 3

# Slips, each with the cases that it breaks.
Harmful = Mapping[Alteration, frozenset[str]]


@dataclass(frozen=True)
class Screening:
    # The cases that the real bug breaks, beside the harmless slips.
    by_bug: frozenset[str]
    # Omissions come first, and then the slips that most cases run and yet pass.
    harmful: Harmful
    # These break no case, even all together.
    harmless: Sequence[Alteration]


def screen_slips(
    laboratory: Laboratory,
    traces: Traces,
    bug: Alteration,
    slips_in: Callable[[str], Sequence[Slip]],
    source: random.Random,
) -> Screening:
    """No two of the slips and the bug touch the same lines."""
    reach = _slips(laboratory, traces, slips_in, source)
    attempts = [Attempt([slip], cases, _MOST_FAILURES) for slip, cases in reach.items()]
    failing = dict(zip(reach, laboratory.screen(attempts), strict=True))
    quiet = _apart((slip for slip in reach if failing[slip] == frozenset()), [bug])
    harmless = _together(laboratory, quiet[:_BACKGROUND])
    hidden, harmless = _screen_omissions(laboratory, traces, bug, harmless, source)
    plain = {slip: cases for slip, cases in failing.items() if cases}
    subtlest = sorted(plain, key=lambda slip: len(plain[slip]) / len(reach[slip]))
    kept = _apart([*hidden, *subtlest], [bug, *harmless])
    by_bug = frozenset(laboratory.run([*harmless, bug]) or ())
    return Screening(by_bug, {slip: hidden.get(slip) or plain[slip] for slip in kept}, harmless)


def _slips(
    laboratory: Laboratory,
    traces: Traces,
    slips_in: Callable[[str], Sequence[Slip]],
    source: random.Random,
) -> dict[Alteration, list[str]]:
    """A few slips from each function, with the cases that run their lines."""
    ran = {key for each in traces.values() for key in each.rows if file_role(key[0]) == "source"}
    steady = ran.difference(*(trace.unsteady for trace in traces.values()))
    keys = sorted(key for key in steady if laboratory.piece(key).kind == "function")
    share = max(_PER_FUNCTION, _SCREENED // max(len(keys), 1))
    found: list[tuple[Alteration, list[str]]] = []
    for key in source.sample(keys, len(keys)):
        if len(found) >= _SCREENED:
            break
        piece = laboratory.piece(key)
        reach = [[c for c in traces if row in traces[c].rows.get(key, ())] for row in piece.lines]
        slips = [slip for slip in slips_in(piece.text) if reach[slip.line]]
        for slip in source.sample(slips, min(share, len(slips))):
            edits = tuple((key, edit) for edit in slip.edits)
            found.append(
                (Alteration(edits, f"{slip.change} in `{piece.symbol}`"), reach[slip.line])
            )
    return dict(source.sample(found, len(found)))


def _apart(slips: Iterable[Alteration], others: Sequence[Alteration]) -> list[Alteration]:
    kept: list[Alteration] = []
    for slip in slips:
        if not any(slip.overlaps(other) for other in (*others, *kept)):
            kept.append(slip)
    return kept


def _together(laboratory: Laboratory, harmless: list[Alteration]) -> list[Alteration]:
    """A batch that does harm together with the earlier ones is left out."""
    kept: list[Alteration] = []
    for _ in range(_ROUNDS):
        sizes = range(_BATCH, len(harmless) + _BATCH, _BATCH)
        attempts = [Attempt(harmless[:size], laboratory.suite.cases, 0) for size in sizes]
        passed = takewhile(lambda failing: failing is not None, laboratory.screen(attempts, kept))
        size = _BATCH * len(list(passed))
        kept, harmless = kept + harmless[:size], harmless[size + _BATCH :]
    return kept


def _screen_omissions(
    laboratory: Laboratory,
    traces: Traces,
    bug: Alteration,
    harmless: list[Alteration],
    source: random.Random,
) -> tuple[Harmful, list[Alteration]]:
    """The harmful omissions, and `harmless` with those added that a test gets round."""
    reach = omissions(laboratory, traces)
    waiting = [slip for slip in reach if len(reach[slip]) <= 2 * _MOST_FAILURES]
    waiting = _apart(source.sample(waiting, len(waiting)), [bug, *harmless])
    harmful: dict[Alteration, frozenset[str]] = {}
    for _ in range(_OMISSION_BATCHES):
        batch = _unrelated(waiting, reach)
        waiting = [slip for slip in waiting if slip not in batch]
        failures = laboratory.run([*harmless, *batch]) if batch else None
        if failures is None or set(failures).difference(*(reach[slip] for slip in batch)):
            continue
        broken = {slip: frozenset(reach[slip]).intersection(failures) for slip in batch}
        harmful |= {s: cases for s, cases in broken.items() if 0 < len(cases) <= _MOST_FAILURES}
        quiet = [slip for slip in batch if not broken[slip]]
        if quiet and (not failures or laboratory.run([*harmless, *quiet]) == {}):
            harmless = harmless + quiet
    return harmful, harmless


def _unrelated(slips: list[Alteration], reach: Mapping[Alteration, list[str]]) -> list[Alteration]:
    """Slips that concern different cases, so that one run can judge them all."""
    batch, covered = [], set[str]()
    for slip in slips:
        if covered.isdisjoint(reach[slip]):
            batch.append(slip)
            covered.update(reach[slip])
    return batch
