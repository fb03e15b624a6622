"""`invert`: which edit to the fixed code brings the bug back."""

from dataclasses import replace

from builder._mutants.elsewhere import Rival, edits_elsewhere
from builder._questions.case import Case
from builder._questions.drafts import Draft, Option, sampled_designs
from builder._records import Trial


def draft(case: Case) -> Draft | None:
    if len(case.places) > 1:
        return None
    backwards = replace(case.main, faulty=case.main.fixed, fixed=case.main.faulty)
    rivals = edits_elsewhere(case, backwards)
    if not rivals or case.behaviour_of((rivals[0].text,)) != case.behaviour_of(case.faulty):
        return None

    def option(rival: Rival, rationale: str) -> Option:
        version = (rival.text,)
        return Option(
            lambda view: view.patch(case.fixed, version),
            rationale,
            rival.line,
            rival.credibility,
            version,
        )

    pool = [
        option(rival, f"Wrong: it leaves the fix in place, whatever else it breaks. {rival.origin}")
        for rival in rivals[1:]
        if not rival.is_near_miss
    ]
    right = option(rivals[0], "Right: it undoes the real fix.")
    return Draft(
        task="invert",
        introduction=f"The {case.language.settings.title} code below had a bug, now fixed.",
        ask="Which edit brings back that very bug? The others do different harm, or none.",
        code=lambda view, chosen: view.with_callees(case.fixed),
        shown=case.fixed,
        designs=sampled_designs(right, pool, case.random("invert")),
        refutes=lambda trial: _differs_from_the_bug(case, trial),
    )


def _differs_from_the_bug(case: Case, trial: Trial) -> bool:
    """An edit that makes a test fail just as the bug did is as right as the real one."""
    failures = (
        {(each.test, each.failure) for each in case.proof.fail_to_pass} if case.proof else set()
    )
    repeats = any(
        (each.test, each.failure) in failures for each in trial.results if not each.passed
    )
    return trial.status in ("passes", "fails") and not repeats
