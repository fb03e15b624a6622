"""`trace`: which of the functions that a scenario runs through is at fault."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations

from msgspec.structs import replace

from builder._questions import cues, excerpts
from builder._questions.case import Case
from builder._questions.distractors import can_stand_alone, distractors
from builder._questions.printing import title
from builder._questions.results import Result, Results, sites_of
from builder._questions.selection import Rules, body, selections, twin_set
from builder._questions.suspects import bystanders
from builder._questions.twin_set import Twin, TwinSet
from builder._questions.view import Draft, View
from builder._records import Definition
from builder._syntax.lines import has_word

_FOR_A_MOVABLE_FAULT = 2
_FEWEST_SHARED_TERMS = 2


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


def singles(case: Case) -> Iterator[Draft]:
    """Without runs, the other functions offered are ones in which the bug could not be mended."""
    if len(case.places) > 1 or not can_stand_alone(case):
        return
    [site], said = case.defect.sites, case.symptom.quoted
    faulty = replace(
        sites_of(case)[0], path=site.path, start_line=site.start_line, text=site.before
    )
    # Where the test's way to it is unknown, they must at least speak of the same things.
    shared = cues.terms(case.code_of(faulty)) & cues.terms(said)
    if case.symptom.route is None and len(shared) < _FEWEST_SHARED_TERMS:
        return
    pool = bystanders(case)

    def is_fair(functions: Sequence[Definition]) -> bool:
        titles = {title(each.symbol, each.path) for each in functions}
        named = [has_word(each.name, said) for each in functions]
        return (
            len(titles) == len(functions)
            and (sum(named) > 1 or not named[0])
            and not cues.is_matched(said, [each.symbol for each in functions])
            and not cues.is_quoted(said, [*map(case.code_of, functions)])
        )

    for count in (3, 2):
        others = distractors(
            faulty,
            pool,
            count=count,
            symptom=said,
            text=case.code_of,
            place=lambda each: each.start_line,
            source=case.random("trace"),
            is_fair=is_fair,
        )
        if others:
            yield partial(_single, case, (faulty, *others))


def _single(case: Case, functions: Sequence[Definition], view: View) -> TwinSet:
    order = sorted(functions, key=lambda each: (each.path, each.start_line))
    route = (each for each in case.symptom.route or () if each not in functions)
    constants = excerpts.constants(case, map(case.code_of, functions))
    code = [*map(view.definition, order), view.references([*route, *constants])]
    wrong = "Wrong: the fix left it alone, and what the fix changed does not rest on it."
    twin = Twin(
        symptom=case.symptom.text,
        code="\n\n".join(filter(None, code)),
        answer=0,
        rationales=("Right: the fix was made here.", *[wrong] * (len(functions) - 1)),
        is_base=True,
    )
    return TwinSet(
        task="trace",
        introduction=f"One function of the {case.language.settings.title} code below has a bug.",
        ask="Which function is at fault?",
        choices=tuple(title(each.symbol, each.path) for each in functions),
        twins=(twin,),
    )
