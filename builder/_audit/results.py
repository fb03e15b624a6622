"""What an audit finds. Every share runs from 0 to 1."""

from typing import Literal

from builder._records import Record

# How far over chance a solver may get.
THRESHOLD = 0.05
# With fewer defects, an interval is so wide that even a large leak can hide in it.
ENOUGH_GROUPS = 100

Outcome = Literal["passes", "leaks", "too_few"]


class SolverScore(Record, frozen=True, kw_only=True):
    """How one solver did."""

    # What it reads: "options", "code", "symptom", "question" or "everything".
    family: str
    cue: str
    learned: bool
    accuracy: float
    low: float
    high: float
    leaks: bool


class Section(Record, frozen=True, kw_only=True):
    """The items of one task and tier, singles apart, in one language or, if "", in all."""

    task: str
    tier: str
    singles: bool = False
    language: str
    items: int
    groups: int
    # What the intervals count: groups, joined where a twin set spans several.
    clusters: int = 0
    chance: float
    verdict: Outcome
    solvers_tried: int
    # The best few and the best rule and learner of each family, best first.
    solvers: tuple[SolverScore, ...]

    @property
    def best(self) -> SolverScore:
        return self.solvers[0]


class AuditReport(Record, frozen=True, kw_only=True):
    schema_version: int = 1
    threshold: float
    # The tasks that leak in any tier or language.
    failed_tasks: tuple[str, ...]
    sections: tuple[Section, ...]

    def fails(self, task: str, singles: bool) -> bool:
        """Whether a task's singles leak or, if `singles` is false, its other items."""
        leaking = ((each.task, each.singles) for each in self.sections if each.verdict == "leaks")
        return (task, singles) in leaking
