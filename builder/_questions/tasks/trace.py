"""`trace`: which of the functions that a scenario runs through is at fault."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations

from builder._questions.case import Case
from builder._questions.printing import title
from builder._questions.results import Result, Results
from builder._questions.selection import Rules, body, selections, twin_set
from builder._questions.twin_set import TwinSet
from builder._questions.view import Draft, View
from builder._syntax.lines import has_word

_FOR_A_MOVABLE_FAULT = 2


def drafts(case: Case) -> Iterator[Draft]:
    rules = Rules(
        task="trace",
        candidates=lambda results: results.faults,
        option=lambda results, own, each: each.function.symbol,
        surroundings=[body],
        agree=_agree,
        flaws=_flaws,
    )
    return (partial(_twin_set, *each) for each in selections(case, rules))


def _title(result: Result) -> str:
    return title(result.function.symbol, result.function.path)


def _agree(one: Result, other: Result) -> bool:
    are_nested = one.function.overlaps(other.function.path, other.function.lines)
    return not are_nested and _title(one) != _title(other)


def _flaws(results: Results, chosen: Sequence[Result]) -> float:
    return _FOR_A_MOVABLE_FAULT * sum(_could_move(*pair) for pair in permutations(chosen, 2))


def _could_move(one: Result, other: Result) -> bool:
    """Code that a function lacks could often stand in its caller or its callee as well."""
    first, second = one.function, other.function
    is_omission = len(one.shown(first).lines) < len(first.lines)
    return is_omission and (has_word(first.name, second.text) or has_word(second.name, first.text))


def _twin_set(results: Results, chosen: Sequence[Result], view: View) -> TwinSet:
    order = sorted(chosen, key=lambda each: (each.function.path, each.function.start_line))
    reference = results.reference(view, chosen, [each.function for each in order])

    def code(own: Result) -> str:
        listings = [view.definition(own.shown(each.function)) for each in order]
        return "\n\n".join(filter(None, [*listings, reference(own)]))

    language = results.case.language.settings.title
    return twin_set(
        "trace",
        f"One function of the {language} code below has a fault.",
        "Which function is at fault?",
        {each: _title(each) for each in chosen},
        symptom=results.symptom,
        code=code,
    )
