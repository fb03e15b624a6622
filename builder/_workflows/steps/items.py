"""From kept defects to items: gathers each one's context once, then builds its questions."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

from msgspec.structs import replace

from builder import _questions
from builder._defects import context as surroundings
from builder._errors import BuilderError
from builder._history import open_repository, under_its_license
from builder._records import Context, digest
from builder._store import Assignment, Backlog, Database, Questions, pack
from builder._syntax import grammars_version
from builder._workers.executor import Workers
from builder._workers.progress import Progress
from builder._workers.tasks import Task, batch_sizes, one_step, run_tasks, surviving
from builder._workflows.steps import examination

_SMALL_BATCH, _BATCH = 4, 60


def build_backlog(database: Database, seed: int, workers: Workers, progress: Progress) -> None:
    """Build the items of every kept defect that has none from this code, seed and proof."""
    versions = _versions(seed)
    backlog = Backlog(database, *versions)

    def give_up(assignment: Assignment, problem: object) -> None:
        defect = assignment.defect
        progress.warn(f"No items for {defect.commit[:12]} of {defect.repo}: {problem}")
        progress.advance("defects", 1)

    def task(location: str, batch: Sequence[Assignment]) -> Task:
        def done(results: Sequence[Questions | str]) -> None:
            built = [result for result in results if isinstance(result, Questions)]
            backlog.save(built)
            progress.advance("defects", len(built))
            for assignment, result in zip(batch, results, strict=True):
                if isinstance(result, str):
                    give_up(assignment, result)

        work = partial(build_batch, location, batch, seed, versions)
        return Task(work, done, lambda error: done([str(error)] * len(batch)))

    progress.expect("defects", count := len(backlog))
    batches = backlog.batches(batch_sizes(count, workers.slots, _SMALL_BATCH, _BATCH))
    run_tasks(workers, (surviving(partial(task, at), batch, give_up) for at, batch in batches))


def build_batch(
    location: str, batch: Sequence[Assignment], seed: int, versions: tuple[str, str]
) -> list[Questions | str]:
    """On a worker: the questions for each defect, or what went wrong."""
    if versions != _versions(seed):
        raise BuilderError("A worker has another version of builder than this machine.")
    with ExitStack() as stack:
        gatherer = _Gatherer(location, stack, batch)
        results: list[Questions | str] = []
        for assignment in batch:
            try:
                with one_step():
                    results.append(gatherer.questions(assignment, seed))
            except Exception as error:  # One odd defect must not cost the others their items.
                results.append(str(error) if isinstance(error, BuilderError) else repr(error))
        return results


class _Gatherer:
    """Opens the repository only if some context has to be gathered."""

    def __init__(self, location: str, stack: ExitStack, batch: Sequence[Assignment]) -> None:
        self._repository = None
        self._problem = f"{location} no longer holds the commit."
        if not all(assignment.context_is_current for assignment in batch):
            try:
                self._repository = stack.enter_context(open_repository(location))
                self._repository.reaches(batch[-1].defect.commit)
            except BuilderError as error:
                self._problem = str(error)

    def questions(self, assignment: Assignment, seed: int) -> Questions:
        defect, context, is_current, proof, table = assignment
        repository, gathered, missing = self._repository, None, set[str]()
        has_test = bool(proof) or "test_changed" in defect.evidence
        if not has_test and not defect.symptom:
            # Nothing says how the bug showed, so no task can ask about it.
            return Questions(defect.id, None if is_current else Context(), (), pack(()))
        if not is_current and repository and repository.has(defect.commit):
            repository.missing.clear()
            near = surroundings.gather(defect, repository, callees_only=not has_test)
            shown = under_its_license(repository, defect, defect.parent, near.definitions)
            context = gathered = replace(near, definitions=shown)
            missing = repository.missing
        if context is None:
            raise BuilderError(self._problem)
        items = _questions.build_items(defect, context, proof, seed, table)
        exhibit = _questions.build_exhibit(defect, context, proof, seed)
        return Questions(defect.id, gathered, tuple(missing), pack(items), exhibit)


def _versions(seed: int) -> tuple[str, str]:
    context = digest(surroundings.VERSION, examination.VERSION, grammars_version())
    return context, digest(context, _questions.VERSION, str(seed))
