"""`repair`: which patch fixes the bug."""

from functools import lru_cache

from builder._mutants.elsewhere import Rival, edits_elsewhere
from builder._mutants.grid import Grid
from builder._questions.case import Case
from builder._questions.drafts import Design, Draft, Option, sampled_designs
from builder._records import Version
from builder._syntax.lines import line_hunks

ASK = "Which patch fixes the bug?"
_MOST_PATCH_LINES = 16
_NEAR_MISSES = 14


@lru_cache(maxsize=1)
def _grid_of(case: Case) -> Grid:
    return Grid(case)


def draft(case: Case) -> Draft | None:
    return _draft(case, with_near_misses=case.proof is not None)


def unrun_draft(case: Case) -> Draft | None:
    """For options that will not be run, whether or not the defect is proved."""
    return _draft(case, with_near_misses=False)


def _draft(case: Case, *, with_near_misses: bool) -> Draft | None:
    if not _is_short(case) or not case.symptom.is_specific:
        return None
    source = case.random("repair")
    designs = (
        _grid_of(case).designs([(2, 2), (2, 2), (4,)], source, near_misses=with_near_misses)
        or _by_other_edits(case, with_near_misses)
        # Three credible options are better than a fourth that nobody would write.
        or _grid_of(case).designs([(3,)], source, near_misses=with_near_misses)
    )
    return Draft(
        task="repair",
        introduction=f"The {case.language.settings.title} code below has a bug.",
        ask=ASK,
        code=lambda view, chosen: view.with_callees(
            case.faulty, [each.show(view) for each in chosen]
        ),
        shown=case.faulty,
        designs=designs,
        refutes=lambda trial: trial.status == "fails",
    )


def _is_short(case: Case) -> bool:
    hunks = [hunk for p in case.places for hunk in line_hunks(p.faulty.lines, p.fixed.lines)]
    return sum(hunk.end - hunk.start + len(hunk.added) for hunk in hunks) <= _MOST_PATCH_LINES


def _by_other_edits(case: Case, with_near_misses: bool) -> list[Design]:
    """A fix that only takes code out has no tokens to vary."""

    def option(rival: Rival, rationale: str) -> Option:
        version = (rival.text,)
        return Option(
            lambda view: view.patch(case.faulty, version),
            rationale,
            rival.line,
            rival.credibility,
            version,
        )

    rivals = edits_elsewhere(case, case.main) if len(case.places) == 1 else []
    if not rivals or case.behaviour_of((rivals[0].text,)) != case.behaviour_of(case.fixed):
        return []
    pool = [
        option(rival, f"Wrong: it leaves the faulty code as it is. {rival.origin}")
        for rival in rivals[1:]
        if with_near_misses or not rival.is_near_miss
    ]
    return sampled_designs(
        option(rivals[0], "Right: it is the real fix."), pool, case.random("other edits")
    )


def near_misses(case: Case) -> list[Version]:
    """Versions that get one decision of the fix wrong, the most credible first."""
    grid, source = _grid_of(case), case.random("near misses")
    deviations = [each for axis in grid.axes for each in axis]
    deviations.sort(key=lambda each: source.expovariate(each.credibility * (1 + each.is_near_miss)))
    versions = [grid.option(frozenset({each})).version for each in deviations[:_NEAR_MISSES]]
    return [version for version in versions if version and case.behaviour_of(version)]
