"""The table of runs: versions of the code, things to run, and how each pair ended."""

from typing import Literal

from builder._records.base import Record, digest
from builder._records.context import Definition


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


class Scenario(Record, frozen=True, kw_only=True):
    """Something to run: one of the project's tests, or a test made from one."""

    kind: Literal["test", "variation", "grid"]
    # The test's file, and its name as the project's runner gives it.
    path: str
    test: str
    # What a reader is shown of a variation or a grid.
    text: str = ""

    @property
    def id(self) -> str:
        return digest(self.kind, self.path, self.test, self.text)


class Outcome(Record, frozen=True, kw_only=True):
    # "broken" did not load or compile. "unknown" says nothing about the code.
    status: Literal["passed", "failed", "hung", "broken", "unknown"]
    # The failure, or what a variation or a grid observed.
    text: str = ""


class Run(Record, frozen=True, kw_only=True):
    """One scenario on one mutant. Each is named by its id."""

    environment: str
    mutant: str
    scenario: str
    repeat: int = 0
    outcome: Outcome
    # For each of the project's files, the lines that ran, from 1. None if it was not traced.
    reached: dict[str, tuple[int, ...]] | None = None


class Table(Record, frozen=True, kw_only=True):
    """All that was run for one defect."""

    schema_version: int = 1
    mutants: tuple[Mutant, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    runs: tuple[Run, ...] = ()
    # The project's code that the runs reached, as it stands in the fix.
    code: tuple[Definition, ...] = ()
