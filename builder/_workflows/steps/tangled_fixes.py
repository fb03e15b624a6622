"""On a worker: runs a tangled fix's tests to find the hunks that they need, and proves those."""

import re
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from builder import _execution
from builder._defects.drops import DROP_REASONS, DroppedError
from builder._defects.needed_hunks import Bug, Tests, bugs_in, fewest_hunks
from builder._defects.tangled_fix import Chosen, TangledFix
from builder._execution import SetupError, Workspace
from builder._execution.ecosystem import Selection
from builder._execution.reports import Report
from builder._history import defect_license, open_repository
from builder._records import Defect, Proof, Recipe, digest
from builder._records.runs import Table
from builder._store.evidence import Log
from builder._store.tangles import Tangle
from builder._workflows.steps import examination
from builder._workflows.steps.proofs import Job, environments_folder, opened, prove_defect, setup_of

# Raise this when the same tests would choose other hunks.
_VERSION = 3


class Attempt(NamedTuple):
    # Why there is no defect, or "".
    reason: str
    # False after a failure that may pass, such as a download.
    is_final: bool = True
    found: tuple[Defect, Proof, Table | None, Log] | None = None


def attempt_setup(recipe: Recipe | None) -> str:
    """Changes whenever the attempt has to be made again."""
    return digest(_VERSION, _execution.VERSION, examination.version(), recipe)


def untangle(
    location: str, tangle: Tangle, recipe: Recipe | None, started: float, deadline: float | None
) -> Attempt:
    def job(defect: Defect) -> Job:
        return Job(location, defect, recipe, started, deadline, setup_of(defect, recipe))

    environments = _execution.Environments(environments_folder(), started)
    try:
        with open_repository(location) as repository:
            repository.reaches(tangle.commit)
            [commit] = repository.read_commits([(tangle.commit, "", 0)])
            fix = TangledFix(commit, repository, tangle.repo)
            with opened(job(fix.stand_in()), environments) as (workspace, _):
                defect, mended = _Search(fix, workspace).run()
            defect = replace(defect, license=defect_license(repository, defect))
    except DroppedError as drop:
        return Attempt(drop.detail or f"the part that the tests need {DROP_REASONS[drop.reason]}")
    except SetupError as error:
        return Attempt(str(error), is_final=False)
    proof, table, log = prove_defect(job(defect))
    if proof.status != "proved":
        return Attempt(proof.reason, is_final=bool(proof.setup))
    if not mended.issuperset(case.test for case in proof.fail_to_pass):
        return Attempt("the function has a failing test that these hunks do not mend")
    return Attempt("", found=(defect, proof, table, log))


class _Search:
    def __init__(self, fix: TangledFix, workspace: Workspace) -> None:
        self._fix, self._workspace = fix, workspace
        self._reports: dict[tuple[Chosen, str], Report] = {}

    def run(self) -> tuple[Defect, Tests]:
        """The defect, and the tests that pass once it alone is mended."""
        error = DroppedError("tangled", "no test passes after the fix")
        for selection in self._workspace.runner.selections():
            passing = partial(self._passing, selection)
            if not (fixed := passing(self._fix.whole)):
                continue
            error = DroppedError("tangled", "no test fails before the fix")
            if failing := fixed - passing(frozenset()):
                for bug in bugs_in(self._fix, failing, passing):
                    try:
                        return self._isolate(selection, bug, failing)
                    except DroppedError as drop:
                        error = drop
                break
        raise error

    def _isolate(self, selection: Selection, bug: Bug, failing: Tests) -> tuple[Defect, Tests]:
        files = Selection(files=selection.files)
        chosen = fewest_hunks(self._fix, bug, partial(self._passing, selection))
        ran = self._lines_run(selection, bug.tests)
        defect = self._fix.defect(chosen, ran)
        # Half of a change can satisfy the new test and break the ones beside it.
        if self._breaks(files, chosen, failing):
            if self._breaks(files, bug.hunks, failing):
                raise DroppedError("tangled", "the hunks that the new tests need break other tests")
            chosen = fewest_hunks(self._fix, bug, partial(self._passing, files))
            defect = self._fix.defect(chosen, ran)
        if not failing <= self._passing(selection, chosen):
            # The message and the other tests may be about another of the commit's bugs.
            names = " ".join(bug.tests)
            tests = [t for t in defect.tests if re.split(r"\.|::", t.name)[-1] in names]
            defect = replace(defect, symptom="", topic="", tests=tuple(tests) or defect.tests)
        return defect, self._passing(files, chosen) | self._passing(selection, chosen)

    def _lines_run(self, selection: Selection, tests: Tests) -> set[str]:
        """By these tests before the fix. None at all where runs are not traced."""
        if not self._workspace.traces:
            return set()
        files = self._fix.files_with(frozenset())
        reached = self._workspace.report(files, selection, trace=True).reached
        lines = ((p, n) for test in tests for p, own in reached.get(test, {}).items() for n in own)
        return self._fix.texts_before(lines)

    def _breaks(self, files: Selection, chosen: Chosen, failing: Tests) -> bool:
        """Whether a test fails with these hunks that passes with none and with all."""
        suspects = set(self._report(files, chosen).names("failed", "hung")) - failing
        for end in (frozenset(), self._fix.whole):
            suspects = suspects and suspects & self._passing(files, end)
        return bool(suspects)

    def _passing(self, selection: Selection, chosen: Chosen) -> Tests:
        return frozenset(self._report(selection, chosen).names("passed"))

    def _report(self, selection: Selection, chosen: Chosen) -> Report:
        if (key := (chosen, digest(selection))) not in self._reports:
            self._reports[key] = self._workspace.report(self._fix.files_with(chosen), selection)
        return self._reports[key]
