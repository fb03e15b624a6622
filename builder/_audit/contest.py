"""Runs every solver on every task, and judges the results."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from builder._audit.questions import Question
from builder._audit.results import ENOUGH_GROUPS, AuditReport, Outcome, Section, SolverScore
from builder._audit.solvers import attempts
from builder._audit.table import Table
from builder._intervals import shares

_SOLVERS_LISTED = 5


def run_contest(questions: Iterable[Question], threshold: float) -> AuditReport:
    by_task = defaultdict(list)
    for question in questions:
        by_task[question.task, question.tier, question.is_single].append(question)
    # Sums across threads come out in varying order, and would change the last digits.
    with threadpool_limits(1):
        sections = tuple(
            section
            for key in sorted(by_task)
            for section in _sections(Table(by_task[key]), threshold)
        )
    failed = sorted({section.task for section in sections if section.verdict == "leaks"})
    return AuditReport(threshold=threshold, failed_tasks=tuple(failed), sections=sections)


def _sections(table: Table, threshold: float) -> Iterator[Section]:
    """One for all languages and then, if there are several, one for each."""
    results = list(attempts(table))
    credits = np.array([table.credit(attempt.scores) for attempt in results])
    spoken = np.array([question.language for question in table.questions])
    languages = sorted({question.language for question in table.questions})
    for language in ["", *filter(None, languages if len(languages) > 1 else ())]:
        chosen = spoken == language if language else np.full(len(spoken), True)
        credit, groups, chance = credits[:, chosen], table.clusters[chosen], 1 / table.sizes[chosen]
        # Each language gives luck another try.
        tried = len(results) * (len(languages) if language else 1)
        bounds = [(each.low, each.high) for each in shares(groups, credit, tried)]
        defects = len({table.questions[index].group for index in np.flatnonzero(chosen)})
        limit = float(chance.mean()) + threshold
        scores = [
            SolverScore(
                family=attempt.family,
                cue=attempt.cue,
                learned=attempt.learned,
                accuracy=round(float(row.mean()), 4),
                low=round(float(low), 4),
                high=round(float(high), 4),
                leaks=bool(low > limit),
            )
            for attempt, row, (low, high) in zip(results, credit, bounds, strict=True)
        ]
        scores.sort(key=lambda score: (not score.leaks, -score.accuracy))
        yield Section(
            task=table.questions[0].task,
            tier=table.questions[0].tier,
            singles=table.questions[0].is_single,
            language=language,
            items=len(groups),
            groups=defects,
            clusters=len(set(groups)),
            chance=round(float(chance.mean()), 4),
            verdict=_verdict(scores[0], limit, defects),
            solvers_tried=len(results),
            solvers=_worth_listing(scores),
        )


def _verdict(best: SolverScore, limit: float, groups: int) -> Outcome:
    if best.leaks:
        return "leaks"
    return "passes" if groups >= ENOUGH_GROUPS and best.accuracy <= limit else "too_few"


def _worth_listing(ranked: list[SolverScore]) -> tuple[SolverScore, ...]:
    leaders = {(score.family, score.learned): score for score in reversed(ranked)}.values()
    rest = [score for score in ranked[_SOLVERS_LISTED:] if score in leaders]
    return (*ranked[:_SOLVERS_LISTED], *rest)
