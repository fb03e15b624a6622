"""`builder init`."""

from pathlib import Path

import click

from builder._cli import _settings
from builder._errors import BuilderError
from builder._terminal import printable


@click.command()
@click.argument(
    "path", default=_settings.DEFAULT, metavar="[FILE]", type=click.Path(path_type=Path)
)
def command(path: Path) -> None:
    """Write a builder.toml with a starter list of repositories."""
    from builder._config import load_config, starter_config
    from builder._files import write_atomically

    path = path / _settings.DEFAULT if path.is_dir() else path
    if path.exists():
        raise BuilderError(f"{path} exists. Move it away, or name another file.")
    write_atomically(path, starter_config().encode())
    click.echo(printable(f"Wrote {path}, with {len(load_config(path).repos)} repositories."))
    click.echo("Next: edit it, then run `builder refresh`. The first run clones them all.")
