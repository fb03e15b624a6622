"""All that the sheets on one release add up to."""

from collections.abc import Sequence

from builder._records import Item, Record
from builder._scoring.anchors import Link
from builder._scoring.diagnosis import Finding, diagnose
from builder._scoring.rotation import FEWEST_DEFECTS, Rotation, judge
from builder._scoring.scores import Comparison, Score, compare, score_sheet
from builder._scoring.sheets import Sheet


class Results(Record, frozen=True, kw_only=True):
    """What `builder score --json` prints. `sets_right` and `accuracy` are the first model's."""

    schema_version: int = 2
    sets_right: float | None
    accuracy: float | None
    release: str
    items: int
    models: tuple[Score, ...]
    # The names of the models with enough replies to be ranked, best first.
    ranking: tuple[str, ...]
    diagnoses: dict[str, tuple[Finding, ...]]
    comparisons: tuple[Comparison, ...]
    rotation: Rotation
    link: Link | None = None


def sum_up(release: str, items: Sequence[Item], sheets: Sequence[Sheet]) -> Results:
    """Sheets whose items have all been withdrawn or rebuilt are left out."""
    sheets = [sheet for sheet in sheets if not sheet.heard.keys().isdisjoint(i.id for i in items)]
    scores = tuple(score_sheet(items, sheet) for sheet in sheets)
    return Results(
        sets_right=scores[0].sets_right if scores else None,
        accuracy=scores[0].accuracy if scores else None,
        release=release,
        items=len(items),
        models=scores,
        ranking=_ranking(items, scores),
        diagnoses={score.model: diagnose(score) for score in scores},
        comparisons=compare(items, sheets),
        rotation=judge(items, sheets, scores),
    )


def _ranking(items: Sequence[Item], scores: Sequence[Score]) -> tuple[str, ...]:
    """By sets wholly right, then accuracy. A short sheet, which luck can lift, is left out."""
    defects = len({item.group for item in items})

    def is_ranked(score: Score) -> bool:
        replied = score.replied.raw
        return replied.defects >= min(FEWEST_DEFECTS, defects) and (
            replied.count >= min(2 * FEWEST_DEFECTS, len(items) / 2)
        )

    def merit(score: Score) -> tuple[float, float]:
        return score.consistency.raw.value if score.consistency else 0, score.replied.raw.value

    ranked = sorted(filter(is_ranked, scores), key=merit, reverse=True)
    return tuple(score.model for score in ranked)
