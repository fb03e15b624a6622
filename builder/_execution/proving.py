"""Brings a proof up to date, running only what it lacks."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec.structs import replace

from builder._errors import BuilderError
from builder._execution import versions
from builder._execution.bench import AUTOMATIC, Bench, History, open_bench
from builder._execution.checkout import TamperedError
from builder._execution.environments import Environments, InstallError
from builder._execution.experiments import Plan, conduct
from builder._execution.running import Selection
from builder._execution.searching import NoProofError, judge, only, search
from builder._limits import PROOF_TRIALS
from builder._records import Defect, Proof, Recipe, Version, digest

# Raise this when a change would make the same tests give another record.
VERSION = 1

# Given the proof so far, the versions that questions still want to see run.
Wanted = Callable[[Proof], Iterable[Version]]


def is_current(defect: Defect, proof: Proof | None, recipe: Recipe | None) -> bool:
    """Whether the search for failing tests has been made, and need not be repeated."""
    if proof is None:
        return False
    cannot_repeat = proof.status == "proved" and not can_run(defect, recipe)
    return cannot_repeat or proof.setup == _setup(defect, recipe)


def can_run(defect: Defect, recipe: Recipe | None) -> bool:
    return recipe is not None or defect.language in AUTOMATIC


def prove(
    defect: Defect,
    earlier: Proof | None,
    *,
    history: Callable[[], History],
    recipe: Recipe | None,
    environments: Environments,
    wanted: Wanted,
    plan: Plan | None = None,
) -> Proof:
    """Runs whatever `earlier` lacks. Where "unknown" would replace evidence, it raises."""
    proof = earlier if is_current(defect, earlier, recipe) else None
    if proof and proof.status != "proved":
        return proof
    if proof:
        proof = _with_needed_edits(defect, proof)
        is_lacking = _untried(defect, proof, wanted) or (plan and plan.is_due(proof))
        if not (can_run(defect, recipe) and is_lacking):
            return proof
    setup = _setup(defect, recipe)
    try:
        with open_bench(defect, history(), recipe, environments) as bench:
            proof = _resume(proof, bench) if proof else search(defect, bench)
            proof = _add_trials(defect, replace(proof, setup=setup), bench, wanted)
            return _add_experiment(defect, proof, bench, plan) if plan else proof
    except NoProofError as error:
        status, reason = error.status, error.reason
    except TamperedError as error:
        status, reason = "unknown", f"a source file is not a plain file: {error}"
    except InstallError as error:
        status, reason, setup = "unknown", f"the installation failed: {error}", ""
    if status == "unknown" and earlier and earlier.status == "proved":
        raise BuilderError(reason)
    return Proof(defect_id=defect.id, status=status, reason=reason, setup=setup)


def _setup(defect: Defect, recipe: Recipe | None) -> str:
    return digest(VERSION, recipe, versions.faulty(defect), versions.fixed(defect))


def _resume(proof: Proof, bench: Bench) -> Proof:
    """The environment may have changed, and a failure counts only where the fix passes."""
    if _tests(proof) - bench.run({}, _selection(proof)).names(passed=True):
        raise NoProofError("unknown", "its tests no longer pass after the fix")
    return proof


def _add_trials(defect: Defect, proof: Proof, bench: Bench, wanted: Wanted) -> Proof:
    while untried := _untried(defect, proof, wanted):
        trials = tuple(
            judge(version, bench.attempt(version, _selection(proof)), _tests(proof))
            for version in untried
        )
        proof = _with_needed_edits(defect, replace(proof, trials=proof.trials + trials))
    return _with_needed_edits(defect, proof)


def _add_experiment(defect: Defect, proof: Proof, bench: Bench, plan: Plan) -> Proof:
    if not plan.is_due(proof):
        return proof
    test, result = plan.tests(proof)[0]
    laboratory, faulty = bench.laboratory(), bench.changes(versions.faulty(defect))
    experiment = None
    with suppress(Exception):  # Odd code may cost a defect its hard items, but not its proof.
        experiment = conduct(laboratory, test, result.test, faulty, plan) if laboratory else None
    return replace(proof, experiment=experiment, experiment_setup=plan.setup)


def _untried(defect: Defect, proof: Proof, wanted: Wanted) -> list[Version]:
    """The proof's own versions come first, since the questions depend on how they end."""
    tried = {trial.version for trial in proof.trials}
    own = [versions.untangled(defect), *versions.partial_fixes(defect).values()]
    candidates = own if not tried.issuperset(own) else wanted(proof)
    untried = [version for version in dict.fromkeys(candidates) if version not in tried]
    return untried[: max(0, PROOF_TRIALS - len(tried))]


def _with_needed_edits(defect: Defect, proof: Proof) -> Proof:
    status = {trial.version: trial.status for trial in proof.trials}
    needed = [
        place
        for place, version in versions.partial_fixes(defect).items()
        if status.get(version) in ("fails", "broken")
    ]
    # If the edits together do not pass, leaving one out shows nothing.
    sufficient = status.get(versions.untangled(defect)) == "passes"
    return replace(proof, needed_edits=tuple(needed) if sufficient else ())


def _tests(proof: Proof) -> set[str]:
    return {case.test for case in proof.fail_to_pass}


def _selection(proof: Proof) -> Selection:
    return only(_tests(proof), proof.test_files)
