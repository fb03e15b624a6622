"""The options that `eval`, `batch` and `score` share."""

from pathlib import Path

import click

from builder._terminal import printable

limit_option = click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help="Ask about N defects, not all."
)
max_tokens_option = click.option(
    "--max-tokens",
    type=click.IntRange(min=1),
    metavar="N",
    help="The longest reply, with its thinking.",
)
thinking_option = click.option(
    "--thinking",
    default="",
    metavar="BUDGET",
    help="The model's thinking budget: a number of tokens, or an effort such as low.",
)
ablations_option = click.option("--no-ablations", is_flag=True, help="Ask whole prompts only.")
cutoff_option = click.option(
    "--cutoff", default="", metavar="DATE", help="The model's training cut-off, such as 2026-06."
)
store_option = click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="The store.  [default: the one that holds the items]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")


def tell(message: str) -> None:
    click.echo(printable(message), err=True)
