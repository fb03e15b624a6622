"""`builder demo`."""

from pathlib import Path

import click

from builder._errors import BuilderError
from builder._terminal import printable


@click.command()
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="output/demo",
    show_default=True,
    metavar="DIR",
    help="The store to mine into. The default keeps the demo apart from real data.",
)
def command(out: Path) -> None:
    """Mine a small sample repository, offline, and show a question from it."""
    from builder._cli._items import print_item
    from builder._cli._summary import summary
    from builder._store import Store
    from builder._workflows.demo import demo_repository
    from builder._workflows.mine import mine

    report = mine([demo_repository()], out, jobs=1)
    if report.failed:
        raise BuilderError(report.failed[0].message)
    detects = (i for i in Store(out).items() if i.task == "detect" and i.variant != "disguised")
    if item := min(detects, key=lambda item: len(item.prompt), default=None):
        print_item(item)
    for line in summary(report, out, report.commits):
        click.echo(printable(line))
