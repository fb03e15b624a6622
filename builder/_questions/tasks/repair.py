"""`repair`: which patch of faulty code gives the result that is asked for."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from builder._mutants import Mutation, Turns, applied, transplants, turns_of, valid
from builder._questions.case import Case
from builder._questions.cues import is_matched
from builder._questions.distractors import can_stand_alone, distractors
from builder._questions.patches import (
    Wording,
    changed_lines,
    echoes_alone,
    is_short,
    patch_set,
    patch_text,
    stands_out,
)
from builder._questions.results import Result, Results, results_of
from builder._questions.selection import Rules, selections
from builder._questions.twin_set import Twin, TwinSet
from builder._questions.view import Draft, View
from builder._records import Version
from builder._syntax.canonical import behaviour
from builder._syntax.tree import Function, parse_function

_WORDING = Wording("repair", "has a bug. It is patched.", "patch", "Which patch gives that result?")
_LEAST_CREDIBILITY = 0.3
_MOST_PLACES = 6
_RIGHT = "Right: it is the real fix."
_MISPLACED = "Wrong: it is made in a place where it cannot mend the failing case."


def drafts(case: Case) -> Iterator[Draft]:
    rules = Rules(task="repair", candidates=_candidates, option=_option, flaws=_flaws)
    for results, chosen in selections(case, rules):
        yield partial(patch_set, _WORDING, results, results.bug, chosen)


def singles(case: Case) -> Iterator[Draft]:
    """None offers as wrong a patch that was seen to pass."""
    passed = [
        each.version
        for results in results_of(case)
        for each in results.crafted
        if each.told == results.fix.told
        and results.scenario.kind == "test"
        and not each.variant.is_elsewhere
    ]
    for options in unrun_options(case):
        real, *wrong = options
        is_sound = {*map(case.behaviour_of, wrong)}.isdisjoint(map(case.behaviour_of, passed))
        if is_sound and not echoes_alone(case.faulty, real, wrong):
            yield partial(_single, case, options)


def _candidates(results: Results) -> list[Result]:
    """The fix, edits of what it wrote, and other edits of the bug."""
    faulty = results.bug.version
    size = len(changed_lines(faulty, results.fix.version))
    patches = [
        each
        for each in (results.fix, *results.news)
        if not each.variant.is_elsewhere and is_short(faulty, each.version)
        if each.mutant.origin != "edited fix" or len(changed_lines(faulty, each.version)) <= size
    ]
    return patches if results.fix in patches and results.has_callees else []


def _option(results: Results, own: Result, each: Result) -> str:
    return patch_text(results.bug.version, each.version)


def _flaws(results: Results, chosen: Sequence[Result]) -> float | None:
    real, *others = (_option(results, each, each) for each in chosen)
    # Only with a test does the result say which twin is about the real fix.
    return None if results.scenario.kind == "test" and stands_out(real, others) else 0


def unrun_options(case: Case) -> Iterator[dict[Version, str]]:
    """Patched versions with their rationales: the fix, and others that surely fail the test."""
    if not can_stand_alone(case) or not is_short(case.faulty, case.fixed):
        return
    found = [turns_of(place.faulty, place.fixed) for place in case.places]
    turns = [each for each in found if each] if all(found) else []
    if turns and all(each.second for each in turns):
        ways = zip(*((t.first, t.second, t.first + t.second) for t in turns), strict=True)
        yield {case.fixed: _RIGHT} | {tuple(map(applied, way)): _why(way[0]) for way in ways}
    if len(case.places) == 1:
        for options in _in_other_places(case, turns):
            yield {(text,): rationale for text, rationale in options.items()}


def _why(edits: Sequence[Mutation]) -> str:
    how = ", and ".join(each.description for each in edits)
    return f"Wrong: it is the real fix, but {how}, so the failing case goes wrong."


def _in_other_places(case: Case, turns: Sequence[Turns]) -> Iterator[dict[str, str]]:
    place = case.main
    found = transplants(place.faulty, place.fixed)
    sure = [e for e in found[1:] if not e.is_subtle and e.credibility >= _LEAST_CREDIBILITY]
    if not sure or case.behaviour_of((found[0].result,)) != (behaviour(place.fixed),):
        return
    real = found[0]
    sure.sort(key=lambda each: abs(each.start - real.start))
    pool = list(valid(place.faulty, [real, *sure[:_MOST_PLACES]]))[1:]

    def text(patch: Mutation) -> str:
        return patch_text(case.faulty, (patch.result,))

    def misplaced(count: int) -> tuple[Mutation, ...]:
        return distractors(
            real,
            pool,
            count=count,
            symptom=case.symptom.quoted,
            text=lambda each: f"{text(each)} {_place_in(place.faulty, each)}",
            place=lambda each: each.start,
            source=case.random("repair"),
            is_fair=lambda patches: not is_matched(case.symptom.quoted, [*map(text, patches)]),
        )

    # Two edits in each of two places, so that the fix is not what the rest were made from.
    for other, turn in product(misplaced(1), turns):
        edited = parse_function(case.language, applied(turn.first))
        made = transplants(place.faulty, edited) if edited else []
        wanted = (each for each in made if each.start in (real.start, other.start))
        at = {each.start: each.result for each in valid(place.faulty, wanted)}
        if real.start in at and other.start in at:
            yield {
                real.result: _RIGHT,
                at[real.start]: _why(turn.first),
                other.result: _MISPLACED,
                at[other.start]: _MISPLACED,
            }
    # Three credible options are better than a fourth that nobody would write.
    for count in (3, 2):
        if others := misplaced(count):
            yield {real.result: _RIGHT} | {each.result: _MISPLACED for each in others}


def _place_in(function: Function, patch: Mutation) -> int:
    return function.text.count("\n", 0, patch.start)


def _single(case: Case, options: dict[Version, str], view: View) -> TwinSet:
    choices = tuple(view.patch(case.faulty, each) for each in options)
    twin = Twin(
        symptom=case.symptom.text,
        code=view.with_callees(case.faulty, choices),
        answer=0,
        rationales=tuple(options.values()),
        is_base=True,
    )
    return TwinSet(
        task="repair",
        introduction=f"The {case.language.settings.title} code below has a bug.",
        ask="Which patch fixes the bug?",
        choices=choices,
        twins=(twin,),
    )
