"""`builder show`."""

from itertools import groupby, islice
from pathlib import Path

import click

from builder._cli import _options
from builder._errors import BuilderError
from builder._records import TASKS


@click.command()
@click.argument("wanted", metavar="[ID]", required=False)
@_options.out
@click.option("--task", type=click.Choice(TASKS), help="Only items of this task.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help="The most items to show.  [default: 5, or all that match an ID]",
)
def command(wanted: str | None, out: Path, task: str | None, limit: int | None) -> None:
    """Print items, with the answer and why each other option is wrong.

    ID is the start of the id of an item, a defect or a commit. Without it, one twin of each set is
    shown.
    """
    from builder._cli._items import print_item
    from builder._store import Store

    items = (item for item in Store(out).items() if task in (None, item.task))
    if wanted:
        items = (i for i in items if any(x.startswith(wanted) for x in (i.id, i.group, i.commit)))
    else:
        bases = (item for item in items if item.variant == "base")
        items = (next(twins) for _, twins in groupby(bases, lambda item: item.unit))
    shown = 0
    for item in islice(items, limit or (None if wanted else 5)):
        print_item(item)
        shown += 1
    if not shown and wanted:
        raise BuilderError(f"No item in {out} has an id, defect or commit that starts {wanted}.")
    if not shown:
        click.echo(f"{out} holds no {task + ' ' if task else ''}items.", err=True)
    elif not wanted and next(items, None):
        click.echo("There are more: raise --limit, or give an ID or a --task.", err=True)
