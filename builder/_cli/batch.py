"""`builder batch`."""

from pathlib import Path
from typing import Literal

import click

from builder._cli._models import (
    ablations_option,
    limit_option,
    max_tokens_option,
    tell,
    thinking_option,
)


@click.command()
@click.argument("source", metavar="ITEMS_OR_RELEASE", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
@click.option("--provider", required=True, type=click.Choice(["openai", "anthropic"]))
@click.option("--model", required=True, metavar="NAME", help="The provider's name for the model.")
@limit_option
@max_tokens_option
@thinking_option
@ablations_option
def command(
    source: Path,
    file: Path,
    provider: Literal["openai", "anthropic"],
    model: str,
    limit: int | None,
    max_tokens: int | None,
    thinking: str,
    no_ablations: bool,
) -> None:
    """Write the requests for a provider's batch service to FILE.

    Nothing is sent. `builder score` reads the file of results that the provider returns.
    """
    from builder._workflows.batch import write_requests
    from builder._workflows.steps.exams import open_exam

    write_requests(
        open_exam(source),
        file,
        provider,
        model,
        limit=limit,
        max_tokens=max_tokens,
        budget=thinking,
        ablations=not no_ablations,
        tell=tell,
    )
