"""`invert`: which edit of correct code brings about a failure."""

from collections.abc import Iterator
from functools import partial

from builder._questions.case import Case
from builder._questions.patches import Wording, is_short, patch_set, patch_text
from builder._questions.results import Result, Results
from builder._questions.selection import NEARBY, Rules, selections
from builder._questions.view import Draft

_WORDING = Wording("invert", "works. One edit breaks it.", "edit", "Which edit was made?")


def drafts(case: Case) -> Iterator[Draft]:
    rules = Rules(
        task="invert",
        candidates=_candidates,
        option=lambda results, own, each: patch_text(results.fix.version, each.version),
        surroundings=[lambda results, _, e: patch_text(results.fix.version, e.version, NEARBY)],
    )
    for results, chosen in selections(case, rules):
        yield partial(patch_set, _WORDING, results, results.fix, chosen)


def _candidates(results: Results) -> list[Result]:
    edits = [each for each in results.breakages if is_short(results.fix.version, each.version)]
    return edits if results.has_callees else []
