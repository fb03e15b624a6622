"""Hands the work of `verify` to the workers, and saves each result as it comes."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import TypeVar

from builder import _execution
from builder._errors import BuilderError
from builder._history import distinct_locations, without_credentials
from builder._records import Defect, Proof, Recipe
from builder._records.runs import Table
from builder._store import Store, evidence, settle, tangles
from builder._store.tangles import Tangle
from builder._workers.executor import Workers
from builder._workers.progress import Progress
from builder._workers.tasks import Task, run_tasks, surviving
from builder._workflows.steps import tables
from builder._workflows.steps.agenda import is_tested
from builder._workflows.steps.proofs import Job, prove_defect, setup_of
from builder._workflows.steps.tangled_fixes import Attempt, attempt_setup, untangle
from builder._workflows.steps.verification import NO_TEST, NO_TIME, Verification, shortfalls

# Of the time that is left when their turn comes. The tables may take all the rest.
_PROOF_SHARE, _TANGLE_SHARE = 0.4, 0.2

T = TypeVar("T")


class Verifier:
    def __init__(
        self,
        store: Store,
        chosen: list[str],
        recipes: Mapping[str, Recipe],
        minutes: float | None,
        progress: Progress,
    ) -> None:
        self._store, self._chosen, self._progress = store, chosen, progress
        self._started = time.time()
        self._deadline = None if minutes is None else self._started + 60 * minutes
        self._updated: set[str] = set()
        self._unfinished: set[str] = set()
        self._problems: dict[str, str] = {}
        self._runs = self._tangled = self._untangled = 0
        self._recipes = {
            without_credentials(distinct_locations([place])[0]): recipe
            for place, recipe in recipes.items()
        }

    def work(
        self,
        workers: Workers,
        plan: Callable[[Defect], tables.Plan] | None,
        tangled: list[Tangle],
        retry: bool,
    ) -> None:
        """Proofs, tangled fixes, tables. Against a deadline, each leaves time for the next."""
        unproved = [
            each.id for each in self._defects(self._chosen) if self._lacks_proof(each, retry)
        ][::-1]
        untried = [each for each in reversed(tangled) if self._lacks_attempt(each, retry)]
        self._progress.expect("proofs", len(unproved))
        self._progress.expect("tangled fixes", len(untried))
        filled: set[str] = set()
        while True:
            defects = self._defects(self._within(_PROOF_SHARE if plan or untried else 1, unproved))
            run_tasks(workers, (self._guarded(self._proof_task, each) for each in defects))
            self._untangle(workers, self._within(_TANGLE_SHARE, untried))
            if plan:
                self._fill_tables(workers, plan, filled)
            if not (unproved or untried) or not self._has_time(self._deadline):
                return

    def outcome(self, items: int) -> Verification:
        missed = shortfalls(filter(None, map(self._miss, self._defects(self._chosen))))
        return Verification(
            defects=len(self._chosen),
            updated=len(self._updated),
            proved=len(self._chosen) - sum(each.count for each in missed),
            shortfalls=missed,
            runs=self._runs,
            unfinished=len(self._unfinished),
            items=items,
            tangled=self._tangled,
            untangled=self._untangled,
        )

    def _miss(self, defect: Defect) -> tuple[Defect, str, str] | None:
        """The status of a defect that is not proved, and the reason."""
        proof = self._store.proof(defect.id)
        if proof and proof.status == "proved":
            return None
        if defect.id in self._problems:
            return defect, "not run", f"an error: {self._problems[defect.id]}"
        if proof:
            return defect, proof.status, proof.reason
        return defect, "not run", self._obstacle(defect) or NO_TIME

    def _has_time(self, deadline: float | None) -> bool:
        return deadline is None or time.time() < deadline

    def _within(self, share: float, waiting: list[T]) -> Iterator[T]:
        """Takes from the end of the list, until that share of the time left is used."""
        now = time.time()
        pause = self._deadline and now + share * (self._deadline - now)
        while waiting and self._has_time(pause):
            yield waiting.pop()

    def _untangle(self, workers: Workers, fixes: Iterable[Tangle]) -> None:
        """A fix that becomes a defect joins the chosen ones."""
        found: list[str] = []
        run_tasks(workers, (self._tangle_task(each, found) for each in fixes))
        settle(self._store.database)
        new = {defect.id for defect in self._defects(found)}.difference(self._chosen)
        self._chosen += sorted(new)
        self._updated |= new
        self._untangled += len(new)

    def _fill_tables(
        self, workers: Workers, plan: Callable[[Defect], tables.Plan], tried: set[str]
    ) -> None:
        defects = self._defects(each for each in self._chosen if each not in tried)
        due = [each.id for each in defects if self._lacks_runs(each, plan(each))]
        tried.update(due)
        self._unfinished.update(due)
        self._progress.expect("tables", len(due))
        task = partial(self._table_task, plan)
        defects = self._defects(self._within(1, due[::-1]))
        run_tasks(workers, (self._guarded(task, each) for each in defects))

    def _lacks_attempt(self, tangle: Tangle, retry: bool) -> bool:
        is_current = tangle.setup == attempt_setup(self._recipe(tangle))
        is_settled = is_current and (tangle.is_untangled or not retry)
        return not is_settled and self._can_run(tangle)

    def _lacks_proof(self, defect: Defect, retry: bool) -> bool:
        proof = self._store.proof(defect.id)
        is_current = proof and proof.setup == setup_of(defect, self._recipe(defect))
        is_settled = proof and is_current and (proof.status == "proved" or not retry)
        return not is_settled and not self._obstacle(defect)

    def _lacks_runs(self, defect: Defect, plan: tables.Plan) -> bool:
        proof = self._store.proof(defect.id)
        if not proof or proof.status != "proved" or self._obstacle(defect):
            return False
        done = evidence.steps_of(self._store.database, defect.id)
        is_current = proof.setup == setup_of(defect, self._recipe(defect))
        return is_current and not tables.versions(plan).items() <= done.items()

    def _guarded(self, task: Callable[[Defect], Task], defect: Defect) -> Task:
        return surviving(lambda batch: task(batch[0]), [defect], self._fail)

    def _proof_task(self, defect: Defect) -> Task:
        def done(result: tuple[Proof, Table | None, evidence.Log]) -> None:
            proof, table, log = result
            earlier = self._store.proof(defect.id)
            if earlier and earlier.status == "proved" and proof.status == "unknown":
                self._fail(defect, BuilderError(f"{proof.reason}. Its earlier proof is kept."))
            else:
                evidence.save(self._store.database, proof, table, log=log)
                self._updated.update([defect.id] * (proof != earlier))
                verdict = f"{proof.status}, {proof.reason}" if proof.reason else proof.status
                self._progress.tell(f"{defect.commit[:12]} of {defect.repo}: {verdict}")
            self._progress.advance("proofs", 1)

        def failed(error: BuilderError) -> None:
            self._fail(defect, error)
            self._progress.advance("proofs", 1)

        return Task(partial(prove_defect, self._job(defect)), done, failed)

    def _tangle_task(self, tangle: Tangle, found: list[str]) -> Task:
        database, recipe = self._store.database, self._recipe(tangle)

        def done(attempt: Attempt) -> None:
            defect, setup = None, attempt_setup(recipe) * attempt.is_final
            if attempt.found:
                defect, proof, table, log = attempt.found
                evidence.save(database, proof, table, log=log)
                found.append(defect.id)
            tangles.save_attempt(database, tangle, setup, defect)
            self._tangled += 1
            verdict = f"still tangled, {attempt.reason}" if attempt.reason else "untangled, proved"
            self._progress.tell(f"{tangle.commit[:12]} of {tangle.repo}: {verdict}")
            self._progress.advance("tangled fixes", 1)

        def failed(error: BuilderError) -> None:
            if not isinstance(error, _execution.DeadlineError):
                done(Attempt(str(error), is_final=False))

        location = self._store.location(tangle.repo)
        work = partial(untangle, location, tangle, recipe, self._started, self._deadline)
        return Task(work, done, failed)

    def _table_task(self, plan_for: Callable[[Defect], tables.Plan], defect: Defect) -> Task:
        store, plan = self._store, plan_for(defect)
        proof, table = store.proof(defect.id), store.table(defect.id)
        assert proof and table
        earlier = tables.Filled(table, evidence.steps_of(store.database, defect.id))
        wanted = tables.versions(plan)

        def done(filled: tables.Filled) -> None:
            if filled[:2] != earlier[:2]:
                evidence.save(store.database, proof, filled.table, filled.versions)
                self._updated.add(defect.id)
                self._runs += len(filled.table.runs)
            if filled.problem:
                self._fail(defect, BuilderError(filled.problem))
            if wanted.items() <= filled.versions.items():
                self._unfinished.discard(defect.id)
            self._progress.advance("tables", 1)

        arguments = (self._job(defect), plan, wanted, store.context(defect.id), proof, earlier)
        work = partial(tables.fill_table, *arguments)
        return Task(work, done, lambda error: done(earlier._replace(problem=str(error))))

    def _job(self, defect: Defect) -> Job:
        location, recipe = self._store.location(defect.repo), self._recipe(defect)
        return Job(
            location, defect, recipe, self._started, self._deadline, setup_of(defect, recipe)
        )

    def _fail(self, defect: Defect, error: BuilderError) -> None:
        if not isinstance(error, _execution.DeadlineError):
            self._problems[defect.id] = str(error)
            self._progress.warn(f"Could not run {defect.commit[:12]} of {defect.repo}: {error}")

    def _defects(self, ids: Iterable[str]) -> Iterator[Defect]:
        return filter(None, map(self._store.defect, ids))

    def _recipe(self, defect: Defect | Tangle) -> Recipe | None:
        return self._recipes.get(self._store.location(defect.repo), self._recipes.get(defect.repo))

    def _obstacle(self, defect: Defect) -> str:
        if not is_tested(defect):
            return NO_TEST
        return "" if self._can_run(defect) else _execution.NO_RECIPE

    def _can_run(self, fix: Defect | Tangle) -> bool:
        return bool(self._recipe(fix)) or fix.language in _execution.LANGUAGES
