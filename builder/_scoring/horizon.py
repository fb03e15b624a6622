"""The difficulty at which a model's accuracy on `extent`, corrected for chance, falls to half.

Corrected accuracy is taken to fall as a logistic curve in the logarithm of the difficulty. The
interval holds every horizon that the replies do not rule out, at its best slope.
"""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, stdtrit

from builder._intervals import TAIL
from builder._records import Item, Record
from builder._scoring.measures import Accuracy, Picks, accuracy, grouped, is_right

FEWEST_DEFECTS = 5
# In doublings of the difficulty: how finely horizons are tried, and how far past the items'.
_STEP = 1 / 16
_MARGIN = 4
# Log-odds lost for each doubling.
_SLOPES = np.geomspace(0.25, 8, 16)
# Even far below its horizon, a model slips now and then.
_SLIPS = 0.002

Place = Literal["within", "beyond", "below", "unknown"]
_Array = NDArray[np.float64]


class Horizon(Record, frozen=True, kw_only=True):
    """A figure that lies outside the difficulties that were asked is None."""

    rungs: dict[int, Accuracy]
    place: Place
    value: float | None = None
    low: float | None = None
    high: float | None = None
    sentence: str


def horizon(items: Sequence[Item], picks: Picks) -> Horizon | None:
    """`items` are those with a reply."""
    items = [item for item in items if item.difficulty]
    if not items:
        return None
    by_rung = sorted(grouped(items, lambda item: [item.rung]).items())
    rungs = {rung: accuracy(part, picks) for rung, part in by_rung}
    easiest, hardest = (pick(item.difficulty for item in items) for pick in (min, max))
    best, low, high = 0.0, 0.0, math.inf
    if len({item.group for item in items}) >= FEWEST_DEFECTS:
        best, low, high = _fit(items, picks)
    if low < easiest and high > hardest:
        return Horizon(rungs=rungs, place="unknown", sentence="Too few replies to give a horizon.")

    def shown(figure: float) -> float | None:
        return round(figure, 1) if easiest <= figure <= hardest else None

    def words(figure: float) -> str:
        outside = f"under {easiest:,}" if figure < easiest else f"over {hardest:,}"
        return f"{figure:,.0f}" if shown(figure) else outside

    place: Place = "beyond" if best > hardest else "below" if best < easiest else "within"
    sentence = {
        "within": f"Its horizon, where it falls to half, is at difficulty {words(best)}",
        "beyond": f"Its horizon lies beyond the top rung, at a difficulty {words(best)}",
        "below": f"Its horizon lies below the lowest rung, at a difficulty {words(best)}",
    }[place]
    bounds = "" if words(low) == words(high) else f" (95%: from {words(low)} to {words(high)})"
    return Horizon(
        rungs=rungs,
        place=place,
        value=shown(best),
        low=shown(low),
        high=shown(high),
        sentence=f"{sentence}{bounds}.",
    )


def _fit(items: Sequence[Item], picks: Picks) -> tuple[float, float, float]:
    """The likeliest horizon, and the bounds of its profile-likelihood interval."""
    marks = np.array([is_right(item, picks) for item in items], dtype=np.float64)
    kinds, kind_of = np.unique(
        [(np.log2(item.difficulty), 1 / len(item.choices)) for item in items],
        axis=0,
        return_inverse=True,
    )
    levels, chances = kinds.T
    right, asked = np.bincount(kind_of, marks), np.bincount(kind_of)
    tried = np.arange(levels.min() - _MARGIN, levels.max() + _MARGIN, _STEP)
    skill = (1 - _SLIPS) * expit(_SLOPES[:, None, None] * (tried[:, None] - levels))
    expected = chances + (1 - chances) * skill
    likelihood = np.log(expected) @ right + np.log1p(-expected) @ (asked - right)
    slope, best = np.unravel_index(likelihood.argmax(), likelihood.shape)
    # The replies that tell most of the horizon are those on the steep part of the curve.
    fitted, steepness = expected[slope, best], (skill * (1 - skill))[slope, best] * (1 - chances)
    weights = (steepness / (fitted * (1 - fitted)))[kind_of]
    defect_of = np.unique([item.group for item in items], return_inverse=True)[1]
    inflation = _inflation(weights * (marks - fitted[kind_of]), defect_of)
    reach = inflation * float(stdtrit(defect_of.max() - 1, 1 - TAIL)) ** 2 / 2
    allowed = tried[likelihood.max(axis=0) >= likelihood.max() - reach]
    figures = (tried[best], allowed[0] - _STEP / 2, allowed[-1] + _STEP / 2)
    likeliest, low, high = (float(2**level) for level in figures)
    return likeliest, low, high


def _inflation(pulls: _Array, defect_of: NDArray[np.intp]) -> float:
    """How many times less the replies say than they would if a defect's were independent."""
    alone = float(np.square(pulls).sum())
    together = np.square(np.bincount(defect_of, pulls))
    # The fit has bent towards the few defects that carry weight, which hides their spread.
    telling = np.bincount(defect_of, np.square(pulls))
    defects = max(3.0, alone**2 / float(np.square(telling).sum() or 1))
    return max(1.0, float(together.sum()) / (alone or 1) * defects / (defects - 2))
