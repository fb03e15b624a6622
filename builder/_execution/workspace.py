"""One defect's checkout and environment: mutants and scenarios in, runs out."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Protocol

from msgspec.structs import replace

from builder import _limits
from builder._execution import ecosystems, versions
from builder._execution.checkout import Changes, Checkout
from builder._execution.ecosystem import Project, Request, Runner, Selection
from builder._execution.ecosystems import recipe as recipes
from builder._execution.environments import Environments
from builder._execution.errors import SetupError
from builder._execution.reports import Report
from builder._execution.scratch import remove_abandoned, require_room, scratch_folder
from builder._execution.watchdog import check_deadline
from builder._records import Commit, Defect, Objects, Recipe, digest
from builder._records.runs import Mutant, Run, Scenario
from builder._syntax import file_role

NO_RECIPE = "the repository needs a test command in builder.toml"


class History(Objects, Protocol):
    def read_commits(self, wanted: Sequence[tuple[str, str, int]]) -> Iterator[Commit]: ...

    def export(self, commit: str, folder: Path) -> None: ...


class Workspace:
    def __init__(self, project: Project, runner: Runner, past: versions.Past) -> None:
        self.project, self.runner, self.past = project, runner, past
        self.traces, self.runs_programs = runner.traces, runner.runs_programs
        # The files of the regression tests, and whether their tests run only with all the others.
        self.test_files: tuple[str, ...] = ()
        self.whole_files = False
        # How the bug fails. It may do so while the tests are imported.
        self.failure = ""
        # How long each selection last took on the fix.
        self._seconds: dict[str, float] = {}
        self.slowest = 0.0

    @property
    def compiles(self) -> bool:
        """A runner may learn this only from its first run."""
        return self.runner.compiles

    def read(self, path: str) -> str | None:
        """A file's text in the fix."""
        return versions.decoded(path, self.project.checkout.fixed(path))

    def run(
        self,
        mutants: Sequence[Mutant],
        scenarios: Sequence[Scenario],
        *,
        repeat: int = 0,
        trace: bool = False,
        seconds: float | None = None,
        until_failure: bool = False,
    ) -> list[Run]:
        """A run for each pair. `seconds` limits one scenario; by default the fix's time does.

        With `until_failure`, the tests after a mutant's first failure may be left "unknown".
        """
        ask = partial(
            self.report, repeat=repeat, trace=trace, seconds=seconds, until_failure=until_failure
        )
        runs: list[Run] = []
        for mutant in mutants:
            found: dict[str, Run] = {}
            for is_program in (False, True):
                if batch := [each for each in scenarios if bool(each.source) == is_program]:
                    for run in self._run_batch(mutant, batch, repeat, ask):
                        found[run.scenario] = run
            runs += [found[scenario.id] for scenario in scenarios]
        return runs

    def neighbours(self) -> list[Scenario]:
        """Every test of the regression tests' files that passes on the fix."""
        report = self.report({}, Selection(files=self.test_files))
        return [self.scenario(test, self.test_files) for test in report.names("passed")]

    def scenario(self, test: str, files: Sequence[str]) -> Scenario:
        home = test.partition("::")[0]
        if home not in files:
            # Where a runner's names hold no path, the file that spells the name.
            words = [word for word in test.replace("/", "::").split("::") if word]
            texts = {path: self.read(path) or "" for path in files}
            home = max(files, key=lambda path: sum(w in texts[path] for w in words), default="")
        return Scenario(kind="test", path=home, test=test)

    def only(self, tests: Sequence[str], files: Sequence[str]) -> Selection:
        """These tests, without the files that are known not to hold them."""
        homes = {test.partition("::")[0] for test in tests}
        kept = tuple(sorted(homes) if homes.issubset(files) else files)
        return Selection(files=kept, tests=() if self.whole_files else tuple(sorted(tests)))

    def report(
        self,
        changes: Changes,
        selection: Selection,
        *,
        repeat: int = 0,
        trace: bool = False,
        seconds: float | None = None,
        until_failure: bool = False,
    ) -> Report:
        """A faulty version often loops for ever, so it gets a multiple of the fix's own time."""
        key = digest(selection.files, selection.names, selection.mentions, selection.tests)
        known = self._seconds.get(key, self.slowest)
        total, each = float(_limits.TEST_SECONDS), seconds or _limits.ONE_TEST_SECONDS
        if changes and known and not seconds and not selection.programs:
            factor = _limits.MUTANT_FACTOR * (10 if trace else 1)
            total = min(total, _limits.MUTANT_SECONDS + factor * self.slowest)
            each = min(each, _limits.MUTANT_TEST_SECONDS + factor * known)
        request = Request(
            selection=selection,
            seconds=total,
            test_seconds=each,
            trace=trace,
            repeat=repeat,
            until_failure=until_failure,
        )
        check_deadline()
        self.project.checkout.switch(changes)
        started = time.monotonic()
        report = self.runner.run(request)
        if not changes and not selection.programs and not trace:
            self._seconds[key] = report.seconds or time.monotonic() - started
            self.slowest = max(self.slowest, self._seconds[key])
        require_room(self.project.environments.folder)
        return replace(report, is_raised=bool(changes) and report.load_error == self.failure != "")

    def _run_batch(
        self,
        mutant: Mutant,
        scenarios: Sequence[Scenario],
        repeat: int,
        ask: Callable[[Changes, Selection], Report],
    ) -> Iterator[Run]:
        changes = dict(versions.changes(mutant, self.project.checkout.fixed))
        files = sorted({scenario.path for scenario in scenarios})
        names = [scenario.test for scenario in scenarios]
        if scenarios[0].source:
            programs: dict[str, tuple[str, ...]] = {}
            for index, scenario in enumerate(scenarios):
                path = _program_path(scenario)
                changes[path] = scenario.source.encode()
                programs[path] = (*programs.get(path, ()), scenario.test)
                names[index] = f"{path}::{scenario.test}"
            selection = Selection(files=tuple(files), programs=programs)
        else:
            selection = self.only(names, sorted({*files, *self.test_files}))
        report = Report(lost="this ecosystem runs no programs")
        if self.runs_programs or not selection.programs:
            report = ask(changes, selection)
        mutant_id = mutant.id
        for scenario, name in zip(scenarios, names, strict=True):
            outcome = report.outcome(name)
            if report.timed_out and outcome.status == "unknown" and len(names) == 1:
                outcome = replace(outcome, status="hung", text="")
            reached = report.reached.get(report.resolved(name))
            yield Run(
                environment=self.runner.environment,
                mutant=mutant_id,
                scenario=scenario.id,
                repeat=repeat,
                outcome=outcome,
                reached=reached
                and {p: n for p, n in reached.items() if p not in selection.programs},
            )


