"""`builder eval`: run a model through Inspect, and score it."""

from dataclasses import replace
from pathlib import Path

import click

from builder._cli._models import (
    ablations_option,
    cutoff_option,
    json_option,
    limit_option,
    max_tokens_option,
    store_option,
    tell,
    thinking_option,
)
from builder._cli._scores import print_results


@click.command()
@click.argument("source", metavar="ITEMS_OR_RELEASE", type=click.Path(path_type=Path))
@click.option("--model", required=True, metavar="PROVIDER/NAME", help="Any model Inspect knows.")
@click.option("--base-url", metavar="URL", help="The model's server, if not the provider's own.")
@limit_option
@max_tokens_option
@thinking_option
@ablations_option
@cutoff_option
@store_option
@json_option
def command(
    source: Path,
    model: str,
    base_url: str | None,
    limit: int | None,
    max_tokens: int | None,
    thinking: str,
    no_ablations: bool,
    cutoff: str,
    out: Path | None,
    as_json: bool,
) -> None:
    """Run a model through Inspect, and score it.

    It is sent every prompt, and each question again with the code, the symptom or all but the
    options withheld. If the run stops, the same command carries on where it left off.
    """
    from builder._scoring import check_cutoff
    from builder._workflows.eval import evaluate
    from builder._workflows.score import score
    from builder._workflows.steps.exams import open_exam

    check_cutoff(cutoff)
    exam = open_exam(source, out)
    exam = replace(exam, store=exam.store or Path("output"))
    log = evaluate(
        exam,
        model,
        base_url=base_url,
        limit=limit,
        max_tokens=max_tokens,
        budget=thinking,
        ablations=not no_ablations,
        tell=tell,
    )
    tell(f"Inspect's log is {log}")
    print_results(score(exam, [log], cutoff=cutoff, tell=tell), as_json, in_full=1)
