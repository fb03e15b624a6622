"""`builder score`: what a model's replies say about the model, and about the release."""

from pathlib import Path

import click

from builder._cli._scores import cutoff_option, json_option, print_results, store_option, tell
from builder._errors import BuilderError


@click.command()
@click.argument("source", metavar="ITEMS_OR_RELEASE", type=click.Path(path_type=Path))
@click.argument("replies", nargs=-1, type=click.Path(path_type=Path))
@click.option("--model", default="", metavar="NAME", help="The model that gave all the REPLIES.")
@cutoff_option
@store_option
@json_option
def command(
    source: Path,
    replies: tuple[Path, ...],
    model: str,
    cutoff: str,
    out: Path | None,
    as_json: bool,
) -> None:
    """Score replies, and judge whether a release is still healthy.

    Each of REPLIES is one model's: JSONL of {"id", "response"}, samples logged by
    lm-evaluation-harness, or an Inspect log. With none, the scores kept so far are shown.
    """
    from builder._workflows.score import score
    from builder._workflows.steps.exams import open_exam

    if not replies and (model or cutoff):
        raise click.UsageError("--model and --cutoff describe REPLIES, and none are given.")
    exam = open_exam(source, out)
    results = score(exam, replies, model=model, cutoff=cutoff, tell=tell)
    if not results.models:
        raise BuilderError(f"No scores are kept for {source}. Name a file of replies after it.")
    print_results(results, as_json, in_full=min(len(replies), 1) if model else len(replies))
