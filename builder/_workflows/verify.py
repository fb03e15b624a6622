"""`builder verify`: proves defects, fills their tables of runs, and rebuilds the items."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from itertools import takewhile, zip_longest
from pathlib import Path
from typing import NamedTuple

from builder import _execution
from builder._errors import BuilderError
from builder._history import distinct_locations, without_credentials
from builder._records import Defect, Proof, Recipe, Record
from builder._records.runs import Table
from builder._store import Store, evidence, settle, tangles
from builder._store.tangles import Tangle
from builder._workers import open_executor
from builder._workers.executor import Workers
from builder._workers.progress import Progress
from builder._workers.tasks import Task, run_tasks, surviving
from builder._workflows.mine import rebuild_items
from builder._workflows.steps import dates, tables
from builder._workflows.steps.proofs import Job, prove_defect, setup_of
from builder._workflows.steps.tangled_fixes import Attempt, attempt_setup, untangle

NO_TEST = "the fix changed no test"
NO_TIME = "the time was up"


class Shortfall(Record, frozen=True, kw_only=True):
    """Defects that are not proved, all for one reason."""

    # "unproved", "unknown" or "not run".
    status: str
    reason: str
    count: int
    example: str


class Verification(Record, frozen=True, kw_only=True):
    """Where the defects that were asked for stand."""

    defects: int
    # Those for which this run has added to the evidence.
    updated: int
    proved: int
    shortfalls: tuple[Shortfall, ...]
    # The runs that this run has added to the tables.
    runs: int
    # Proved defects whose tables a later run has to finish.
    unfinished: int
    items: int
    # Tangled fixes whose tests this run has tried, and those of them that became defects.
    tangled: int = 0
    untangled: int = 0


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

    `retry` runs again what was not proved. `proofs_only` leaves tables and items as they are.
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
            chosen = _chosen(store, first_second, repos, limit)
            run = _Run(store, chosen, recipes or {}, minutes, progress)
            run.work(workers, None if proofs_only else plan, retry)
            if run.untangle(workers, _tangles(store, chosen, first_second, repos, limit), retry):
                run.work(workers, None if proofs_only else plan, retry=False)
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


def is_tested(defect: Defect) -> bool:
    """Whether the fix changed a test, or a doctest within a faulty function."""
    has_doctest = any(_execution.adds_doctest(site.before, site.after) for site in defect.sites)
    return has_doctest or "test_changed" in defect.evidence


def _chosen(store: Store, first_second: int, names: Sequence[str], limit: int | None) -> list[str]:
    """The ids of the defects, each repository's newest first, and the repositories in turn."""
    repos = {repo for name in names for repo in _named(store, name)}
    by_repo: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for defect in store.defects():
        is_recent = datetime.fromisoformat(defect.fixed_at).timestamp() >= first_second
        if is_recent and (not names or defect.repo in repos) and (not limit or is_tested(defect)):
            by_repo[defect.repo].append((defect.fixed_at, defect.id))
    queues = [sorted(each, reverse=True)[:limit] for each in by_repo.values()]
    return [entry[1] for turn in zip_longest(*queues) for entry in turn if entry]


def _tangles(
    store: Store, chosen: list[str], first_second: int, names: Sequence[str], limit: int | None
) -> list[Tangle]:
    """Newest first. Under a limit, they take the room that a repository's defects leave."""
    repos = {repo for name in names for repo in _named(store, name)}
    taken = Counter(defect.repo for defect in filter(None, map(store.defect, chosen)))
    found = []
    for tangle in tangles.waiting(store.database, first_second):
        taken[tangle.repo] += not tangle.is_untangled
        if (not names or tangle.repo in repos) and (not limit or taken[tangle.repo] <= limit):
            found.append(tangle)
    return found


