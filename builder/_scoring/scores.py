"""Everything that is reported about one model, and about two side by side."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

from builder._records import LETTERS, Item, Record
from builder._replies.picks import ABSTAINED, OUT_OF_TOKENS, PROMPT_CUT, UNPARSED
from builder._scoring import measures
from builder._scoring.horizon import Horizon, horizon
from builder._scoring.measures import Accuracy, Gap, NoneOfThese, Period, PositionBias
from builder._scoring.replies import Tokens
from builder._scoring.sheets import ABLATIONS, Sheet

_FACETS: dict[str, Callable[[Item], Iterable[str]]] = {
    "task": lambda item: [item.task],
    "language": lambda item: [item.language],
    "kind": lambda item: [item.kind],
    "tier": lambda item: [item.tier],
    "evidence": lambda item: item.evidence or ["none"],
    "month": lambda item: [item.fixed_at[:7]],
}


class Counts(Record, frozen=True, kw_only=True):
    """Each item is counted once."""

    right: int
    wrong: int
    abstained: int
    unparsed: int
    out_of_tokens: int
    prompt_cut: int
    missing: int


class Score(Record, frozen=True, kw_only=True):
    """docs/scoring.md describes each field. A figure with nothing to rest on is None."""

    model: str
    cutoff: str
    budget: str
    tokens: Tokens
    sets_right: float | None
    accuracy: float
    counts: Counts
    replied: Accuracy
    by: dict[str, dict[str, Accuracy]]
    consistency: Accuracy | None
    consistency_by_task: dict[str, Accuracy]
    hard_groups: Accuracy | None
    horizon: Horizon | None
    position: PositionBias | None
    none_of_these: NoneOfThese
    ablations: dict[str, Gap]
    disguise: Gap | None
    before_and_after: Gap | None
    periods: tuple[Period, ...]


class Comparison(Record, frozen=True):
    """Two models, on the items that both replied to."""

    first: str
    second: str
    paired: Gap


def score_sheet(items: Sequence[Item], sheet: Sheet) -> Score:
    """The sheet must hold a reply to at least one of the items."""
    picks = sheet.heard
    replied = [item for item in items if item.id in picks]
    right = sum(measures.is_right(item, picks) for item in replied)
    kinds = Counter(sheet.picks.get(item.id, "missing") for item in items)
    sets = measures.twin_sets(items)
    sets_right = sum(all(measures.is_right(item, picks) for item in twins) for twins in sets)
    begun = [twins for twins in sets if any(i.id in picks for i in twins)]
    whole = [twins for twins in begun if all(i.id in picks for i in twins)]
    hard = [twins for twins in begun if twins[0].tier == "hard"]
    gaps = {kind: measures.ablation_gap(replied, picks, kind) for kind in ABLATIONS}
    return Score(
        model=sheet.model,
        cutoff=sheet.cutoff,
        budget=sheet.budget,
        tokens=sheet.tokens,
        sets_right=sets_right / len(sets) if sets else None,
        accuracy=right / len(items),
        counts=Counts(
            right=right,
            wrong=sum(kinds[letter] for letter in LETTERS) - right,
            abstained=kinds[ABSTAINED],
            unparsed=kinds[UNPARSED],
            out_of_tokens=kinds[OUT_OF_TOKENS],
            prompt_cut=kinds[PROMPT_CUT],
            missing=kinds["missing"],
        ),
        replied=measures.accuracy(replied, picks),
        by={
            facet: {
                name: measures.accuracy(part, picks)
                for name, part in sorted(measures.grouped(replied, keys).items())
            }
            for facet, keys in _FACETS.items()
        },
        consistency=measures.wholly_right(whole, picks) if whole else None,
        consistency_by_task={
            task: measures.wholly_right([twins for twins in whole if twins[0].task == task], picks)
            for task in sorted({twins[0].task for twins in whole})
        },
        hard_groups=measures.wholly_right(hard, picks) if hard else None,
        horizon=horizon(replied, picks),
        position=measures.position_bias(replied, picks),
        none_of_these=measures.none_of_these(replied, picks),
        ablations={kind: gap for kind, gap in gaps.items() if gap},
        disguise=measures.disguise_gap(replied, picks),
        before_and_after=measures.cutoff_gap(replied, picks, sheet.cutoff),
        periods=tuple(measures.periods(replied, picks, sheet.cutoff)),
    )


def compare(items: Sequence[Item], sheets: Sequence[Sheet]) -> tuple[Comparison, ...]:
    """Every two sheets that have replies in common."""
    comparisons = []
    for (one, first), (other, second) in combinations(
        [(sheet.model, sheet.heard) for sheet in sheets], 2
    ):
        both = [(item, item) for item in items if item.id in first and item.id in second]
        if gap := measures.paired_gap(both, first, second):
            comparisons.append(Comparison(one, other, gap))
    return tuple(comparisons)
