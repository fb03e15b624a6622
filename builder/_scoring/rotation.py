"""Whether a release still measures anything. docs/scoring.md states these rules."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from builder._records import Item, Record
from builder._scoring.diagnosis import SKILL, unearned_credit
from builder._scoring.measures import Gap
from builder._scoring.scores import Score
from builder._scoring.sheets import Sheet

# A shorter sheet is a trial of the plumbing, and must not retire a release.
FEWEST_DEFECTS = 30
FEWEST_TO_TEST = 10
CEILING = 0.90
# The corrected accuracy past which a rung lies under a model's horizon.
BEATEN = 0.50
STRONG = 0.50
FEWEST_TO_PASS = 3
FEWEST_TO_DISPUTE = 2
_TESTS_PER_MODEL = 3
_TESTED = {
    "memory": "No model that was tested for memory shows any.",
    "shortcuts": "The options alone give no sign of a shortcut.",
}
_UNTESTED = {
    "memory": "No model has been tested for memory: score the disguised items too, or give a"
    " --cutoff with fixes on both sides of it.",
    "shortcuts": "No model has been tested for shortcuts: `builder eval` and `builder batch` also"
    " ask with the options alone.",
}


class Dispute(Record, frozen=True):
    """An item on which strong models agree with each other, and not with the key."""

    id: str
    target: str
    picked: str
    models: tuple[str, ...]


class Rotation(Record, frozen=True):
    """The verdict on a release, and the items that deserve a second look."""

    verdict: Literal["healthy", "untested", "saturated", "contaminated", "unscored"]
    reasons: tuple[str, ...]
    passed_by_all: tuple[str, ...] = ()
    disputed: tuple[Dispute, ...] = ()
    # What no model has been tested for: "memory", "shortcuts", both or neither.
    untested: tuple[str, ...] = ()


def judge(items: Sequence[Item], sheets: Sequence[Sheet], scores: Sequence[Score]) -> Rotation:
    """`scores` are those of `sheets`, in the same order."""
    strong = [
        sheet
        for sheet, score in zip(sheets, scores, strict=True)
        if score.replied.corrected.low > STRONG
    ]
    scores = [score for score in scores if score.replied.raw.defects >= FEWEST_DEFECTS]
    untested = _untested(items, scores)
    look = _passed_by_all(items, sheets), _disputed(items, strong), untested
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
    if beaten := _saturation(items, scores, best):
        return Rotation("saturated", (beaten,), *look)
    reasons = [f"{best.model} leads with {best.replied.raw.value:.0%} accuracy."]
    reasons += [_UNTESTED[test] if test in untested else _TESTED[test] for test in _TESTED]
    if all(score.replied.corrected.low <= SKILL for score in scores):
        reasons.append("No model has beaten chance yet, so this says little.")
    newest = max(item.fixed_at for item in items)
    reasons += [
        f"Every fix predates the cut-off of {score.model}, which may have seen them all."
        for score in scores
        if score.cutoff and newest[: len(score.cutoff)] <= score.cutoff
    ]
    return Rotation("untested" if untested else "healthy", tuple(reasons), *look)


def _untested(items: Sequence[Item], scores: Sequence[Score]) -> tuple[str, ...]:
    """The options of a twin set cannot be a shortcut, so a release of sets needs no such test."""
    memory = [gap for score in scores for gap in (score.disguise, score.before_and_after)]
    shortcuts = [score.ablations.get("options_only") for score in scores]
    is_tested = {
        "memory": any(map(_is_telling, memory)),
        "shortcuts": all(item.twin_set for item in items) or any(map(_is_telling, shortcuts)),
    }
    return tuple(test for test, was in is_tested.items() if not was)


def _is_telling(gap: Gap | None) -> bool:
    return gap is not None and min(gap.first.raw.defects, gap.second.raw.defects) >= FEWEST_TO_TEST


def _saturation(items: Sequence[Item], scores: Sequence[Score], best: Score) -> str:
    """Why the release cannot rank strong models any more, or ""."""
    if top := max(item.rung for item in items):
        for score in scores:
            figure = score.horizon.rungs.get(top) if score.horizon else None
            if figure and figure.corrected.lowest(len(scores)) > BEATEN:
                return f"{score.model} beats the top rung, {top}, with {figure.raw.value:.0%}."
    elif best.replied.raw.lowest(len(scores)) > CEILING:
        return f"{best.model} leads with {best.replied.raw.value:.0%}, clearly over {CEILING:.0%}."
    return ""


def _passed_by_all(items: Sequence[Item], sheets: Sequence[Sheet]) -> tuple[str, ...]:
    passed = []
    for item in items:
        picks = [sheet.picks[item.id] for sheet in sheets if item.id in sheet.picks]
        if len(picks) >= FEWEST_TO_PASS and set(picks) == {item.target}:
            passed.append(item.id)
    return tuple(passed)


def _disputed(items: Sequence[Item], strong: Sequence[Sheet]) -> tuple[Dispute, ...]:
    disputes = []
    for item in items:
        picks = {sheet.model: sheet.picks[item.id] for sheet in strong if item.id in sheet.picks}
        for letter, votes in Counter(picks.values()).most_common(1):
            agreed = votes >= FEWEST_TO_DISPUTE and 3 * votes >= 2 * len(picks)
            if agreed and len(letter) == 1 and letter != item.target:
                models = tuple(model for model, pick in picks.items() if pick == letter)
                disputes.append(Dispute(item.id, item.target, letter, models))
    return tuple(sorted(disputes, key=lambda dispute: -len(dispute.models)))
