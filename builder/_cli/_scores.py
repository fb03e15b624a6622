"""Scores, printed for a person."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click
import msgspec

from builder._terminal import printable

if TYPE_CHECKING:
    from builder._scoring import Accuracy, Estimate, Gap, Results, Rotation, Score

_NAMED_ITEMS = 5
_MONTHS = 18
_ABLATIONS = {
    "options_only": "shortcut: whole prompt, options only",
    "no_code": "whole prompt, no code",
    "no_symptom": "whole prompt, no symptom",
}


def print_results(results: Results, as_json: bool, in_full: int) -> None:
    """The first `in_full` models in detail. What matters most comes last, to stay in view."""
    if as_json:
        click.echo(msgspec.json.encode(results))
        return
    shown = results.models[: in_full or (len(results.models) == 1)]
    for score in shown:
        _print_details(score)
    for score in shown:
        _print_summary(results, score)
    if len(results.models) > 1:
        _print_ranking(results, {score.model for score in shown})
    if results.link:
        rows = [[model, _share(figure)] for model, figure in results.link.accuracy.items()]
        title = f"On the scale of {results.link.release}"
        _table([f"{title}, by {results.link.anchor_defects:,} anchors", "accuracy"], rows)
    _print_rotation(results.release, results.rotation)


def _print_summary(results: Results, score: Score) -> None:
    counts = msgspec.structs.asdict(score.counts).items()
    replied = score.replied.raw
    sets = "" if score.sets_right is None else f"{score.sets_right:.1%} of twin sets wholly right; "
    whole = f"{score.model}: {sets}{score.accuracy:.1%} of {results.items:,} items"
    partial = f", {replied.value:.1%} of the {replied.count:,} with a reply"
    _heading(whole + partial if replied.count < results.items else whole)
    _say(", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in counts if n) + ".")
    if hard := score.hard_groups:
        _say(f"Hard tier: every twin right in {hard.raw.value:.1%} of {hard.raw.count:,} sets.")
    if score.horizon:
        _say(score.horizon.sentence)
    if (tokens := score.tokens).replies:
        thinking = f", {tokens.thinking / tokens.replies:,.0f} of them thinking"
        mean = f"A reply took {tokens.output / tokens.replies:,.0f} tokens on average"
        _say(f"{mean}{thinking if tokens.thinking else ''}.")
    for finding in results.diagnoses[score.model]:
        _say(f"{finding.label.capitalize()}: {finding.reason}")
    click.echo()


def _print_details(score: Score) -> None:
    _heading(f"{score.model}, on the items with a reply\n")
    columns = ["count", "accuracy (95%)", "chance", "corrected (95%)"]
    _table(["", *columns], list(_accuracy_rows(score)))
    _table(["Gap", "first", "second", "points (95%)"], list(_gap_rows(score)))
    if score.position:
        letters = score.position.letters.items()
        rows = [
            ["picked", *(f"{each.picked:.0%}" for _, each in letters)],
            ["the answer", *(f"{each.answer:.0%}" for _, each in letters)],
        ]
        _table(["Position", *score.position.letters], rows)
    none = {"is right": score.none_of_these.when_right, "is wrong": score.none_of_these.when_wrong}
    rows = [[f"where it {name}", f"{e.count:,}", _share(e)] for name, e in none.items() if e]
    _table(['"None of the other options"', "count", "picked (95%)"], rows)


def _accuracy_rows(score: Score) -> Iterator[list[str]]:
    if score.consistency:
        yield _accuracy_row("twin sets wholly right", score.consistency)
        for task, figure in score.consistency_by_task.items():
            yield _accuracy_row(f"  {task}", figure)
    if score.hard_groups:
        yield _accuracy_row("hard sets wholly right", score.hard_groups)
    yield _accuracy_row("all replies", score.replied)
    if score.horizon:
        yield ["by rung"]
        for rung, figure in score.horizon.rungs.items():
            yield _accuracy_row(f"  {rung}", figure)
    for facet, parts in score.by.items():
        latest = facet == "month" and len(parts) > _MONTHS
        yield [f"by {facet}" + (f" (last {_MONTHS})" if latest else "")]
        for name, figure in list(parts.items())[-_MONTHS if latest else 0 :]:
            yield _accuracy_row(f"  {name}", figure)


def _accuracy_row(name: str, figure: Accuracy) -> list[str]:
    count = f"{figure.raw.count:,}"
    return [name, count, _share(figure.raw), f"{figure.chance:.1%}", _share(figure.corrected)]


def _gap_rows(score: Score) -> Iterator[list[str]]:
    for kind, gap in score.ablations.items():
        yield _gap_row(_ABLATIONS[kind], gap)
    if score.disguise:
        yield _gap_row("disguise: as published, disguised", score.disguise)
    if score.before_and_after:
        yield _gap_row(f"up to {score.cutoff}, after (gap corrected)", score.before_and_after)


def _gap_row(name: str, gap: Gap) -> list[str]:
    points = f"{100 * gap.gap.value:+.1f} {_bounds(gap.gap)}"
    return [name, f"{gap.first.raw.value:.1%}", f"{gap.second.raw.value:.1%}", points]


def _print_ranking(results: Results, named: set[str]) -> None:
    places = {model: place for place, model in enumerate(results.ranking)}
    rows = [
        [
            score.model,
            f"{score.replied.raw.count:,}",
            _share(score.consistency.raw) if score.consistency else "",
            _share(score.replied.raw),
            results.diagnoses[score.model][0].label if score.model in places else "too few to rank",
        ]
        for score in sorted(results.models, key=lambda score: places.get(score.model, len(places)))
    ]
    _table(["Model", "replies", "sets right (95%)", "accuracy (95%)", "diagnosis"], rows)
    rows = [
        _gap_row(f"{each.first}, {each.second}", each.paired)
        for each in results.comparisons
        if not named or named & {each.first, each.second}
    ]
    _table(["On the same items", "first", "second", "points (95%)"], rows)


def _print_rotation(release: str, rotation: Rotation) -> None:
    _heading(f"Verdict on {release}: {rotation.verdict}")
    for reason in rotation.reasons:
        _say(reason)
    lists = {
        "Passed by every model": rotation.passed_by_all,
        "Strong models agree on another answer": [
            f"{each.id} ({each.picked}, not {each.target})" for each in rotation.disputed
        ],
    }
    for title, names in lists.items():
        if names:
            more = " (--json lists them all)" if len(names) > _NAMED_ITEMS else ""
            _say(f"{title}: {len(names):,}{more}")
            for name in names[:_NAMED_ITEMS]:
                click.echo(f"  {printable(name)}")


def _share(figure: Estimate) -> str:
    return f"{figure.value:.1%} {_bounds(figure)}"


def _bounds(figure: Estimate) -> str:
    return f"[{100 * figure.low:5.1f}, {100 * figure.high:5.1f}]"


def _heading(text: str) -> None:
    click.secho(printable(text), bold=True)


def _say(text: str) -> None:
    click.echo(textwrap.fill(printable(text), 100, subsequent_indent="  "))


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """The first column is set left and the rest right. A row may stop short."""
    if not rows:
        return
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(len(row[n]) for row in lines if n < len(row)) for n in range(len(header))]
    for number, (name, *cells) in enumerate(lines):
        line = "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        click.secho(line.rstrip(), bold=number == 0 or None)
    click.echo()
