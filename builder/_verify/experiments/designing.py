"""Designs an experiment: versions that each fail another number of a suite's tests."""

import random
from collections.abc import Iterable, Mapping

from builder import _limits
from builder._records import Experiment, Observation, Passage, RegressionTest, seeded
from builder._syntax.lines import indentation, line_hunks
from builder._verify.checkout import Changes
from builder._verify.experiments.laboratory import Alteration, Key, Laboratory, Trace
from builder._verify.experiments.needs import listed, needed
from builder._verify.experiments.pieces import NOTHING, pieces_of
from builder._verify.experiments.plans import Plan
from builder._verify.experiments.screening import Screening, screen_slips
from builder._verify.experiments.suites import TestFile

_SURVEYED, _MOST_TESTS, _FEWEST_TESTS = 48, 24, 12
_FEWEST_OUTCOMES, _MOST_OUTCOMES = 4, 5
_FEWEST_FAILURES = 3
_DRAWS = 3
# The share of a prompt that the fix's own run may fill, since altered code runs more.
_ROOM = 0.88

Version = tuple[Alteration, ...]
Traces = Mapping[str, Trace]


def conduct(
    laboratory: Laboratory, test: RegressionTest, case: str, faulty: Changes, plan: Plan
) -> Experiment | None:
    """None unless enough versions end differently, and each in the same way in two runs."""
    source = seeded(test.text, plan.seed)
    bug = _real_bug(laboratory, faulty)
    file = TestFile(laboratory.text(test.path), test, case)
    traces = _set_suite(laboratory, file, source) if bug else {}
    if not (bug and traces):
        return None
    screening = screen_slips(laboratory, traces, bug, plan.slips, source)
    versions = _versions(laboratory, bug, screening, source)
    runs = {}
    for version, failing in versions.items() if len(versions) >= _FEWEST_OUTCOMES else ():
        run = laboratory.trace((*screening.harmless, *version))
        if len(run) == len(traces) and _failures(run).keys() == failing:
            runs[version] = run
    return _record(laboratory, screening, runs) if len(runs) >= _FEWEST_OUTCOMES else None


def _real_bug(laboratory: Laboratory, faulty: Changes) -> Alteration | None:
    edits = []
    for path, content in faulty.items():
        text = (content or b"").decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        if len(pieces_of(text)) != len(laboratory.pieces(path)):
            return None
        for fixed, old in zip(laboratory.pieces(path), pieces_of(text), strict=True):
            if fixed.source != old.source:
                hunks = line_hunks(fixed.text.split("\n"), old.text.split("\n"))
                edits += [((path, fixed.number), hunk) for hunk in hunks]
    return Alteration(tuple(edits), "the real bug") if edits else None


def _set_suite(laboratory: Laboratory, file: TestFile, source: random.Random) -> Traces:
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
    return traces if len(traces) == len(kept) and not _failures(traces) else {}


def _size(laboratory: Laboratory, keys: Iterable[Key]) -> int:
    return sum(len(laboratory.piece(key).text) for key in keys)


def _versions(
    laboratory: Laboratory, bug: Alteration, screening: Screening, source: random.Random
) -> dict[Version, frozenset[str]]:
    """Versions whose numbers of failures are neighbours, so that a rough guess is of no use."""
    cases = laboratory.suite.cases
    most = len(screening.by_bug.union(*screening.harmful.values()))
    highest_start = min(most - _MOST_OUTCOMES + 1, len(cases) // 3)
    fewest = source.randint(_FEWEST_FAILURES, max(highest_start, _FEWEST_FAILURES))
    counts = range(fewest, fewest + _MOST_OUTCOMES)
    by_count: dict[int, tuple[Version, frozenset[str]]] = {}
    for count in _DRAWS * [*counts]:
        if count not in by_count and count <= most:
            start = {bug: screening.by_bug} if source.random() < 0.5 and screening.by_bug else {}
            version = _drawn(start, screening.harmful, count, source)
            failing = frozenset(laboratory.run((*screening.harmless, *version)) or ())
            by_count.setdefault(len(failing), (version, failing))
    # Slips interact, so the counts that came out may not be those that were aimed at.
    windows = [range(low, low + _MOST_OUTCOMES) for low in by_count if low >= _FEWEST_FAILURES - 1]
    found = ([by_count[count] for count in window if count in by_count] for window in windows)
    return max(map(dict, found), key=len, default={})


def _drawn(
    start: Mapping[Alteration, frozenset[str]],
    harmful: Mapping[Alteration, frozenset[str]],
    count: int,
    source: random.Random,
) -> Version:
    """Adds slips, the subtlest most often, until `count` cases fail. Each breaks a new one."""
    version, failing = [*start], frozenset[str]().union(*start.values())
    waits = {slip: source.expovariate(1 / rank**2) for rank, slip in enumerate(harmful, 1)}
    for slip in sorted(harmful, key=waits.__getitem__):
        if len(failing) < len(failing | harmful[slip]) <= count:
            version.append(slip)
            failing |= harmful[slip]
    return tuple(version)


def _failures(run: Traces) -> dict[str, str]:
    return {case: trace.result.failure for case, trace in run.items() if not trace.result.passed}


def _shown(text: str) -> str:
    return "" if text.strip() == NOTHING else text


def _record(
    laboratory: Laboratory, screening: Screening, runs: Mapping[Version, Traces]
) -> Experiment:
    traces = [trace for run in runs.values() for trace in run.values()]
    altered = {key for version in runs for each in version for key, _ in each.edits}
    keys = listed(laboratory, needed(laboratory, traces, altered))
    shared = laboratory.altered(screening.harmless)
    owners = {laboratory.piece(key).owner for key in keys}
    passages = []
    for key in keys:
        piece = laboratory.piece(key)
        text = _shown(shared.get(key, piece.text))
        if piece.kind == "class" and piece not in owners and text.endswith(":"):
            text += f"\n{indentation(text)}    ..."
        passages.append(Passage(path=key[0], text=text))
    observations = []
    for version, run in runs.items():
        texts = laboratory.altered((*screening.harmless, *version))
        changes = {n: _shown(texts[k]) for n, k in enumerate(keys) if texts.get(k) != shared.get(k)}
        causes = tuple(each.description for each in version)
        observations.append(Observation(changes=changes, causes=causes, failures=_failures(run)))
    return Experiment(
        test_path=laboratory.suite.path,
        cases=laboratory.suite.cases,
        passages=tuple(passages),
        observations=tuple(observations),
    )
