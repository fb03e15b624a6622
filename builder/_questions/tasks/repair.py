"""`repair`: which patch of faulty code gives the result that is asked for."""

from collections.abc import Iterator, Sequence
from functools import partial

from builder._mutants import Mutation, mutations, surely_fails, transplants, valid, written_nodes
from builder._questions.case import Case
from builder._questions.distractors import distractors
from builder._questions.patches import (
    Wording,
    changed_lines,
    is_short,
    patch_set,
    patch_text,
    stands_out,
)
from builder._questions.results import Result, Results, results_of
from builder._questions.selection import Rules, selections
from builder._questions.twin_set import Twin, TwinSet
from builder._questions.view import Draft, View
from builder._syntax.tree import parse_function

_WORDING = Wording("repair", "has a bug. It is patched.", "patch", "Which patch gives that result?")
_LEAST_CREDIBILITY = 0.3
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
        behaviours = {case.behaviour_of((text,)) for text in [*options][1:]}
        if behaviours.isdisjoint(map(case.behaviour_of, passed)):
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


def unrun_options(case: Case) -> Iterator[dict[str, str]]:
    """Patched functions with their rationales: the fix, and others that surely fail the test."""
    place = case.main
    if (
        len(case.places) > 1
        or not case.symptom.is_complete
        or not is_short(case.faulty, case.fixed)
    ):
        return
    found = transplants(place.faulty, place.fixed)
    if not found or case.behaviour_of((found[0].result,)) != case.behaviour_of(case.fixed):
        return
    real, *moved = found
    sure = [e for e in moved if not e.is_subtle and e.credibility >= _LEAST_CREDIBILITY]
    pool = list(valid(place.faulty, [real, *sure]))[1:]
    right = {real.result: "Right: it is the real fix."}

    def misplaced(count: int) -> tuple[Mutation, ...]:
        return distractors(
            real,
            pool,
            count=count,
            symptom=case.symptom.quoted,
            text=lambda each: patch_text(case.faulty, (each.result,)),
            line=lambda each: each.start,
            source=case.random("repair"),
        )

    for other in misplaced(1):
        yield from (right | rest for rest in _grids(case, real, other))
    # Three credible options are better than a fourth that nobody would write.
    for count in (3, 2):
        if others := misplaced(count):
            yield right | {each.result: _MISPLACED for each in others}


def _grids(case: Case, real: Mutation, other: Mutation) -> Iterator[dict[str, str]]:
    """Two edits in each of two places, so that the fix is not what the rest were made from."""
    place = case.main
    made = mutations(place.fixed, nodes=written_nodes(place.fixed, place.changes))
    for edit in valid(place.fixed, (e for e in made if surely_fails(place.changes[0], e))):
        edited = parse_function(case.language, edit.result)
        at = {each.start: each for each in transplants(place.faulty, edited)} if edited else {}
        if real.start in at and other.start in at:
            yield {
                at[real.start].result: f"Wrong: it is the real fix, but {edit.description}.",
                other.result: _MISPLACED,
                at[other.start].result: _MISPLACED,
            }


def _single(case: Case, options: dict[str, str], view: View) -> TwinSet:
    choices = tuple(view.patch(case.faulty, (text,)) for text in options)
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
