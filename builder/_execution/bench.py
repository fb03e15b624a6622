"""One defect's checkout and environment, ready to run any version of its code."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from builder import _limits
from builder._execution import node_tests, python_tests, recipe_tests
from builder._execution.checkout import Changes, Checkout
from builder._execution.environments import Environments
from builder._execution.experiments.laboratory import Laboratory
from builder._execution.running import Report, Runner, Selection
from builder._execution.scratch import remove_abandoned, scratch_folder
from builder._execution.selecting import selections
from builder._execution.versions import splice
from builder._records import Commit, Defect, Objects, Recipe, Version
from builder._syntax import file_role

AUTOMATIC: dict[str, Callable[[Checkout, str, Environments], Runner]] = {
    "python": python_tests.set_up,
    "javascript": node_tests.set_up,
    "typescript": node_tests.set_up,
}


class History(Objects, Protocol):
    def read_commits(self, wanted: Sequence[tuple[str, str, int]]) -> Iterator[Commit]: ...

    def export(self, commit: str, folder: Path) -> None: ...


class Bench:
    def __init__(self, defect: Defect, history: History, checkout: Checkout, runner: Runner):
        self._defect, self._checkout, self._runner = defect, checkout, runner
        [self._commit] = history.read_commits([(defect.commit, "", 0)])
        self._history = history
        paths = {site.after_path for site in defect.sites}
        self._sources = {
            change.path: history.read(change.blob) or b""
            for change in self._commit.changes
            if change.path in paths
        }
        self._fix_seconds = 0.0

    def selections(self) -> list[Selection]:
        return selections(self._defect, self._commit, self._checkout)

    def parent(self) -> Changes:
        """What undoes the commit, apart from its tests."""
        undone = [c for c in self._commit.changes if file_role(c.path or c.old_path) != "test"]
        changes: dict[str, bytes | None] = {change.path: None for change in undone if change.blob}
        for change in undone:
            if change.old_blob and (content := self._history.read(change.old_blob)) is not None:
                changes[change.old_path] = content
            elif change.old_blob:
                changes.pop(change.path, None)  # Too large to read, so it stays as it is.
        return changes

    def changes(self, version: Version) -> Changes:
        return splice(self._defect, version, self._sources)

    def laboratory(self) -> Laboratory | None:
        """Only pytest can be traced."""
        if isinstance(self._runner, python_tests.Pytest):
            return Laboratory(self._checkout, self._runner)
        return None

    def run(self, changes: Changes, selection: Selection, seconds: float = 0) -> Report:
        self._checkout.switch(changes)
        started = time.monotonic()
        report = self._runner.run(selection, seconds or _limits.TEST_SECONDS)
        if not changes:
            self._fix_seconds = time.monotonic() - started
        return report

    def attempt(self, version: Version, selection: Selection) -> Report:
        """A wrong version often loops for ever, so it gets a multiple of the fix's own time."""
        seconds = max(_limits.TRIAL_SECONDS, _limits.TRIAL_FACTOR * self._fix_seconds)
        return self.run(self.changes(version), selection, min(seconds, _limits.TEST_SECONDS))


@contextmanager
def open_bench(
    defect: Defect, history: History, recipe: Recipe | None, environments: Environments
) -> Iterator[Bench]:
    remove_abandoned()
    with scratch_folder() as folder:
        checkout = Checkout(folder)
        history.export(defect.commit, checkout.folder)
        runner: Runner
        if recipe:
            runner = recipe_tests.set_up(checkout, defect.repo, environments, recipe)
        else:
            runner = AUTOMATIC[defect.language](checkout, defect.repo, environments)
        yield Bench(defect, history, checkout, runner)