def _named(store: Store, name: str) -> list[str]:
    """A repository may be named by its address, its path, or the end of either."""
    repos = [each.repo for each in store.report().repositories]
    short = name.rstrip("/").removesuffix(".git")
    found = []
    for repo in repos:
        location = store.location(repo)
        spellings = (repo, repo.rpartition("@")[0], location.rstrip("/").removesuffix(".git"))
        is_ending = any(f"/{each}".lower().endswith(f"/{short}".lower()) for each in spellings)
        if short and (is_ending or short in spellings or Path(location) == Path(name).resolve()):
            found.append(repo)
    if not found:
        known = ", ".join(repos[:5]) + ", ..." * (len(repos) > 5)
        shown = without_credentials(name)
        raise BuilderError(f"{store.folder} holds no repository {shown!r}. It holds: {known}")
    return found


class _Run:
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
        self, workers: Workers, plan: Callable[[Defect], tables.Plan] | None, retry: bool
    ) -> None:
        """Proofs come first. Against a deadline, they take turns with the tables."""
        waiting = [
            each.id for each in self._defects(self._chosen) if self._lacks_proof(each, retry)
        ]
        self._progress.expect("proofs", len(waiting))
        waiting.reverse()
        tried: set[str] = set()
        while True:
            pause = self._deadline and plan and (time.time() + self._deadline) / 2
            ids = self._until(pause or self._deadline, waiting)
            run_tasks(
                workers, (self._guarded(self._proof_task, each) for each in self._defects(ids))
            )
            if plan:
                defects = self._defects(each for each in self._chosen if each not in tried)
                due = [each.id for each in defects if self._lacks_runs(each, plan(each))]
                tried.update(due)
                self._unfinished.update(due)
                self._progress.expect("tables", len(due))
                defects = self._defects(takewhile(lambda _: self._has_time(self._deadline), due))
                task = partial(self._table_task, plan)
                run_tasks(workers, (self._guarded(task, each) for each in defects))
            if not waiting or not self._has_time(self._deadline):
                return

    def untangle(self, workers: Workers, waiting: list[Tangle], retry: bool) -> bool:
        """Whether any of these fixes became a defect, which then joins the chosen ones."""
        due = [
            each
            for each in waiting
            if self._can_run(each)
            and (
                each.setup != attempt_setup(self._recipe(each)) or (retry and not each.is_untangled)
            )
        ]
        self._progress.expect("tangled fixes", len(due))
        found: list[str] = []
        timely = takewhile(lambda _: self._has_time(self._deadline), due)
        run_tasks(workers, (self._tangle_task(each, found) for each in timely))
        settle(self._store.database)
        new = {defect.id for defect in self._defects(found)}.difference(self._chosen)
        self._chosen += sorted(new)
        self._updated |= new
        self._untangled = len(new)
        return bool(new)

    def outcome(self, items: int) -> Verification:
        counts = Counter[tuple[str, str]]()
        examples: dict[tuple[str, str], str] = {}
        for defect in self._defects(self._chosen):
            proof = self._store.proof(defect.id)
            if proof and proof.status == "proved":
                continue
            status, reason = "not run", self._obstacle(defect) or NO_TIME
            if defect.id in self._problems:
                reason = f"an error: {self._problems[defect.id]}"
            elif proof:
                status, reason = proof.status, proof.reason
            reason, _, detail = reason.partition(": ")
            counts[status, reason] += 1
            where = f"{defect.commit[:12]} of {defect.repo}"
            examples.setdefault((status, reason), f"{where}: {detail}" if detail else where)
        shortfalls = tuple(
            Shortfall(status=status, reason=reason, count=count, example=examples[status, reason])
            for (status, reason), count in counts.most_common()
        )
        return Verification(
            defects=len(self._chosen),
            updated=len(self._updated),
            proved=len(self._chosen) - counts.total(),
            shortfalls=shortfalls,
            runs=self._runs,
            unfinished=len(self._unfinished),
            items=items,
            tangled=self._tangled,
            untangled=self._untangled,
        )

    def _has_time(self, deadline: float | None) -> bool:
        return deadline is None or time.time() < deadline

    def _until(self, deadline: float | None, waiting: list[str]) -> Iterator[str]:
        while waiting and self._has_time(deadline):
            yield waiting.pop()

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
