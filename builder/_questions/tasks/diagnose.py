"""`diagnose`: the cause of a fault, in words."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from builder._questions.case import Case
from builder._questions.causes import LACKS_CASE, LACKS_STEP, UNGUARDED, UNHANDLED, Cause, cause_of
from builder._questions.marks import (
    Fault,
    are_apart,
    faults_in,
    mark_numbers,
    marked_line,
    marked_listing,
)
from builder._questions.results import Result, Results, results_of, selections, twins_of
from builder._questions.twin_set import TwinSet
from builder._questions.view import Draft, View

_OF_OMISSIONS = (LACKS_CASE, LACKS_STEP, UNGUARDED, UNHANDLED)


def drafts(case: Case) -> Iterator[Draft]:
    found = {results: faults_in(case, results) for results in results_of(case)}
    faults = {result: fault for each in found.values() for result, fault in each.items()}
    causes = {result: cause for result, fault in faults.items() if (cause := _cause(fault))}

    def candidates(results: Results) -> list[Result]:
        return [each for each in found[results] if each in causes] * (results.bug in causes)

    @cache
    def agree(one: Result, other: Result) -> bool:
        first, second = faults[one], faults[other]
        if causes[one] == causes[other]:
            return False
        if first.line == second.line and first.span == second.span:
            return causes[one].family == causes[other].family != ""
        return are_apart(first, second)

    def is_fair(results: Results, chosen: Sequence[Result]) -> bool:
        options = [f"{causes[each].sentence} {marked_line(faults[each])}" for each in chosen]
        return not results.gives_away(chosen, options)

    for results, chosen in selections(case, "diagnose", candidates, is_fair, agree=agree):
        sentences = [causes[each].sentence for each in chosen]
        yield partial(_twin_set, case, results, {e: faults[e] for e in chosen}, sentences)


def _cause(fault: Fault) -> Cause | None:
    """Only one that is true of the very line that is marked."""
    cause = cause_of(fault.faulty, fault.fixed)
    return cause if (cause in _OF_OMISSIONS) == fault.is_omission else None


def _twin_set(
    case: Case, results: Results, chosen: dict[Result, Fault], sentences: list[str], view: View
) -> TwinSet:
    faults = [*chosen.values()]
    marks = (f"marked line {number}" for number in mark_numbers(faults))
    return TwinSet(
        task="diagnose",
        introduction=f"The {case.language.settings.title} code below has one fault.",
        ask="Some lines are marked with a number. What is the fault?",
        choices=tuple(map(str.format, sentences, marks)),
        twins=twins_of(
            [*chosen],
            results.symptom,
            lambda own: results.code(view, marked_listing(view, case, chosen[own], faults)),
        ),
        rests_on_runs=True,
    )
