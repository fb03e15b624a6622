"""Finds the hunks of a tangled fix that its tests need, by running versions that lack some."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from builder import _limits
from builder._defects.drops import DroppedError
from builder._defects.tangled_fix import Chosen, TangledFix

Tests = frozenset[str]
# The tests that pass with only these hunks applied.
Passing = Callable[[Chosen], Tests]


class Bug(NamedTuple):
    """Parts of a commit, and the tests that they alone mend."""

    parts: list[Chosen]
    tests: Tests

    @property
    def hunks(self) -> Chosen:
        return frozenset().union(*self.parts)


def bugs_in(fix: TangledFix, failing: Tests, passing: Passing) -> Iterator[Bug]:
    """Each bug that the commit mends, first those in the fewest functions.

    Two parts mend one bug if some test needs both.
    """
    everything = Bug(fix.parts, failing).hunks
    if not (failing := failing & passing(everything)):
        raise DroppedError(
            "outside_function", "the tests need a change to a message or to other code"
        )
    bugs: list[Bug] = []
    for part in fix.parts:
        if tests := failing - passing(everything - part):
            linked = [bug for bug in bugs if bug.tests & tests]
            bugs = [bug for bug in bugs if bug not in linked]
            bugs.append(_joined([*linked, Bug([part], tests)]))
    if not bugs:
        raise DroppedError("tangled", "the tests pass without any one function's change")
    bugs.sort(key=lambda bug: (len(bug.parts), -len(bug.tests)))
    if not (small := [bug for bug in bugs if len(bug.parts) <= _limits.UNTANGLED_FUNCTIONS]):
        raise DroppedError("too_many_functions", "the tests need changes to too many functions")
    yield from small


def fewest_hunks(fix: TangledFix, bug: Bug, passing: Passing) -> Chosen:
    """Hunks with which all passes that passes with the whole parts. None can be left out."""
    chosen = bug.hunks
    wanted = passing(chosen)
    if not bug.tests <= wanted:
        raise DroppedError("tangled", "the functions that the tests need are not enough")
    # The last first, since a variable can go only after the lines that use it.
    for hunk in reversed(fix.in_order(chosen)):
        rest = chosen - {hunk}
        if all(part & rest for part in bug.parts) and _parses(fix, rest):
            chosen = rest if wanted <= passing(rest) else chosen
    return chosen


def _joined(bugs: list[Bug]) -> Bug:
    tests = frozenset().union(*(bug.tests for bug in bugs))
    return Bug([part for bug in bugs for part in bug.parts], tests)


def _parses(fix: TangledFix, chosen: Chosen) -> bool:
    try:
        return bool(fix.places(chosen))
    except DroppedError as drop:
        return drop.reason == "change_too_large"
