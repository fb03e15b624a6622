"""Blind solvers, which find the questions that can be answered without understanding them."""

from collections.abc import Iterable

from builder._audit.ablation import ABLATIONS, ablate
from builder._audit.layouts import Fields
from builder._audit.questions import Question
from builder._audit.reading import read_questions
from builder._audit.results import ENOUGH_GROUPS, THRESHOLD, AuditReport, Section, SolverScore
from builder._errors import BuilderError
from builder._records import Item

__all__ = [
    "ABLATIONS",
    "ENOUGH_GROUPS",
    "THRESHOLD",
    "AuditReport",
    "Fields",
    "Question",
    "Section",
    "SolverScore",
    "ablate",
    "audit",
    "read_questions",
]


def audit(items: Iterable[Item | Question], threshold: float = THRESHOLD) -> AuditReport:
    """How far over chance solvers that understand no code get, by task, tier and language."""
    if not 0 <= threshold <= 1:
        raise BuilderError("the threshold must lie between 0 and 100 points")
    # scikit-learn takes a second to import, and most users of this package want only its records.
    from builder._audit.contest import run_contest

    return run_contest(map(Question.of, items), threshold)
