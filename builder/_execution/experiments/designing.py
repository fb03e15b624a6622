"""Designs an experiment: versions that each fail another number of a suite's tests."""

import random
from collections.abc import Mapping

from builder._execution.checkout import Changes
from builder._execution.experiments.choosing import set_suite
from builder._execution.experiments.laboratory import Alteration, Laboratory, Version, failures
from builder._execution.experiments.pieces import pieces_of
from builder._execution.experiments.plans import Plan
from builder._execution.experiments.recording import record
from builder._execution.experiments.screening import Screening, screen_slips
from builder._execution.experiments.suites import TestFile
from builder._records import Experiment, RegressionTest, seeded
from builder._syntax.lines import line_hunks

_FEWEST_OUTCOMES, _MOST_OUTCOMES = 4, 5
_FEWEST_FAILURES = 3
_DRAWS = 3


def conduct(
    laboratory: Laboratory, test: RegressionTest, case: str, faulty: Changes, plan: Plan
) -> Experiment | None:
    """None unless enough versions end differently, and each in the same way in two runs."""
    source = seeded(test.text, plan.seed)
    bug = _real_bug(laboratory, faulty)
    file = TestFile(laboratory.text(test.path), test, case)
    traces = set_suite(laboratory, file, source) if bug else {}
    if not (bug and traces):
        return None
    screening = screen_slips(laboratory, traces, bug, plan.slips, source)
    versions = _versions(laboratory, bug, screening, source)
    runs = {}
    for version, failing in versions.items() if len(versions) >= _FEWEST_OUTCOMES else ():
        run = laboratory.trace((*screening.harmless, *version))
        if len(run) == len(traces) and failures(run).keys() == failing:
            runs[version] = run
    return record(laboratory, screening, runs) if len(runs) >= _FEWEST_OUTCOMES else None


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
