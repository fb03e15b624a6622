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
from builder._scoring.measures import clusters_of, grouped, is_right
from builder._scoring.sheets import Sheet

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
    sheets: Sequence[Sheet],
    earlier: str,
    earlier_items: Sequence[Item],
    earlier_sheets: Sequence[Sheet],
) -> Link | None:
    """None unless, on each side, some model replied to enough anchors and to other items."""
    shared = {item.id for item in items if item.anchor} & {item.id for item in earlier_items}
    anchors = [item for item in items if item.id in shared]
    new = [item for item in items if item.id not in shared]
    old = [item for item in earlier_items if item.id not in shared]
    sheets, earlier_sheets = (
        _covering(sheets, anchors, new),
        _covering(earlier_sheets, anchors, old),
    )
    if not sheets or not earlier_sheets:
        return None
    random = np.random.default_rng(0)
    on_anchors = _tallies(anchors, [*sheets, *earlier_sheets], random)
    anchors_now, anchors_then = on_anchors[..., : len(sheets)], on_anchors[..., len(sheets) :]
    on_new = _log_odds(_tallies(new, sheets, random))
    on_earlier = _log_odds(_tallies(old, earlier_sheets, random) + anchors_then)
    shift = (on_earlier - _log_odds(anchors_then)).mean(axis=1, keepdims=True)
    shift -= (on_new - _log_odds(anchors_now)).mean(axis=1, keepdims=True)
    linked = expit(on_new + shift)
    accuracy = {}
    for sheet, figures in zip(sheets, linked.T, strict=True):
        low, high = map(float, np.quantile(figures[1:], [TAIL, 1 - TAIL]))
        replied = [item for item in items if item.id in sheet.picks]
        defects = len({item.group for item in replied})
        accuracy[sheet.model] = Estimate(float(figures[0]), low, high, len(replied), defects)
    return Link(release=earlier, anchor_defects=len({a.group for a in anchors}), accuracy=accuracy)


def _covering(sheets: Sequence[Sheet], *parts: Sequence[Item]) -> list[Sheet]:
    """The sheets with replies on enough defects of each part."""

    def covers(sheet: Sheet, items: Sequence[Item]) -> bool:
        return len({item.group for item in items if item.id in sheet.picks}) >= FEWEST_ANCHORS

    heard = (replace(sheet, picks=sheet.heard) for sheet in sheets)
    return [sheet for sheet in heard if all(covers(sheet, part) for part in parts)]


def _tallies(items: Sequence[Item], sheets: Sequence[Sheet], random: np.random.Generator) -> _Array:
    """Right and replied, by resample of the clusters and by sheet. Resample 0 is the data."""
    cluster_of = dict(zip((item.id for item in items), clusters_of(items), strict=True))
    parts = grouped(items, lambda item: [cluster_of[item.id]]).values()
    right = [[sum(is_right(i, sheet.picks) for i in part) for sheet in sheets] for part in parts]
    replied = [[sum(i.id in sheet.picks for i in part) for sheet in sheets] for part in parts]
    draws = random.multinomial(len(parts), [1 / len(parts)] * len(parts), _RESAMPLES + 1)
    draws[0] = 1
    return draws.astype(np.float64) @ np.array([right, replied], dtype=np.float64)


def _log_odds(tallies: _Array) -> _Array:
    right, replied = tallies
    odds: _Array = np.log((right + 0.5) / (replied - right + 0.5))
    return odds
