"""`builder verify`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder._cli import _options
from builder._terminal import printable

if TYPE_CHECKING:
    from builder._workflows.verify import Verification

_TRIALS = {"fails": "fail", "passes": "pass", "broken": "do not load", "unknown": "are unknown"}


@click.command()
@_options.out
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A builder.toml with test commands, for repositories other than Python and Node ones.",
)
@click.option("--since", metavar="DATE", help="Only the fixes from this day on, like 2026-01-31.")
@_options.jobs
@_options.scheduler
def command(
    out: Path, config: Path | None, since: str | None, jobs: int | None, scheduler: str | None
) -> None:
    """Prove defects and options by running the projects' tests.

    The tests run in a sandbox, which needs Linux and bubblewrap. The items are then rebuilt from
    the evidence. A later run does only what is new.
    """
    from builder._cli._progress import showing_progress
    from builder._config import load_config
    from builder._workflows.verify import verify

    recipes = load_config(config).verify if config else {}
    with showing_progress() as progress:
        outcome = verify(
            out, recipes=recipes, since=since, jobs=jobs, scheduler=scheduler, progress=progress
        )
    for line in _summary(outcome, out):
        click.echo(printable(line))


def _summary(outcome: "Verification", out: Path) -> Iterator[str]:
    from builder._cli._summary import counted

    if not outcome.defects:
        yield f"Nothing to verify: {out} holds no defects, or none within these dates."
        return
    news = f"{outcome.updated:,} updated in this run" if outcome.updated else "nothing new"
    yield f"Proved {outcome.proved:,} of {counted(outcome.defects, 'defect')} ({news})."
    if outcome.shortfalls:
        yield f"\nNot proved {outcome.defects - outcome.proved:,}:"
        for each in outcome.shortfalls:
            yield f"{each.count:>9,}  {each.status:<8}  {each.reason}"
            yield f"{'':>19}  such as {each.example}"
        yield ""
    if outcome.trials:
        ends = [f"{n:,} {verb}" for key, verb in _TRIALS.items() if (n := outcome.trials.get(key))]
        versions = counted(sum(outcome.trials.values()), "version")
        yield f"Ran {versions} of the proved code against its tests: {', '.join(ends)}."
    yield f"{out} now holds {counted(outcome.items, 'item')}."
