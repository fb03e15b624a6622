"""Finds the tests that fail before a fix and pass after it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal

from msgspec.structs import replace

from builder import _limits
from builder._execution import versions
from builder._execution.checkout import Changes
from builder._execution.ecosystem import Selection
from builder._execution.failures import common
from builder._execution.reports import Report
from builder._execution.versions import FIX
from builder._execution.workspace import Workspace
from builder._records import CaseResult, Defect, Proof
from builder._records.runs import Mutant, Outcome, Run, Table

HUNG = "The test does not finish."
_FAILING = ("failed", "hung")
# No language parses this, so whatever loads the file fails.
_FORCED_FAILURE = b"\n)]} builder forces a failure {[(\n"
_ANOTHER_CHANGE = "the tests fail because of another change in the commit"
_UNFINISHED = "the tests did not finish"
_FILES_ALONE = 4
# A name that is missing or code that does not parse, as against a function that ran and raised.
_NOT_RUN = re.compile(
    r"(Syntax|Indentation|Import|ModuleNotFound|Name|Reference)Error|Cannot find|Failed to"
    r"|Transform failed|is not a (function|constructor)|module '[\w.]+' has no attribute"
)

Outcomes = Mapping[str, Outcome]


class _NoProofError(Exception):
    """Of several, the one that got furthest is the verdict."""

    def __init__(self, progress: int, status: Literal["unproved", "unknown"], reason: str) -> None:
        self.progress, self.status, self.reason = progress, status, reason


class _UnsteadyError(_NoProofError):
    """The tests did not end as they had among the others of their files."""

    def __init__(self) -> None:
        super().__init__(5, "unproved", "the tests are flaky")


def prove(defect: Defect, workspace: Workspace, log: list[str]) -> tuple[Proof, Table | None]:
    """Adds to `log` how each run ended."""
    search = _Search(defect, workspace, log)
    verdict = _NoProofError(0, "unknown", "no test ran: none was found for the changed files")
    for selection in search.selections():
        try:
            return search.attempt(selection)
        except _NoProofError as error:
            verdict = error if error.progress > verdict.progress else verdict
    if verdict.status == "unproved" and verdict.progress < 5:
        verdict = search.unnoticed(verdict) or verdict
    return Proof(defect_id=defect.id, status=verdict.status, reason=verdict.reason), None


def is_final(proof: Proof) -> bool:
    """Tests that did not finish may have met a fault of the machine."""
    return not proof.reason.startswith(_UNFINISHED)


class _Search:
    def __init__(self, defect: Defect, workspace: Workspace, log: list[str]) -> None:
        self._defect, self._workspace, self._log = defect, workspace, log
        self._bugs = list(workspace.past.bugs())
        self._passing: list[Selection] = []
        self._unloadable: list[Selection] = []

    def selections(self) -> Iterator[Selection]:
        """One file that cannot load may stop the others, so at the last they are run alone."""
        yield from self._workspace.runner.selections()
        changed = self._workspace.project.test_files
        files = (path for each in self._unloadable[:1] for path in each.files if path in changed)
        yield from (Selection(files=(path,)) for path in islice(files, _FILES_ALONE))

    def attempt(self, selection: Selection) -> tuple[Proof, Table]:
        self._workspace.whole_files, self._workspace.failure = False, ""
        after = self._run("the fix", {}, selection)
        # What the changed tests would have shown is open, whatever the others do.
        doubt = (
            "no test ran: the changed ones were skipped"
            if selection.names and after.skipped
            else ""
        )
        if doubt and not after.outcomes:
            raise _NoProofError(4, "unknown", doubt)
        if not after.names("passed"):
            if after.load_error and len(selection.files) > 1:
                self._unloadable.append(selection)
            # That some tests did not pass here is not undone by others that pass elsewhere.
            has_tests = after.outcomes or after.load_error or after.lost
            raise _NoProofError(4 if has_tests else 1, "unknown", _why_none_passes(after))
        self._passing.append(selection)
        before, first = self._before(selection, after)
        if not (failures := self._failures(after, first, selection, before)):
            raise _NoProofError(4, "unknown", doubt) if doubt else _why_none_fails(after, first)
        try:
            return self._confirm(selection, before, failures)
        except _UnsteadyError:
            # They may need the tests before them, or change their names from run to run.
            self._workspace.whole_files = True
            whole = Selection(files=self._workspace.only(list(failures), selection.files).files)
            after = self._run("the fix", {}, whole)
            failures = self._failures(after, self._run("before", before, whole), whole, before)
            return self._confirm(whole, before, failures)

    def unnoticed(self, verdict: _NoProofError) -> _NoProofError | None:
        """A test that fails before the fix shows that it runs our checkout. Here none did."""
        checkout, sources = self._workspace.project.checkout, self._workspace.project.sources
        broken = {path: (checkout.fixed(path) or b"") + _FORCED_FAILURE for path in sources}
        for selection in self._passing[:1] + self._passing[1:][-1:]:
            passing = self._run("the fix", {}, selection).names("passed")
            forced = self._run("a forced failure", broken, selection)
            if len(forced.names("passed")) < len(passing):
                return None
        reason = f"the tests do not run the checkout's code: {sources[0]}"
        return _NoProofError(verdict.progress, "unknown", reason)

    def _before(self, selection: Selection, after: Report) -> tuple[Changes, Report]:
        """The parent. If the tests use what the fix added, only the faulty functions go back."""
        tried: list[Changes] = []
        errors: list[str] = []
        for changes in (self._workspace.past.parent(), *map(self._changes, self._bugs)):
            if changes not in tried:
                tried.append(changes)
                report = self._run("before", changes, selection)
                errors.append(report.load_error)
                missing = set(after.names("passed")) - report.outcomes.keys()
                # A test in a source file can go with the code beside it.
                is_lost = report.load_error or self._workspace.past.mixed
                if report.names(*_FAILING) or not (is_lost and missing):
                    return changes, report
        # The faulty functions alone stop the tests from loading, and just as the parent does.
        has_run = self._workspace.runner.imports and not self._workspace.compiles
        if has_run and errors[0] == errors[-1] and not _NOT_RUN.search(errors[0]):
            self._workspace.failure = errors[0]
            report = replace(report, is_raised=bool(errors[0]))
        return tried[-1], report

    def _failures(
        self, after: Report, before: Report, selection: Selection, changes: Changes
    ) -> dict[str, Outcome]:
        """How the tests that pass after the fix failed before it."""
        positions = {test: name for name, test in after.by_position.items()}
        passing = after.names("passed")
        known = [t if t in before.outcomes or before.is_raised else positions[t] for t in passing]
        failures = {test: before.outcome(test) for test in known}
        failures = {test: each for test, each in failures.items() if each.status in _FAILING}
        if before.timed_out and not failures:
            # The runner could not say which test hung, so the first few are run alone.
            for test in [test for test in passing if test not in before.outcomes][:3]:
                alone = self._workspace.only([test], selection.files)
                if outcome := self._outcomes("before", changes, alone, [test]).get(test):
                    return {test: outcome}
        hung = [test for test in failures if failures[test].status == "hung"]
        kept = sorted(failures.keys() - hung)[: _limits.PROOF_TESTS] or hung[:1]
        return {test: failures[test] for test in kept}

    def _confirm(
        self, selection: Selection, before: Changes, first: Outcomes
    ) -> tuple[Proof, Table]:
        """Keeps the tests that fail twice on the bug, and pass twice on the fix."""
        workspace = self._workspace
        narrow = workspace.only(list(first), selection.files)
        if not first:
            raise _UnsteadyError
        bug, alone = self._bug(before, first, narrow)
        again = self._run("the fix, again", {}, narrow, 1)
        if not (tests := [test for test in alone if again.outcome(test).status == "passed"]):
            raise _UnsteadyError
        narrow = workspace.only(tests, selection.files)
        workspace.test_files = narrow.files
        scenarios = [workspace.scenario(test, narrow.files) for test in tests]
        environment, passed = workspace.runner.environment, Outcome(status="passed")
        runs = [
            Run(environment=environment, mutant=m.id, scenario=each.id, repeat=n, outcome=outcome)
            for each in scenarios
            for m, outcome in ((FIX, passed), (bug, alone[each.test]))
            for n in (0, 1)
        ]
        table = Table(mutants=(FIX, bug), scenarios=tuple(scenarios), runs=tuple(runs))
        proof = Proof(
            defect_id=self._defect.id,
            status="proved",
            fail_to_pass=tuple(
                CaseResult(test=test, passed=False, failure=_text(alone[test])) for test in tests
            ),
            test_files=narrow.files,
            whole_files=workspace.whole_files,
        )
        return proof, table

    def _bug(self, before: Changes, parent: Outcomes, narrow: Selection) -> tuple[Mutant, Outcomes]:
        """The smallest mutant that fails as the parent does, or else one that fails somehow."""
        fallback: tuple[Mutant, Outcomes] | None = None
        tests, verdict = list(parent), None
        for bug in self._bugs:
            changes, first = self._changes(bug), parent
            if changes != before:
                report = self._run("the bug", changes, narrow)
                if not (first := _failing(report, tests)):
                    if all(report.outcome(test).status == "passed" for test in tests):
                        verdict = _NoProofError(6, "unproved", _ANOTHER_CHANGE)
                        break
                    continue
            second = self._outcomes("the bug, again", changes, narrow, tests, 1)
            stable = {
                test: replace(first[test], text=common(first[test].text, second[test].text))
                for test in second
                if test in first and first[test].status == second[test].status
            }
            if not stable:
                raise _UnsteadyError
            if alike := {
                test: each for test, each in stable.items() if _is_alike(parent[test], each)
            }:
                return bug, alike
            fallback = bug, stable
        if fallback and not verdict:
            return fallback
        if not self._outcomes("before, again", before, narrow, tests, 1):
            raise _UnsteadyError
        raise verdict or _NoProofError(
            6, "unknown", "the faulty code does not load in the fix's tree"
        )

    def _changes(self, mutant: Mutant) -> Changes:
        return versions.changes(mutant, self._workspace.project.checkout.fixed)

    def _outcomes(
        self, title: str, changes: Changes, narrow: Selection, tests: Sequence[str], repeat: int = 0
    ) -> Outcomes:
        return _failing(self._run(title, changes, narrow, repeat), tests)

    def _run(self, title: str, changes: Changes, selection: Selection, repeat: int = 0) -> Report:
        report = self._workspace.report(changes, selection, repeat=repeat)
        chosen = selection.tests or selection.names or selection.mentions or ("all",)
        self._log.append(f"== {title}: {' '.join(selection.files)} ({', '.join(chosen[:5])})")
        self._log.append(f"{len(report.names('passed'))} passed")
        for test in report.names("failed", "hung", "unknown")[:10]:
            self._log.append(f"{report.outcomes[test].status}: {test}: {_headline(report, test)}")
        if report.load_error or report.lost:
            self._log += [report.load_error or report.lost, report.output[-3000:]]
        return report


def _failing(report: Report, tests: Sequence[str]) -> dict[str, Outcome]:
    outcomes = {test: report.outcome(test) for test in tests}
    if report.timed_out and len(tests) == 1 and outcomes[tests[0]].status == "unknown":
        return {tests[0]: Outcome(status="hung")}
    return {test: each for test, each in outcomes.items() if each.status in _FAILING}


def _is_alike(outcome: Outcome, stable: Outcome) -> bool:
    is_same_text = stable.text in (outcome.text, common(stable.text, outcome.text))
    return outcome.status == stable.status and is_same_text


def _text(outcome: Outcome) -> str:
    return HUNG if outcome.status == "hung" else outcome.text


def _headline(report: Report, test: str) -> str:
    return _text(report.outcome(test)).partition("\n")[0][:300]


def _why_none_passes(after: Report) -> str:
    if failed := after.names("failed"):
        return f"the tests fail after the fix too: {_headline(after, failed[0])}"
    if after.load_error:
        return f"the tests do not load: {_headline(after, '')}"
    if after.lost or after.outcomes:
        return f"{_UNFINISHED}: {after.lost or 'one ran out of time or space'}"
    return "no test ran: all were skipped, or none was found"


def _why_none_fails(after: Report, before: Report) -> _NoProofError:
    """The fix is unproved only if every test ran on both sides."""
    if after.names("failed", "hung", "unknown") or after.load_error or after.lost:
        return _NoProofError(4, "unknown", _why_none_passes(after))
    if before.load_error:
        return _NoProofError(4, "unknown", f"the tests do not load: {_headline(before, '')}")
    if before.lost or before.names("unknown"):
        cause = before.lost or "one ran out of time or space"
        return _NoProofError(4, "unknown", f"{_UNFINISHED}: {cause}")
    return _NoProofError(3, "unproved", "no test fails before the fix")
