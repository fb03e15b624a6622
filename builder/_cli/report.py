"""`builder report`: the dataset, its audit and its scores, on one page."""

from pathlib import Path

import click

from builder._cli._models import store_option, tell


@click.command()
@click.argument(
    "source", metavar="[ITEMS_OR_RELEASE]", required=False, type=click.Path(path_type=Path)
)
@store_option
def command(source: Path | None, out: Path | None) -> None:
    """Write one HTML page: the data, the audit, the scores, and a browser for the items.

    It shows the store's newest release or, if there is none, all that was mined. The page is
    written to report.html in the store (by default, output), and its path is printed.
    """
    from builder._workflows.report import write_report

    click.echo(write_report(source, out, tell))
