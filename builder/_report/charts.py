"""The figures behind the charts. The templates draw them."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from builder._records import Item
from builder._records.reports import Report

# Further bars are added up into the last.
MOST_BARS = 12
TICKS = 6


class Bar(NamedTuple):
    label: str
    amount: int
    # The bar's length, where the longest is 1.
    length: float


class Point(NamedTuple):
    # From 0 to 1 along the time axis.
    x: float
    label: str
    estimate: Mapping[str, Any]


class Line(NamedTuple):
    model: str
    points: list[Point]
    cutoff: float | None


class Timeline(NamedTuple):
    ticks: list[tuple[float, str]]
    lines: list[Line]


def bars(amounts: Iterable[tuple[str, int]]) -> list[Bar]:
    amounts = list(amounts)
    longest = max((amount for _, amount in amounts), default=0) or 1
    return [Bar(label, amount, amount / longest) for label, amount in amounts]


def funnel(mining: Report, released: int | None) -> list[Bar]:
    steps = [
        ("commits", mining.commits),
        ("defects", mining.kept),
        ("defects with questions", mining.defects_with_items),
    ]
    return bars(steps if released is None else [*steps, ("defects in this release", released)])


def mix(items: Sequence[Item]) -> dict[str, list[Bar]]:
    defects = list({item.group: item for item in items}.values())
    years = {item.fixed_at[:4] for item in defects}
    period = "year" if len(years) > 2 else "month"
    dates = Counter(item.fixed_at[: 4 if period == "year" else 7] for item in defects)
    return {
        "Items by task": _commonest(items, _task),
        "Defects by language": _commonest(defects, lambda item: item.language),
        "Defects by kind": _commonest(defects, lambda item: item.kind.replace("_", " ")),
        "Defects by repository": _commonest(defects, lambda item: item.repo.split("/", 3)[-1]),
        f"Defects by {period}": _shortened(sorted(dates.items(), reverse=True), "earlier"),
    }


def timeline(scores: Sequence[Mapping[str, Any]]) -> Timeline:
    """Each model's accuracy by date of the fix, on an axis that is even in time."""
    months = [_month_number(month) for score in scores for month in score["by"]["month"]]
    if not months:
        return Timeline([], [])
    start, span = min(months), max(months) - min(months) + 1

    def point(period: Mapping[str, Any]) -> Point:
        first, last = period["first"], period["last"]
        middle = (_month_number(first) + _month_number(last) + 1) / 2
        label = first if first == last else f"{first} to {last}"
        return Point((middle - start) / span, label, period["accuracy"]["raw"])

    lines = [
        Line(
            score["model"],
            [point(period) for period in score["periods"]],
            score["before_and_after"] and (_end(score["cutoff"]) - start) / span,
        )
        for score in scores
    ]
    ticks = [
        ((month + 0.5 - start) / span, f"{month // 12}-{month % 12 + 1:02}")
        for month in range(start, start + span, math.ceil(span / TICKS))
    ]
    return Timeline(ticks, lines)


def _month_number(date: str) -> int:
    return int(date[:4]) * 12 + int(date[5:7]) - 1


def _end(date: str) -> float:
    """The end of a day or a month, in months."""
    return _month_number(date) + int(date[8:] or 31) / 31


def _task(item: Item) -> str:
    return item.task if item.tier == "standard" else f"{item.task} ({item.tier})"


def _commonest(items: Iterable[Item], key: Callable[[Item], str]) -> list[Bar]:
    return _shortened(Counter(map(key, items)).most_common(), "others")


def _shortened(amounts: list[tuple[str, int]], rest: str) -> list[Bar]:
    if len(amounts) > MOST_BARS:
        amounts[MOST_BARS - 1 :] = [(rest, sum(n for _, n in amounts[MOST_BARS - 1 :]))]
    return bars(amounts)
