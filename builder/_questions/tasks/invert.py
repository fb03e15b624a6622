"""`invert`: which edit of correct code brings about a failure."""

from collections.abc import Iterator, Sequence
from functools import partial

from builder._questions.case import Case
from builder._questions.patches import is_short, patch_text
from builder._questions.results import Result, Results, selections, twins_of
from builder._questions.twin_set import TwinSet
from builder._questions.view import Draft, View


def drafts(case: Case) -> Iterator[Draft]:
    for results, chosen in selections(case, "invert", _candidates, _is_fair):
        yield partial(_twin_set, case, results, chosen)


def _candidates(results: Results) -> list[Result]:
    fixed = results.fix.version
    edits = [each for each in (results.bug, *results.faults) if is_short(fixed, each.version)]
    return edits if results.bug in edits else []


def _is_fair(results: Results, chosen: Sequence[Result]) -> bool:
    fixed = results.fix.version
    return not results.gives_away(chosen, [patch_text(fixed, each.version) for each in chosen])


def _twin_set(case: Case, results: Results, chosen: Sequence[Result], view: View) -> TwinSet:
    fixed = results.fix.version
    code = results.code(view, view.listing(fixed))
    before = f"This {results.noun} is run:\n\n{results.listing}\n\nAt first it {results.fix.told}"
    return TwinSet(
        task="invert",
        introduction=f"The {case.language.settings.title} code below works. One edit breaks it.",
        ask="Which edit was made?",
        choices=tuple(view.patch(fixed, each.version) for each in chosen),
        twins=twins_of(
            chosen, lambda own: f"{before}\n\nAfter the edit it {own.told}", lambda own: code
        ),
        rests_on_runs=True,
    )
