"""What a score says about how the model came by it. docs/scoring.md states these rules."""

from collections.abc import Iterator

from builder._records import Record
from builder._scoring.scores import Score

# What a figure's lower bound must exceed.
MEMORY_GAP = 0.05
SHORTCUT_LEAD = 0.15
POSITION_EXCESS = 0.10
SKILL = 0.05
# A memory gap this wide, though its interval proves nothing, is too wide to vouch for a model.
SUSPECT_GAP = 0.25
# Corrected accuracy must be known to lie under this, for a model to be called a guesser.
GUESSING = 0.25
# The share of replies that may pick nothing before the score says more about format than skill.
UNREAD = 0.20
UNFINISHED = 0.05


class Finding(Record, frozen=True):
    """A label, and the evidence for it as a sentence."""

    label: str
    reason: str


def diagnose(score: Score) -> tuple[Finding, ...]:
    """At least one finding, the most telling first."""
    unearned = tuple(unearned_credit(score))
    habits = tuple(_habits(score))
    if unearned:
        return (*unearned, *habits)
    skill = _skill(score)
    return (skill, *habits) if skill.label == "competent" else (*habits, skill)


def unearned_credit(score: Score, tries: int = 1) -> Iterator[Finding]:
    """Signs of right answers that owe nothing to understanding, as one of `tries` tests."""
    if (time := score.before_and_after) and time.gap.lowest(tries) > MEMORY_GAP:
        yield Finding(
            "memoriser",
            f"It scores {time.first.raw.value:.0%} on fixes up to its cut-off"
            f" and {time.second.raw.value:.0%} on later ones.",
        )
    if (disguise := score.disguise) and disguise.gap.lowest(tries) > MEMORY_GAP:
        yield Finding(
            "memoriser",
            f"It scores {disguise.first.raw.value:.0%} on code as it was published"
            f" and {disguise.second.raw.value:.0%} on the same code disguised.",
        )
    if shortcut := score.ablations.get("options_only"):
        whole, blind = shortcut.first, shortcut.second
        leads = blind.raw.lowest(tries) - blind.chance > SHORTCUT_LEAD
        if leads and blind.corrected.value > whole.corrected.value / 2:
            yield Finding(
                "shortcut-taker",
                f"It scores {blind.raw.value:.0%} from the options alone (chance is"
                f" {blind.chance:.0%}) and {whole.raw.value:.0%} from the whole prompt.",
            )


def _habits(score: Score) -> Iterator[Finding]:
    unread = (score.counts.unparsed + score.counts.abstained) / score.replied.raw.count
    if unread > UNREAD:
        yield Finding("often picks nothing", f"{unread:.0%} of its replies name no option.")
    if cut := score.counts.prompt_cut:
        yield Finding("prompts cut", f"{cut:,} prompts did not fit, and earn nothing.")
    if (spent := score.counts.out_of_tokens / score.replied.raw.count) > UNFINISHED:
        yield Finding("often runs out of tokens", f"{spent:.0%} of its replies were cut off.")
    if (bias := score.position) and bias.excess.low > POSITION_EXCESS:
        letter = bias.letters[bias.favourite]
        yield Finding(
            "position-biased",
            f"{letter.picked:.0%} of its picks are {bias.favourite},"
            f" which is the answer to {letter.answer:.0%}.",
        )


def _skill(score: Score) -> Finding:
    raw, corrected = score.replied.raw, score.replied.corrected
    against = f"It scores {raw.value:.0%} where chance is {score.replied.chance:.0%}"
    memory = max((g.gap.value for g in (score.before_and_after, score.disguise) if g), default=0)
    if corrected.low > SKILL and memory > SUSPECT_GAP:
        doubt = f"but drops {100 * memory:.0f} points where memory cannot help, which may be luck"
        return Finding("inconclusive", f"{against}, {doubt}.")
    if corrected.low > SKILL:
        tests = {
            "a cut-off": score.before_and_after,
            "disguise": score.disguise,
            "the options alone": score.ablations.get("options_only"),
        }
        passed = " and ".join(name for name, gap in tests.items() if gap)
        untested = " or ".join(name for name, gap in tests.items() if not gap)
        held = f" Tests against {passed} show no unearned credit." if passed else ""
        caveat = f" Not tested against {untested}." if untested else ""
        return Finding("competent", f"{against}.{held}{caveat}")
    if corrected.high < GUESSING:
        return Finding("guesser", f"{against}.")
    return Finding("inconclusive", f"{against}, on too few defects ({raw.defects:,}) to tell.")
