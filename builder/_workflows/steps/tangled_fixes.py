"""On a worker: runs a tangled fix's tests to find the hunks that they need, and proves those."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from builder import _execution
from builder._defects.drops import DROP_REASONS, DroppedError
from builder._defects.hunks import Chosen, TangledFix
from builder._errors import BuilderError
from builder._execution import SetupError, Workspace
from builder._execution.ecosystem import Selection
from builder._history import defect_license, open_repository
from builder._records import Defect, Proof, Recipe, digest
from builder._records.runs import Table
from builder._store.evidence import Log
from builder._store.tangles import Tangle
from builder._workflows.steps import examination
from builder._workflows.steps.proofs import Job, environments_folder, opened, prove_defect, setup_of

# Raise this when the same tests would choose other hunks.
_VERSION = 1


class Attempt(NamedTuple):
    # Why there is no defect, or "".
    reason: str
    # False after a failure that may pass, such as a download.
    is_final: bool = True
    found: tuple[Defect, Proof, Table | None, Log] | None = None


class _StillTangledError(BuilderError):
    """The tests ran, and do not single out one small fix."""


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
                defect, mended = _Search(fix, workspace, tangle.certainty).run()
            defect = replace(defect, license=defect_license(repository, defect))
    except DroppedError as drop:
        return Attempt(_in_words(drop))
    except _StillTangledError as error:
        return Attempt(str(error))
    except SetupError as error:
        return Attempt(str(error), is_final=False)
    proof, table, log = prove_defect(job(defect))
    if proof.status != "proved":
        return Attempt(proof.reason, is_final=bool(proof.setup))
    if not mended.issuperset(case.test for case in proof.fail_to_pass):
        return Attempt("the function has a failing test that these hunks do not mend")
    return Attempt("", found=(defect, proof, table, log))


def _in_words(drop: DroppedError) -> str:
    return f"what its tests need {DROP_REASONS[drop.reason]}"


class _Search:
    def __init__(self, fix: TangledFix, workspace: Workspace, certainty: float) -> None:
        self._fix, self._workspace, self._certainty = fix, workspace, certainty
        self._results: dict[tuple[Chosen | None, str], frozenset[str]] = {}

    def run(self) -> tuple[Defect, frozenset[str]]:
        """The defect, and the tests that pass once it alone is mended."""
        error: Exception = _StillTangledError("no test passes after the fix")
        for selection in self._workspace.runner.selections():
            if not (fixed := self._passing(None, selection)):
                continue
            error = _StillTangledError("no test fails before the fix")
            if failing := sorted(fixed - self._passing(frozenset(), selection)):
                for wanted in _aims(failing):
                    try:
                        return self._mend(selection, wanted, set(failing).difference(wanted))
                    except DroppedError as drop:
                        error = drop
                break
        raise error

    def _mend(
        self, selection: Selection, wanted: Sequence[str], ignored: set[str]
    ) -> tuple[Defect, frozenset[str]]:
        needed = self._passing(None, selection) - ignored
        chosen = self._fix.needed(lambda some: needed <= self._passing(some, selection))
        defect = self._fix.defect(chosen, self._certainty)
        # Half of a change can satisfy the new test and break the ones beside it.
        whole = Selection(files=selection.files)
        broken = self._passing(None, whole) - self._passing(chosen, whole)
        if broken and broken & self._passing(frozenset(), whole):
            raise DroppedError("tangled")
        if ignored:
            # The message and the other tests may be about another of the commit's bugs.
            names = " ".join(wanted)
            tests = [t for t in defect.tests if re.split(r"\.|::", t.name)[-1] in names]
            defect = replace(defect, symptom="", topic="", tests=tuple(tests) or defect.tests)
        return defect, self._passing(chosen, whole) | self._passing(chosen, selection)

    def _passing(self, chosen: Chosen | None, selection: Selection) -> frozenset[str]:
        """The tests that pass with these hunks, or with the whole commit."""
        if (key := (chosen, digest(selection))) not in self._results:
            files = {} if chosen is None else self._fix.files_with(chosen)
            self._results[key] = frozenset(self._workspace.report(files, selection).names("passed"))
        return self._results[key]


def _aims(failing: list[str]) -> Iterator[list[str]]:
    """All the tests. A commit may mend several bugs, so then the first and the last alone."""
    yield failing
    if len(failing) > 1:
        yield failing[:1]
        yield failing[-1:]
