"""Chooses the tests of an experiment, so that all they run fits in a prompt."""

import random
from collections.abc import Iterable

from builder import _limits
from builder._execution.experiments.laboratory import Key, Laboratory, Traces, failures
from builder._execution.experiments.needs import listed, needed
from builder._execution.experiments.suites import TestFile

_SURVEYED, _MOST_TESTS, _FEWEST_TESTS = 48, 24, 12
# The share of a prompt that the fix's own run may fill, since altered code runs more.
_ROOM = 0.88


def set_suite(laboratory: Laboratory, file: TestFile, source: random.Random) -> Traces:
    """Keeps the tests that pass with the fix and add least code to the regression test's own."""
    tests = [file.regression, *file.neighbours(_SURVEYED, source)]
    if len(tests) < _FEWEST_TESTS:
        return {}
    laboratory.suite = file.suite(tests)
    survey = laboratory.survey()
    cases = zip(tests, laboratory.suite.cases, strict=True)
    passing = {test: survey[c] for test, c in cases if c in survey and survey[c].result.passed}
    needs = {test: needed(laboratory, [trace]) for test, trace in passing.items()}
    kept, keys = [file.regression], needs.pop(file.regression, set())
    while keys and needs and len(kept) < _MOST_TESTS:
        cheapest = min(needs, key=lambda test: _size(laboratory, needs[test] - keys))
        if _size(laboratory, keys | needs[cheapest]) > _ROOM * _limits.HARD_PROMPT_CHARACTERS:
            break
        kept.append(cheapest)
        keys |= needs.pop(cheapest)
    lines = sum(len(laboratory.piece(key).lines) for key in listed(laboratory, keys))
    if len(kept) < _FEWEST_TESTS or lines < _limits.HARD_PROMPT_LINES:
        return {}
    source.shuffle(kept)
    laboratory.suite = file.suite(kept)
    traces = laboratory.survey()
    return traces if len(traces) == len(kept) and not failures(traces) else {}


def _size(laboratory: Laboratory, keys: Iterable[Key]) -> int:
    return sum(len(laboratory.piece(key).text) for key in keys)
