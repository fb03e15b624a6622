"""On a worker: adds scenarios, mutants and their runs to the table of a proved defect."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from builder import _execution
from builder._defects import context as surroundings
from builder._errors import BuilderError
from builder._execution import SetupError, Workspace
from builder._history import Repository
from builder._history.credits import under_its_license
from builder._records import Context, Defect, Proof, digest
from builder._records.runs import Table
from builder._workers.tasks import one_step
from builder._workflows.steps import mutant_runs, scenario_runs
from builder._workflows.steps.proofs import Job, described, environments_folder, opened

_BASELINE = "baseline"


class Step(NamedTuple):
    name: str
    version: object
    extend: Callable[[Workspace, Defect, Context, Proof, Table, str], Table]
    # Such a step comes last, and replaces what it has made before.
    is_hard: bool = False


class Plan(NamedTuple):
    """What is asked of the steps."""

    seed: str
    scenario_seed: str
    effort: int
    hard: bool


class Filled(NamedTuple):
    table: Table
    versions: dict[str, str]
    # Why a step was not finished. The next run tries it again.
    problem: str = ""


def steps(plan: Plan) -> list[tuple[Step, str]]:
    """In order, each with its seed. Variations come before mutants, and grids last."""
    variations = Step("variations", scenario_runs.VERSION, scenario_runs.with_variations)
    mutants = Step("mutants", mutant_runs.VERSION, mutant_runs.with_mutants)
    search = partial(scenario_runs.with_grids, effort=plan.effort)
    grids = Step("grids", (scenario_runs.VERSION, plan.effort), search, is_hard=True)
    found = [(variations, plan.scenario_seed), (mutants, plan.seed), (grids, plan.scenario_seed)]
    return [(step, seed) for step, seed in found if plan.hard or not step.is_hard]


def versions(plan: Plan) -> dict[str, str]:
    """A step's version covers those before it, since it builds on their rows."""
    found = {_BASELINE: (last := digest(_execution.VERSION))}
    for step, seed in steps(plan):
        found[step.name] = last = digest(last, step.version, seed)
    return found


def fill_table(
    job: Job,
    plan: Plan,
    wanted: Mapping[str, str],
    context: Context | None,
    proof: Proof,
    earlier: Filled,
) -> Filled:
    """Runs the steps whose versions differ from the `wanted` ones."""
    if wanted != versions(plan):
        raise BuilderError("A worker has another version of builder than this machine.")
    easy = [_BASELINE, *(step.name for step, _ in steps(plan) if not step.is_hard)]
    is_current = all(earlier.versions.get(name) == wanted[name] for name in easy)
    table, done = earlier.table, dict(earlier.versions)
    environments = _execution.Environments(environments_folder(), job.started)
    try:
        with opened(job, environments) as (workspace, repository):
            with_code = partial(_with_code, workspace, repository, job.defect)
            first_rows = _execution.baseline(workspace, proof, table)
            if not is_current:
                table = with_code(first_rows)
                done = {_BASELINE: wanted[_BASELINE]}
            with one_step():
                context = context or surroundings.gather(job.defect, repository)
            for step, seed in steps(plan):
                if done.get(step.name) != wanted[step.name]:
                    extended = step.extend(workspace, job.defect, context, proof, table, seed)
                    table = with_code(extended)
                    done[step.name] = wanted[step.name]
    except (BuilderError, SetupError) as error:
        # Half of a new table is worth less than the whole of an old one.
        is_better = len(done) >= len(earlier.versions)
        problem = "" if isinstance(error, _execution.DeadlineError) else described(error)
        return Filled(table, done, problem) if is_better else earlier._replace(problem=problem)
    return Filled(table, done)


def _with_code(workspace: Workspace, repository: Repository, defect: Defect, table: Table) -> Table:
    """Only the code that a prompt may show under the defect's licence."""
    code = [e for e in _execution.with_code(workspace, table).code if e.relation != "constant"]
    code += surroundings.constants_named_by(code, defect, repository)
    return replace(table, code=under_its_license(repository, defect, defect.commit, code))
