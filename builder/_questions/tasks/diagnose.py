"""`diagnose`: the cause of a fault, in words."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from builder._questions.case import Case
from builder._questions.causes import LACKS_CASE, LACKS_STEP, UNGUARDED, UNHANDLED, Cause, cause_of
from builder._questions.marks import Fault, Marks
from builder._questions.results import Result
from builder._questions.selection import selections
from builder._questions.view import Draft

_ASK = "Some lines are marked with a number. What is the fault?"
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

    rules = replace(
        marks.rules("diagnose"),
        candidates=lambda results: [e for e in marks.candidates(results) if known(marks.fault(e))],
        option=lambda results, own, each: f"{cause(each).sentence} {marks.lines(own, each, 0)}",
        agree=agree,
    )
    for results, chosen in selections(case, rules):
        options = {each: cause(each).sentence for each in chosen}
        yield partial(marks.twin_set, "diagnose", _ASK, results, options)


def _cause(fault: Fault) -> Cause | None:
    """Only one that is true of the very line that is marked."""
    cause = cause_of(fault.faulty, fault.fixed)
    return cause if (cause in _OF_OMISSIONS) == fault.is_omission else None
