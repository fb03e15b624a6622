"""`builder refresh`."""

from pathlib import Path

import click

from builder._cli import _options, _settings
from builder._terminal import printable


@click.command()
@_settings.config
@_options.out
@_settings.as_of
@_options.jobs
@_options.scheduler
def command(
    config_path: Path | None, out: Path, as_of: str | None, jobs: int | None, scheduler: str | None
) -> None:
    """Mine what is new, release if one is due, and publish.

    Run it daily from a scheduler. It never prompts, and a second run changes nothing.

    \b
    Exit codes:
      0  done, even if no release was due or some repositories failed
      1  bad input or environment
      3  no repository could be read
      4  a destination failed; the next run resumes
      5  another run holds the store
      6  a release is overdue by a whole period
    """
    from builder._cli._progress import showing_progress
    from builder._config import load_config
    from builder._workflows.refresh import refresh

    config = load_config(config_path or _settings.DEFAULT)
    lines: list[str] = []
    try:
        with showing_progress() as progress:
            ending, errors = refresh(config, out, as_of, jobs, scheduler, progress, lines.append)
    finally:
        # Held back until now, since the progress bars would draw over them.
        for line in lines:
            click.echo(printable(line))
    for error in errors:
        click.echo(f"Error: {printable(error)}", err=True)
    raise SystemExit(int(ending))
