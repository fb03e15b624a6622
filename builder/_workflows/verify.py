"""`builder verify`: proves a store's defects by running their tests, then rebuilds its items."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from builder import _execution, _questions
from builder._errors import BuilderError
from builder._files import cache_folder
from builder._history import Repository, open_repository, without_credentials
from builder._records import Context, Defect, Proof, Recipe, Record, Version
from builder._store import Store
from builder._workers import open_executor
from builder._workers.progress import Progress
from builder._workers.tasks import Task, one_step, run_tasks, surviving
from builder._workflows.mine import distinct_locations, rebuild_items
from builder._workflows.steps import dates

NO_TEST = "the fix changed no test"
NO_RECIPE = "the repository needs a test command in builder.toml"


class Shortfall(Record, frozen=True, kw_only=True):
    """Defects that are not proved, all for one reason."""

    # "unproved", "unknown" or "not run".
    status: str
    reason: str
    count: int
    example: str


class Verification(Record, frozen=True, kw_only=True):
    """Where a store's defects stand, within the dates asked for."""

    defects: int
    # Those for which this run has added to the evidence, or tried to.
    updated: int
    proved: int
    shortfalls: tuple[Shortfall, ...]
    # The versions run for the proved defects, by how they ended.
    trials: dict[str, int]
    items: int


def verify(
    out: str | Path = "output",
    *,
    recipes: Mapping[str, Recipe] | None = None,
    since: dates.Bound = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Verification:
    """Each proof is saved as soon as it is made, so a run that is stopped loses little."""
    first_second = dates.window(since, None)[0]
    progress = progress or Progress()
    for recipe in (recipes or {}).values():
        _execution.check_recipe(recipe)
    if not scheduler:
        _execution.require_sandbox()
    with closing(Store(out)) as store:
        store.report()  # Refuses a folder that is no store, before the lock would make it.
        with store.lock(), open_executor(jobs, scheduler) as workers:
            if scheduler:
                workers.submit(_execution.require_sandbox).result()
            # Which versions have to be run depends on each defect's context.
            rebuild_items(store, workers=workers, progress=progress)
            run = _Run(store, recipes or {}, first_second, progress)
            progress.expect("proofs", sum(1 for _ in run.pending()))
            run_tasks(workers, run.tasks())
            report = rebuild_items(store, workers=workers, progress=progress)
            return run.outcome(report.items)


def prove_defect(
    location: str,
    defect: Defect,
    context: Context | None,
    earlier: Proof | None,
    recipe: Recipe | None,
    seed: int,
    started: float,
) -> Proof:
    """On a worker."""

    def wanted(proof: Proof) -> Iterable[Version]:
        # If no questions can be built, the proof is kept, and rebuilding the items says why.
        with one_step(), suppress(Exception):
            return _questions.untried_versions(defect, context, proof, seed) if context else ()
        return ()

    plan = _execution.Plan(seed, partial(_questions.failing_tests, defect), _questions.slips_in)
    with ExitStack() as stack:

        def history() -> Repository:
            repository = stack.enter_context(open_repository(location))
            repository.reaches(defect.commit)
            return repository

        environments = _execution.Environments(cache_folder() / "environments", started)
        try:
            return _execution.prove(
                defect,
                earlier,
                history=history,
                recipe=recipe,
                environments=environments,
                wanted=wanted,
                plan=plan if defect.language == "python" and not recipe else None,
            )
        except BuilderError:
            raise
        except Exception as error:  # One odd project must not end the run.
            raise BuilderError(repr(error)) from error


class _Run:
    def __init__(
        self, store: Store, recipes: Mapping[str, Recipe], first_second: int, progress: Progress
    ) -> None:
        self._store, self._first_second, self._progress = store, first_second, progress
        self._started = datetime.now().timestamp()
        self._seed = store.report().seed
        self._updated = 0
        self._problems: dict[str, str] = {}
        self._recipes = {
            without_credentials(distinct_locations([place])[0]): recipe
            for place, recipe in recipes.items()
        }

    def pending(self) -> Iterator[tuple[Defect, Proof | None]]:
        for defect in self._defects():
            proof = self._store.proof(defect.id)
            if self._obstacle(defect):
                continue
            is_settled = _execution.is_current(defect, proof, self._recipe(defect))
            if not is_settled or (proof and proof.status == "proved"):
                yield defect, proof

    def tasks(self) -> Iterator[Task]:
        for defect, earlier in self.pending():
            yield surviving(
                lambda batch: self._task(*batch[0]),
                [(defect, earlier)],
                lambda pair, error: self._fail(pair[0], error),
            )

    def outcome(self, items: int) -> Verification:
        counts, trials = Counter[tuple[str, str]](), Counter[str]()
        examples: dict[tuple[str, str], str] = {}
        proved = 0
        for defect in self._defects():
            proof = self._store.proof(defect.id)
            if proof and proof.status == "proved":
                proved += 1
                trials.update(trial.status for trial in proof.trials)
                continue
            if proof and defect.id not in self._problems:
                status, reason = str(proof.status), proof.reason
            else:
                status = "not run"
                reason = self._obstacle(defect) or f"an error: {self._problems.get(defect.id)}"
            reason, _, detail = reason.partition(": ")
            counts[status, reason] += 1
            where = f"{defect.commit[:12]} of {defect.repo}"
            examples[status, reason] = f"{where}: {detail}" if detail else where
        shortfalls = tuple(
            Shortfall(status=status, reason=reason, count=count, example=examples[status, reason])
            for (status, reason), count in counts.most_common()
        )
        return Verification(
            defects=proved + counts.total(),
            updated=self._updated,
            proved=proved,
            shortfalls=shortfalls,
            trials=dict(trials),
            items=items,
        )

    def _task(self, defect: Defect, earlier: Proof | None) -> Task:
        def done(proof: Proof) -> None:
            if proof != earlier:
                self._store.save_proof(proof)
                self._updated += 1
            self._progress.advance("proofs", 1)

        location, context = self._store.location(defect.repo), self._store.context(defect.id)
        arguments = (location, defect, context, earlier, self._recipe(defect), self._seed)
        work = partial(prove_defect, *arguments, self._started)
        return Task(work, done, partial(self._fail, defect))

    def _fail(self, defect: Defect, error: BuilderError) -> None:
        self._problems[defect.id] = str(error)
        self._progress.warn(f"Could not run {defect.commit[:12]} of {defect.repo}: {error}")
        self._progress.advance("proofs", 1)

    def _defects(self) -> Iterator[Defect]:
        for defect in self._store.defects():
            if datetime.fromisoformat(defect.fixed_at).timestamp() >= self._first_second:
                yield defect

    def _recipe(self, defect: Defect) -> Recipe | None:
        return self._recipes.get(self._store.location(defect.repo), self._recipes.get(defect.repo))

    def _obstacle(self, defect: Defect) -> str:
        if "test_changed" not in defect.evidence:
            return NO_TEST
        return "" if _execution.can_run(defect, self._recipe(defect)) else NO_RECIPE
