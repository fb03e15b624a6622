"""`builder explain`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from builder._terminal import printable

if TYPE_CHECKING:
    from builder._records import Site
    from builder._workflows.explain import Explanation


@click.command()
@click.option("--repo", required=True, metavar="PATH_OR_URL", help="The repository.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each commit.")
@click.argument("commits", nargs=-1, required=True)
def command(repo: str, as_json: bool, commits: tuple[str, ...]) -> None:
    """Say why each commit is kept or dropped.

    A commit is anything that git takes for one, such as an id, a tag or HEAD~3.
    """
    from builder._files import json_line
    from builder._workflows.explain import explain

    explanations = explain(repo, commits, with_history=not as_json)
    if as_json:
        click.echo(b"".join(map(json_line, explanations)), nl=False)
    else:
        click.echo("\n\n".join("\n".join(_lines(each)) for each in explanations))


def _lines(explanation: "Explanation") -> Iterator[str]:
    yield click.style(printable(f"{explanation.commit[:12]} {explanation.subject}"), bold=True)
    fate = f"Dropped: {explanation.dropped}" if explanation.dropped else "Kept"
    yield f"{fate}. Chance that it is a fix: {explanation.probability:.0%}."
    yield from (f"  - {printable(reason)}" for reason in explanation.reasons)
    for defect in explanation.defects:
        evidence = ", ".join(defect.evidence) or "none"
        yield f"Defect {defect.id}. Kind: {defect.kind}. Evidence: {evidence}."
        if defect.symptom:
            yield printable(f"Symptom: {defect.symptom}")
        for site in defect.sites:
            yield from _site_lines(site)


def _site_lines(site: "Site") -> Iterator[str]:
    yield printable(f"{site.path}:{','.join(map(str, site.lines))} in {site.symbol}")
    before = site.before.split("\n")
    for edit in site.edits:
        # An insertion is shown after the line that it follows.
        shown = range(edit.start, edit.end) or range(max(edit.start - 1, 0), edit.start)
        sign, colour = ("-", "red") if edit.end > edit.start else (" ", None)
        for index in shown:
            line = f"{site.start_line + index:>6} {sign} {printable(before[index])}"
            yield click.style(line, fg=colour)
        yield from (click.style(f"{'':>6} + {printable(line)}", fg="green") for line in edit.added)
