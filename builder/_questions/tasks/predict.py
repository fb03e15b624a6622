"""`predict`: what happens when a scenario runs against one version of the code."""

from collections.abc import Iterator, Sequence
from functools import partial

from builder._questions.case import Case
from builder._questions.results import Result, Results, selections, twins_of
from builder._questions.symptoms import singled_out
from builder._questions.twin_set import TwinSet
from builder._questions.view import Draft, View


def drafts(case: Case) -> Iterator[Draft]:
    # Some code is too small to end in more than two ways.
    for results, chosen in selections(case, "predict", _candidates, _is_fair, sizes=(4, 3, 2)):
        yield partial(_twin_set, case, results, chosen)


def _candidates(results: Results) -> list[Result]:
    edits = (each for each in results.crafted if not each.elsewhere)
    return [results.bug, results.fix, *edits] if results.has_callees else []


def _is_fair(results: Results, chosen: Sequence[Result]) -> bool:
    """An outcome that quotes a word of its own version alone can be matched without thought."""
    versions = ["\n".join(each.version) for each in chosen]
    return not any(n in singled_out(each.outcome.text, versions) for n, each in enumerate(chosen))


def _twin_set(case: Case, results: Results, chosen: Sequence[Result], view: View) -> TwinSet:
    return TwinSet(
        task="predict",
        introduction=f"The {case.language.settings.title} code below may have a bug.",
        ask=f"What happens when the {results.noun} runs?",
        choices=tuple(f"It {each.told}" for each in chosen),
        twins=twins_of(
            chosen,
            lambda own: f"This {results.noun} is run against it:\n\n{results.listing}",
            lambda own: results.code(view, view.listing(own.version)),
        ),
        rests_on_runs=True,
    )
