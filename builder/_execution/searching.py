"""Finds the tests that fail before a fix and pass after it."""

from collections.abc import Collection, Sequence
from typing import Literal

from msgspec.structs import replace

from builder._execution import versions
from builder._execution.bench import Bench
from builder._execution.checkout import Changes
from builder._execution.failures import common
from builder._execution.running import Report, Selection
from builder._limits import PROOF_TESTS
from builder._records import Defect, Proof, Trial, Version
from builder._syntax import file_role


class NoProofError(Exception):
    """The reason is a fixed phrase, then a colon and any details."""

    def __init__(self, status: Literal["unproved", "unknown"], reason: str) -> None:
        self.status, self.reason = status, reason


class _NoFailureError(NoProofError):
    """More tests might find one."""


def search(defect: Defect, bench: Bench) -> Proof:
    *narrower, widest = bench.selections()
    for selection in narrower:
        try:
            return _confirm(defect, bench, selection.files, *_failures(defect, bench, selection))
        except _NoFailureError:
            continue
    return _confirm(defect, bench, widest.files, *_failures(defect, bench, widest))


def only(tests: Collection[str], files: Sequence[str]) -> Selection:
    """These tests, without the files that are known not to hold them."""
    homes = {test.partition("::")[0] for test in tests}
    kept = sorted(homes) if homes.issubset(files) else files
    return Selection(files=tuple(kept), tests=tuple(sorted(tests)))


def judge(version: Version, report: Report, tests: Collection[str]) -> Trial:
    if not report.cases.keys() >= set(tests):
        return Trial(version=version, status="broken" if report.load_error else "unknown")
    results = tuple(report.cases[test] for test in sorted(tests))
    passes = all(result.passed for result in results)
    return Trial(version=version, status="passes" if passes else "fails", results=results)


def _failures(defect: Defect, bench: Bench, selection: Selection) -> tuple[Changes, Report]:
    """The code before the fix, and a run of it in which something fails."""
    faulty = bench.changes(versions.faulty(defect))
    # Undoing the whole commit would take with it a test that stands in a source file.
    inline = any(file_role(test.path) != "test" for test in defect.tests)
    before = faulty if inline else bench.parent()
    report = _run(bench, before, selection)
    if report.load_error and not report.names(passed=False) and before != faulty:
        # The tests import something that the fix added, which is no failure of behaviour.
        before, report = faulty, _run(bench, faulty, selection)
    if report.names(passed=False):
        return before, report
    if report.load_error:
        raise NoProofError("unknown", f"the tests do not load: {_headline(report.load_error)}")
    if report.exhausted:
        raise NoProofError("unknown", "the tests did not finish: one ran out of time or space")
    if not report.cases:
        raise _NoFailureError("unknown", "no test ran")
    raise _NoFailureError("unproved", "no test fails before the fix")


def _confirm(
    defect: Defect, bench: Bench, files: Sequence[str], before: Changes, first: Report
) -> Proof:
    """Keeps the failures that the fix cures, both times, and that the defect alone causes."""
    tests = first.names(passed=False)
    after = _run(bench, {}, only(tests, files))
    if not tests & after.names(passed=True):
        failures = [after.cases[test].failure for test in sorted(tests & after.cases.keys())]
        detail = _headline(failures[0] if failures else after.load_error)
        raise NoProofError("unknown", f"the tests fail after the fix too: {detail}")
    tests = set(sorted(tests & after.names(passed=True))[:PROOF_TESTS])

    second = _run(bench, before, only(tests, files))
    tests &= second.names(passed=False)
    if tests:
        tests &= _run(bench, {}, only(tests, files)).names(passed=True)
    if not tests:
        raise NoProofError("unproved", "the tests are flaky")
    stable = {}
    for test in tests:
        failure = common(first.cases[test].failure, second.cases[test].failure)
        stable[test] = replace(first.cases[test], failure=failure)

    faulty = versions.faulty(defect)
    if before == bench.changes(faulty):
        alone = Report(cases=stable)
    else:
        alone = bench.attempt(faulty, only(tests, files))
    if not (tests := tests - alone.names(passed=True)):
        raise NoProofError("unproved", "the tests fail because of another change in the commit")
    return Proof(
        defect_id=defect.id,
        status="proved",
        fail_to_pass=tuple(stable[test] for test in sorted(tests)),
        trials=(judge(versions.fixed(defect), after, tests), judge(faulty, alone, tests)),
        test_files=only(tests, files).files,
    )


def _run(bench: Bench, changes: Changes, selection: Selection) -> Report:
    report = bench.run(changes, selection)
    if report.lost:
        raise NoProofError("unknown", f"the tests did not finish: {report.lost}")
    return report


def _headline(failure: str) -> str:
    return failure.partition("\n")[0][:300]
