"""The table of runs: versions of the code, things to run, and how each pair ended."""

from collections.abc import Collection, Iterable
from typing import Literal

from msgspec.structs import replace

from builder._records.base import Record, digest
from builder._records.context import Definition
from builder._records.grids import Siblings

# For each of the project's files, the lines that ran, from 1, in the text of the mutant that ran.
Reached = dict[str, tuple[int, ...]]
# The operator that undoes a part of the real fix.
REVERSAL = "reversal"


class Replacement(Record, frozen=True, kw_only=True):
    """Other text for whole lines of a file, as that file stands in the fix."""

    path: str
    # Counted from 1.
    start_line: int
    old: str
    new: str


class Mutant(Record, frozen=True, kw_only=True):
    """A version of the code: the tree of the fix, with some functions replaced."""

    # The real fix, the real bug, or an edit of either.
    origin: Literal["fix", "bug", "edited fix", "edited bug"]
    replacements: tuple[Replacement, ...] = ()
    # The operator that crafted it, and what it did, in words.
    operator: str = ""
    description: str = ""

    @property
    def id(self) -> str:
        return digest(self.replacements)

    @property
    def is_real(self) -> bool:
        """Whether the project's own authors wrote every line of it."""
        return self.operator in ("", REVERSAL)

    def line_in_fix(self, path: str, line: int) -> int:
        """A line within a replacement stays within it."""
        for each in sorted(self.replacements, key=lambda each: each.start_line):
            if each.path == path and line >= each.start_line:
                old, new = each.old.count("\n"), each.new.count("\n")
                if line <= each.start_line + new:
                    return min(line, each.start_line + old)
                line += old - new
        return line


class Scenario(Record, frozen=True, kw_only=True):
    """Something to run: one of the project's tests, or a test made from one."""

    kind: Literal["test", "variation", "grid"]
    # The test's file, and its name as the project's runner gives it.
    path: str
    test: str
    # What a reader is shown of a variation or a grid.
    text: str = ""
    # The program that runs one. It is written beside `path`, and passes `test` and a function to
    # `builder_scenario`. What the function returns is the text of the outcome.
    source: str = ""

    @property
    def id(self) -> str:
        return digest(self.kind, self.path, self.test, self.text, self.source)


class Outcome(Record, frozen=True, kw_only=True):
    # "broken" did not load or compile. "unknown" says nothing about the code.
    status: Literal["passed", "failed", "hung", "broken", "unknown"]
    # The failure, or what a variation or a grid observed.
    text: str = ""
    # The line of the test at which it failed, where the runner tells.
    line: str = ""


class Run(Record, frozen=True, kw_only=True):
    """One scenario on one mutant. Each is named by its id."""

    environment: str
    mutant: str
    scenario: str
    repeat: int = 0
    outcome: Outcome
    # None if it was not traced.
    reached: Reached | None = None


class Table(Record, frozen=True, kw_only=True):
    """All that was run for one defect."""

    schema_version: int = 1
    mutants: tuple[Mutant, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    runs: tuple[Run, ...] = ()
    # The project's code that the runs reached, and the constants that it names, as in the fix.
    code: tuple[Definition, ...] = ()
    grids: tuple[Siblings, ...] = ()
    # A digest of the seed from which the variations and the grids were drawn.
    seed: str = ""

    @property
    def fix(self) -> Mutant:
        return next(mutant for mutant in self.mutants if mutant.origin == "fix")

    @property
    def bug(self) -> Mutant:
        """It replaces each site in order, and then whatever else the faulty code needs."""
        return next(mutant for mutant in self.mutants if mutant.origin == "bug")

    @property
    def tests(self) -> tuple[Scenario, ...]:
        return tuple(scenario for scenario in self.scenarios if scenario.kind == "test")

    def seeded_by(self, seeds: Collection[str]) -> "Table":
        """Without the variations and the grids, unless they come from one of these seeds."""
        if self.seed in map(digest, seeds):
            return self
        tests = {each.id for each in self.tests}
        runs = tuple(run for run in self.runs if run.scenario in tests)
        return replace(self, scenarios=self.tests, runs=runs, grids=(), seed="")

    def adding(
        self,
        *,
        mutants: Iterable[Mutant] = (),
        scenarios: Iterable[Scenario] = (),
        runs: Iterable[Run] = (),
    ) -> "Table":
        """A known mutant or scenario stays as it is. A run replaces an earlier one of its kind."""
        known = {each.id: each for each in self.mutants}
        known |= {each.id: known.get(each.id, each) for each in mutants}
        rows = {(each.mutant, each.scenario, each.repeat): each for each in (*self.runs, *runs)}
        return replace(
            self,
            mutants=tuple(known.values()),
            scenarios=tuple(dict.fromkeys((*self.scenarios, *scenarios))),
            runs=tuple(rows.values()),
        )
