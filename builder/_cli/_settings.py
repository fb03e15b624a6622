"""Options that `release`, `refresh` and `publish` share."""

from pathlib import Path

import click

DEFAULT = Path("builder.toml")

config = click.option(
    "--config",
    "config_path",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help=f"The settings, or a list of URLs.  [default: {DEFAULT}]",
)
as_of = click.option("--as-of", metavar="DATE", help="Stand in for today.")
