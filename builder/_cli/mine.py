"""`builder mine`."""

import atexit
import gc
from pathlib import Path

import click

from builder._cli import _options
from builder._errors import BuilderError
from builder._terminal import printable


@click.command()
@click.option("--repo", "repos", multiple=True, metavar="PATH_OR_URL", help="Repeat for several.")
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also mine the repositories of this builder.toml, or list of URLs.",
)
@_options.out
@click.option("--since", metavar="DATE", help="The first day to mine, like 2026-01-31.")
@click.option("--until", metavar="DATE", help="The last day to mine.")
@_options.jobs
@_options.scheduler
@click.option("--seed", type=int, metavar="N", help="Chooses the wrong options.  [default: 0]")
@click.option("--no-items", is_flag=True, help="Stop at defects.")
def command(
    repos: tuple[str, ...],
    config: Path | None,
    out: Path,
    since: str | None,
    until: str | None,
    jobs: int | None,
    scheduler: str | None,
    seed: int | None,
    no_items: bool,
) -> None:
    """Turn repositories' bug fixes into defects and items.

    A later run adds to the store, and skips finished work. With no repository, it builds the
    items that the store lacks.
    """
    # Importing makes many objects and no garbage, and none need be scanned when the command ends.
    gc.set_threshold(50_000, 3, 1)
    atexit.register(gc.freeze)
    from builder._cli._progress import showing_progress
    from builder._history import distinct_locations
    from builder._store import Store
    from builder._workflows.mine import mine

    if config:
        from builder._config import load_config

        settings = load_config(config)
        repos = (*repos, *settings.repos)
        seed = settings.seed if seed is None else seed
    if not repos and not Store(out).exists():
        raise BuilderError("Name a repository with --repo PATH_OR_URL, or several with --config.")
    with showing_progress() as progress:
        report = mine(repos, out, since, until, jobs, seed, not no_items, scheduler, progress)
    from builder._cli._summary import summary  # Late, since it imports the stages.

    if progress.done["commits"] or len(report.failed) < max(len(distinct_locations(repos)), 1):
        for line in summary(report, out, progress.done["commits"], items=not no_items):
            click.echo(printable(line))
    for failure in report.failed:
        click.echo(f"Error: {printable(failure.message)}", err=True)
    if report.failed:
        raise SystemExit(1)
