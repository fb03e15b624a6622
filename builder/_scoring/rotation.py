"""Whether a release still measures anything. docs/scoring.md states these rules."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from builder._records import Item, Record
from builder._scoring.diagnosis import SKILL, unearned_credit
from builder._scoring.runs import Run
from builder._scoring.scores import Score

# A shorter run is a trial of the plumbing, and must not retire a release.
FEWEST_DEFECTS = 30
CEILING = 0.90
STRONG = 0.50
FEWEST_TO_PASS = 3
FEWEST_TO_DISPUTE = 2
_TESTS_PER_MODEL = 3


class Dispute(Record, frozen=True):
    """An item on which strong models agree with each other, and not with the key."""

    id: str
    target: str
    picked: str
    models: tuple[str, ...]


class Rotation(Record, frozen=True):
    """The verdict on a release, and the items that deserve a second look."""

    verdict: Literal["healthy", "saturated", "contaminated", "unscored"]
    reasons: tuple[str, ...]
    passed_by_all: tuple[str, ...] = ()
    disputed: tuple[Dispute, ...] = ()


def judge(items: Sequence[Item], runs: Sequence[Run], scores: Sequence[Score]) -> Rotation:
    """`scores` are those of `runs`, in the same order."""
    strong = [
        run for run, score in zip(runs, scores, strict=True) if score.replied.corrected.low > STRONG
    ]
    look = _passed_by_all(items, runs), _disputed(items, strong)
    scores = [score for score in scores if score.replied.raw.defects >= FEWEST_DEFECTS]
    if not scores:
        reason = f"No model has been scored on {FEWEST_DEFECTS} or more of its defects."
        return Rotation("unscored", (reason,), *look)
    leaks = tuple(
        f"{score.model} is a {finding.label}. {finding.reason}"
        for score in scores
        for finding in unearned_credit(score, _TESTS_PER_MODEL * len(scores))
    )
    if leaks:
        return Rotation("contaminated", leaks, *look)
    best = max(scores, key=lambda score: score.replied.raw.lowest(len(scores)))
    lead = f"{best.model} leads with {best.replied.raw.value:.0%}"
    if best.replied.raw.lowest(len(scores)) > CEILING:
        return Rotation("saturated", (f"{lead}, clearly over {CEILING:.0%}.",), *look)
    reasons = [f"{lead}, and no model shows memory or shortcuts."]
    if all(score.replied.corrected.low <= SKILL for score in scores):
        reasons.append("No model has beaten chance yet, so this says little.")
    newest = max(item.fixed_at for item in items)
    reasons += [
        f"Every fix predates the cut-off of {score.model}, which may have seen them all."
        for score in scores
        if score.cutoff and newest[: len(score.cutoff)] <= score.cutoff
    ]
    return Rotation("healthy", tuple(reasons), *look)


def _passed_by_all(items: Sequence[Item], runs: Sequence[Run]) -> tuple[str, ...]:
    passed = []
    for item in items:
        picks = [run.picks[item.id] for run in runs if item.id in run.picks]
        if len(picks) >= FEWEST_TO_PASS and set(picks) == {item.target}:
            passed.append(item.id)
    return tuple(passed)


def _disputed(items: Sequence[Item], strong: Sequence[Run]) -> tuple[Dispute, ...]:
    disputes = []
    for item in items:
        picks = {run.model: run.picks[item.id] for run in strong if item.id in run.picks}
        for letter, votes in Counter(picks.values()).most_common(1):
            agreed = votes >= FEWEST_TO_DISPUTE and 3 * votes >= 2 * len(picks)
            if agreed and len(letter) == 1 and letter != item.target:
                models = tuple(model for model, pick in picks.items() if pick == letter)
                disputes.append(Dispute(item.id, item.target, letter, models))
    return tuple(sorted(disputes, key=lambda dispute: -len(dispute.models)))
