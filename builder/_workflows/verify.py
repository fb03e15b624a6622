"""`builder verify`: proves defects, fills their tables of runs, and rebuilds the items."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from builder import _execution
from builder._records import Defect, Proof, Recipe
from builder._store import Store, evidence
from builder._workers import open_executor
from builder._workers.progress import Progress
from builder._workflows.mine import rebuild_items
from builder._workflows.steps import dates, tables
from builder._workflows.steps.agenda import chosen_defects, chosen_tangles, is_tested
from builder._workflows.steps.verification import NO_TEST, Verification
from builder._workflows.steps.verifier import Verifier


class Verdict(NamedTuple):
    defect: Defect
    # "proved", or as in Shortfall.
    status: str
    reason: str
    proof: Proof | None
    log: evidence.Log


def verify(
    out: str | Path = "output",
    *,
    recipes: Mapping[str, Recipe] | None = None,
    since: dates.Bound = None,
    repos: Sequence[str] = (),
    limit: int | None = None,
    minutes: float | None = None,
    hard: bool = True,
    retry: bool = False,
    proofs_only: bool = False,
    scenario_seed: Callable[[Defect], str] | None = None,
    effort: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Verification:
    """Each result is saved as soon as it is made, so a run that is stopped loses little.

    `retry` runs again what was not proved. `proofs_only` leaves out all the later steps.
    """
    first_second = dates.window(since, None)[0]
    progress = progress or Progress()
    for recipe in (recipes or {}).values():
        _execution.check_recipe(recipe)
    if not scheduler:
        _execution.require_sandbox()
    with closing(Store(out)) as store:
        report = store.report()  # Refuses a folder that is no store, before the lock would make it.

        def plan(defect: Defect) -> tables.Plan:
            seed = str(report.seed)
            return tables.Plan(seed, scenario_seed(defect) if scenario_seed else seed, effort, hard)

        with store.lock(), open_executor(jobs, scheduler) as workers:
            if scheduler:
                workers.submit(_execution.require_sandbox).result()
            chosen = chosen_defects(store, first_second, repos, limit)
            tangled = chosen_tangles(store, chosen, first_second, repos, limit)
            run = Verifier(store, chosen, recipes or {}, minutes, progress)
            run.work(workers, None if proofs_only else plan, [] if proofs_only else tangled, retry)
            if not proofs_only:
                report = rebuild_items(store, workers=workers, progress=progress)
            return run.outcome(report.items)


def verdicts(out: str | Path, name: str = "") -> list[Verdict]:
    """Those of the defects whose id or commit begins with `name`."""
    with closing(Store(out)) as store:
        found = []
        for defect in store.defects():
            if defect.id.startswith(name) or defect.commit.startswith(name):
                proof, log = store.proof(defect.id), evidence.log_of(store.database, defect.id)
                status, reason = "not run", "" if is_tested(defect) else NO_TEST
                if proof:
                    status, reason = proof.status, proof.reason
                found.append(Verdict(defect, status, reason, proof, log))
        return found
