"""All that the runs on one release add up to."""

from collections.abc import Sequence

from builder._records import Item, Record
from builder._scoring.anchors import Link
from builder._scoring.diagnosis import Finding, diagnose
from builder._scoring.rotation import Rotation, judge
from builder._scoring.runs import Run
from builder._scoring.scores import Comparison, Score, compare, score_run


class Results(Record, frozen=True, kw_only=True):
    """What `builder score --json` prints. `accuracy` is that of the first of `models`."""

    schema_version: int = 1
    accuracy: float | None
    release: str
    items: int
    models: tuple[Score, ...]
    diagnoses: dict[str, tuple[Finding, ...]]
    comparisons: tuple[Comparison, ...]
    rotation: Rotation
    link: Link | None = None


def sum_up(release: str, items: Sequence[Item], runs: Sequence[Run]) -> Results:
    """Runs whose items have all been withdrawn or rebuilt are left out."""
    runs = [run for run in runs if any(item.id in run.picks for item in items)]
    scores = tuple(score_run(items, run) for run in runs)
    return Results(
        accuracy=scores[0].accuracy if scores else None,
        release=release,
        items=len(items),
        models=scores,
        diagnoses={score.model: diagnose(score) for score in scores},
        comparisons=compare(items, runs),
        rotation=judge(items, runs, scores),
    )