def _program_path(scenario: Scenario) -> str:
    """Beside the test, and with all its suffixes, so that it is loaded as the test is."""
    test = PurePosixPath(scenario.path)
    name = f"builder_{digest(scenario.source)[:12]}{''.join(test.suffixes)}"
    return str(test.with_name(name))


@contextmanager
def open_workspace(
    defect: Defect, history: History, recipe: Recipe | None, environments: Environments
) -> Iterator[Workspace]:
    """Raises a SetupError if the project cannot be run here."""
    remove_abandoned()
    [commit] = history.read_commits([(defect.commit, "", 0)])
    past = versions.Past(defect, commit, history)
    tests = [each.path for each in commit.changes if each.blob and file_role(each.path) == "test"]
    with environments.in_use(), scratch_folder() as folder:
        require_room(environments.folder)
        history.export(defect.commit, folder)
        project = Project(
            repo=defect.repo,
            checkout=Checkout(folder),
            environments=environments,
            date=datetime.fromtimestamp(commit.committed_at, UTC),
            sources=tuple(dict.fromkeys(site.after_path for site in defect.sites)),
            test_files=tuple(tests),
            tests=defect.tests,
            inline_files=tuple(sorted(past.mixed)),
            sites=defect.sites,
        )
        with closing(_set_up(project, defect.language, recipe)) as runner:
            yield Workspace(project, runner, past)


def _set_up(project: Project, language: str, recipe: Recipe | None) -> Runner:
    if recipe:
        return recipes.set_up(project, recipe)
    for ecosystem in ecosystems.ALL:
        if language in ecosystem.LANGUAGES and ecosystem.owns(project):
            return ecosystem.set_up(project)
    raise SetupError(NO_RECIPE)
