"""`builder score`: what a model's replies say about the model, and about the release."""

from pathlib import Path

import click

from builder._cli._models import cutoff_option, json_option, store_option, tell, thinking_option
from builder._cli._scores import print_results
from builder._errors import BuilderError


@click.command()
@click.argument("source", metavar="ITEMS_OR_RELEASE", type=click.Path(path_type=Path))
@click.argument("replies", nargs=-1, type=click.Path(path_type=Path))
@click.option("--model", default="", metavar="NAME", help="The model that gave all the REPLIES.")
@cutoff_option
@thinking_option
@store_option
@json_option
def command(
    source: Path,
    replies: tuple[Path, ...],
    model: str,
    cutoff: str,
    thinking: str,
    out: Path | None,
    as_json: bool,
) -> None:
    """Score replies, and judge whether a release is still healthy.

    Each of REPLIES is one model's: JSONL of {"id", "response"}, samples logged by
    lm-evaluation-harness, an Inspect log, or the results of a batch from OpenAI or Anthropic.
    With none, the scores kept so far are shown.
    """
    from builder._workflows.score import score
    from builder._workflows.steps.exams import open_exam

    if not replies and (model or cutoff or thinking):
        raise click.UsageError(
            "--model, --cutoff and --thinking describe REPLIES, and none are given."
        )
    exam = open_exam(source, out)
    results = score(exam, replies, model=model, cutoff=cutoff, budget=thinking, tell=tell)
    if not results.models:
        raise BuilderError(f"No scores are kept for {source}. Name a file of replies after it.")
    print_results(results, as_json, in_full=min(len(replies), 1) if model else len(replies))
