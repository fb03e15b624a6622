"""`predict`: what happens when a scenario runs against one version of the code."""

from collections.abc import Iterator, Sequence
from functools import partial

from builder._questions.case import Case
from builder._questions.results import Result, Results
from builder._questions.selection import Rules, selections, twin_set
from builder._questions.symptoms import outcome_text
from builder._questions.twin_set import TwinSet
from builder._questions.view import Draft, View

_FOR_NO_FIX = 2


def drafts(case: Case) -> Iterator[Draft]:
    rules = Rules(
        task="predict",
        candidates=_candidates,
        option=lambda results, own, each: outcome_text(each.outcome.text),
        clue=lambda results, own: "\n".join(own.version),
        flaws=lambda results, chosen: _FOR_NO_FIX * (results.fix not in chosen),
        # Some code is too small to end in more than two ways.
        sizes=(4, 3, 2),
    )
    return (partial(_twin_set, *each) for each in selections(case, rules))


def _candidates(results: Results) -> list[Result]:
    edits = (each for each in results.news if not each.variant.is_elsewhere)
    return [results.bug, results.fix, *edits] if results.has_callees else []


def _twin_set(results: Results, chosen: Sequence[Result], view: View) -> TwinSet:
    reference = results.reference(view, chosen)
    return twin_set(
        "predict",
        f"The {results.case.language.settings.title} code below may have a bug.",
        f"What happens when the {results.noun} runs?",
        {each: f"It {each.told}" for each in chosen},
        symptom=lambda own: f"This {results.noun} is run against it:\n\n{results.listing}",
        code=lambda own: "\n\n".join(filter(None, [view.listing(own.version), reference(own)])),
    )
