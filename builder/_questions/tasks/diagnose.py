"""`diagnose`: the cause of a fault, in words."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from builder._questions.case import Case
from builder._questions.causes import LACKS_CASE, LACKS_STEP, UNGUARDED, UNHANDLED, Cause, cause_of
from builder._questions.marks import Fault, Marks
from builder._questions.results import Result, Results
from builder._questions.selection import Rules, selections, twins_of
from builder._questions.twin_set import TwinSet
from builder._questions.view import Draft, View

_OF_OMISSIONS = (LACKS_CASE, LACKS_STEP, UNGUARDED, UNHANDLED)


def drafts(case: Case) -> Iterator[Draft]:
    marks, known = Marks(case), cache(_cause)

    def cause(result: Result) -> Cause:
        found = known(marks.fault(result))
        assert found
        return found

    def agree(one: Result, other: Result) -> bool:
        if cause(one) == cause(other):
            return False
        if marks.is_at_one_line(one, other) and marks.fault(one).span == marks.fault(other).span:
            return cause(one).family == cause(other).family != ""
        return marks.are_apart(one, other)

    rules = Rules(
        task="diagnose",
        candidates=lambda results: [e for e in marks.candidates(results) if known(marks.fault(e))],
        option=lambda results, own, each: (
            f"{cause(each).sentence} {marks.line(results, own, each)}"
        ),
        agree=agree,
        flaws=marks.flaws,
    )
    for results, chosen in selections(case, rules):
        yield partial(_twin_set, marks, results, {each: cause(each) for each in chosen})


def _cause(fault: Fault) -> Cause | None:
    """Only one that is true of the very line that is marked."""
    cause = cause_of(fault.faulty, fault.fixed)
    return cause if (cause in _OF_OMISSIONS) == fault.is_omission else None


def _twin_set(marks: Marks, results: Results, causes: dict[Result, Cause], view: View) -> TwinSet:
    chosen: Sequence[Result] = [*causes]
    numbered = zip(causes.values(), marks.numbers(chosen), strict=True)
    return TwinSet(
        task="diagnose",
        introduction=f"The {results.case.language.settings.title} code below has one fault.",
        ask="Some lines are marked with a number. What is the fault?",
        choices=tuple(cause.sentence.format(f"marked line {n}") for cause, n in numbered),
        twins=twins_of(chosen, results.symptom, marks.code(view, results, chosen)),
        rests_on_runs=True,
    )
