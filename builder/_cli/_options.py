"""Options that several commands share, so that they read and behave alike."""

from pathlib import Path

import click

out = click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="output",
    show_default=True,
    metavar="DIR",
    help="The store: the folder that holds what is mined.",
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Worker processes.  [default: one a core]",
)
scheduler = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Run on this Dask cluster, such as tcp://HOST:8786, in place of local processes.",
)
