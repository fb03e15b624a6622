"""Puts scores on an earlier release's scale, through the anchor items that the two share.

On each release, the models that took it show how much harder its own items are than the anchors,
in log-odds. The difference between the two is how much harder the later release is, even if no
model took both (chained mean equating).
"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.special import expit

from builder._intervals import TAIL, Estimate
from builder._records import Item, Record
from builder._scoring.measures import grouped, is_right
from builder._scoring.runs import Run

FEWEST_ANCHORS = 10
_RESAMPLES = 1000

_Array = NDArray[np.float64]


class Link(Record, frozen=True, kw_only=True):
    """The accuracy that each model would be expected to reach on an earlier release."""

    release: str
    anchor_defects: int
    accuracy: dict[str, Estimate]


def link(
    items: Sequence[Item],
    runs: Sequence[Run],
    earlier: str,
    earlier_items: Sequence[Item],
    earlier_runs: Sequence[Run],
) -> Link | None:
    """None unless, on each side, some model replied to enough anchors and to other items."""
    shared = {item.id for item in items if item.anchor} & {item.id for item in earlier_items}
    anchors = [item for item in items if item.id in shared]
    new = [item for item in items if item.id not in shared]
    old = [item for item in earlier_items if item.id not in shared]
    runs, earlier_runs = _covering(runs, anchors, new), _covering(earlier_runs, anchors, old)
    if not runs or not earlier_runs:
        return None
    random = np.random.default_rng(0)
    on_anchors = _tallies(anchors, [*runs, *earlier_runs], random)
    anchors_now, anchors_then = on_anchors[..., : len(runs)], on_anchors[..., len(runs) :]
    on_new = _log_odds(_tallies(new, runs, random))
    on_earlier = _log_odds(_tallies(old, earlier_runs, random) + anchors_then)
    shift = (on_earlier - _log_odds(anchors_then)).mean(axis=1, keepdims=True)
    shift -= (on_new - _log_odds(anchors_now)).mean(axis=1, keepdims=True)
    linked = expit(on_new + shift)
    accuracy = {}
    for run, figures in zip(runs, linked.T, strict=True):
        low, high = map(float, np.quantile(figures[1:], [TAIL, 1 - TAIL]))
        replied = [item for item in items if item.id in run.picks]
        defects = len({item.group for item in replied})
        accuracy[run.model] = Estimate(float(figures[0]), low, high, len(replied), defects)
    return Link(release=earlier, anchor_defects=len({a.group for a in anchors}), accuracy=accuracy)


def _covering(runs: Sequence[Run], *parts: Sequence[Item]) -> list[Run]:
    """The runs with replies on enough defects of each part."""

    def covers(run: Run, items: Sequence[Item]) -> bool:
        return len({item.group for item in items if item.id in run.picks}) >= FEWEST_ANCHORS

    heard = (replace(run, picks=run.heard) for run in runs)
    return [run for run in heard if all(covers(run, part) for part in parts)]


def _tallies(items: Sequence[Item], runs: Sequence[Run], random: np.random.Generator) -> _Array:
    """Right and replied, by resample of the defects and by run. Resample 0 is the data itself."""
    defects = grouped(items, lambda item: [item.group]).values()
    right = [[sum(is_right(i, run.picks) for i in part) for run in runs] for part in defects]
    replied = [[sum(i.id in run.picks for i in part) for run in runs] for part in defects]
    draws = random.multinomial(len(defects), [1 / len(defects)] * len(defects), _RESAMPLES + 1)
    draws[0] = 1
    return draws.astype(np.float64) @ np.array([right, replied], dtype=np.float64)


def _log_odds(tallies: _Array) -> _Array:
    right, replied = tallies
    odds: _Array = np.log((right + 0.5) / (replied - right + 0.5))
    return odds
