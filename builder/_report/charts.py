"""The figures behind the charts. The templates draw them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from builder._records import Item
from builder._records.reports import Report

# Further bars are added up into the last.
MOST_BARS = 12
MOST_POINTS = 36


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
    # Whether older months were left out.
    cut: bool


def bars(amounts: Iterable[tuple[str, int]]) -> list[Bar]:
    amounts = list(amounts)
    longest = max((amount for _, amount in amounts), default=0) or 1
    return [Bar(label, amount, amount / longest) for label, amount in amounts]


def funnel(mining: Report, released: int | None) -> list[Bar]:
    steps = [
        ("commits", mining.commits),
        ("defects", mining.kept),
        ("with questions", mining.defects_with_items),
    ]
    return bars(steps if released is None else [*steps, ("in this release", released)])


def mix(items: Sequence[Item]) -> dict[str, list[Bar]]:
    defects = list({item.group: item for item in items}.values())
    years = {item.fixed_at[:4] for item in defects}
    period = "year" if len(years) > 2 else "month"
    dates = Counter(item.fixed_at[: 4 if period == "year" else 7] for item in defects)
    return {
        "Items by task": _commonest(items, _task),
        "Defects by language": _commonest(defects, lambda item: item.language),
        "Defects by kind": _commonest(defects, lambda item: item.kind),
        "Defects by repository": _commonest(defects, lambda item: item.repo.split("/", 3)[-1]),
        f"Defects by {period}": _shortened(sorted(dates.items(), reverse=True), "earlier"),
    }


def timeline(scores: Sequence[Mapping[str, Any]]) -> Timeline:
    """Each model's accuracy by month of the fix, on an axis that is even in time."""
    known = sorted({month for score in scores for month in score["by"]["month"]})
    months = known[-MOST_POINTS:]
    if not months:
        return Timeline([], [], cut=False)
    first = _month_number(months[0])
    span = _month_number(months[-1]) - first + 1

    def place(month: str, within: float = 0.5) -> float:
        return (_month_number(month) - first + within) / span

    lines = [
        Line(
            score["model"],
            [Point(place(m), m, f["raw"]) for m, f in score["by"]["month"].items() if m in months],
            place(score["cutoff"], 1) if months[0] <= score["cutoff"][:7] < months[-1] else None,
        )
        for score in scores
    ]
    steps = range(0, span, -(-span // 6))
    ticks = [((n + 0.5) / span, f"{(first + n) // 12}-{(first + n) % 12 + 1:02}") for n in steps]
    return Timeline(ticks, lines, cut=len(known) > len(months))


def _month_number(date: str) -> int:
    return int(date[:4]) * 12 + int(date[5:7]) - 1


def _task(item: Item) -> str:
    return item.task if item.tier == "standard" else f"{item.task} ({item.tier})"


def _commonest(items: Iterable[Item], key: Callable[[Item], str]) -> list[Bar]:
    return _shortened(Counter(map(key, items)).most_common(), "others")


def _shortened(amounts: list[tuple[str, int]], rest: str) -> list[Bar]:
    if len(amounts) > MOST_BARS:
        amounts[MOST_BARS - 1 :] = [(rest, sum(n for _, n in amounts[MOST_BARS - 1 :]))]
    return bars(amounts)
