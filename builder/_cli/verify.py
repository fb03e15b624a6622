"""`builder verify`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from builder._cli import _options, _settings
from builder._errors import BuilderError
from builder._terminal import printable

if TYPE_CHECKING:
    from builder._workflows.steps.verification import Verification

_SHORTEST_NAME = 4


@click.command()
@_options.out
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A builder.toml, whose test commands take the place of the automatic ones.",
)
@click.option("--since", metavar="DATE", help="Only the fixes from this day on, like 2026-01-31.")
@click.option(
    "--repo",
    "repos",
    multiple=True,
    metavar="NAME",
    help="Only this repository: its address or path, or the end of one. May be repeated.",
)
@click.option(
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help="Only the N newest tested fixes of each repository.",
)
@click.option(
    "--minutes",
    type=click.FloatRange(0, 1_000_000, min_open=True),
    metavar="M",
    help="Stop running tests after M minutes. The next run goes on from there.",
)
@click.option("--no-hard", is_flag=True, help="Skip the runs for the hard tier.")
@click.option("--retry", is_flag=True, help="Run again the defects that were not proved.")
@click.option(
    "--log",
    metavar="DEFECT",
    help="Run nothing, and show the verdict, cause and log of a defect, by its id or commit.",
)
@_options.jobs
@_options.scheduler
def command(out: Path, config: Path | None, no_hard: bool, log: str | None, **options: Any) -> None:
    """Prove defects by running the projects' tests, and run their mutants and scenarios.

    The tests run in a sandbox, which needs Linux and bubblewrap. The items are then rebuilt from
    the evidence. A later run does only what is new.
    """
    from builder._cli._progress import showing_progress
    from builder._config import Config, load_config
    from builder._workflows.steps.scenario_plan import scenario_plan
    from builder._workflows.verify import verify

    if log is not None:
        lines = _log(out, log)
    else:
        # Sealed defects need the salt's scenarios, whether or not the file is named.
        path = config or _settings.DEFAULT
        settings = load_config(path) if config or path.exists() else Config()
        recipes, plan = settings.verify if config else {}, scenario_plan(out, settings)
        options |= {"scenario_seed": plan.seed_for, "effort": plan.effort}
        with showing_progress(lines=True) as progress:
            outcome = verify(out, recipes=recipes, hard=not no_hard, progress=progress, **options)
        lines = _summary(outcome, out)
    for line in lines:
        click.echo(printable(line))


def _log(out: Path, name: str) -> Iterator[str]:
    from builder._workflows.verify import verdicts

    if len(name) < _SHORTEST_NAME:
        raise BuilderError(f"--log needs at least {_SHORTEST_NAME} digits of an id or a commit.")
    if not (found := verdicts(out, name.lower())):
        raise BuilderError(f"{out} holds no defect whose id or commit begins with {name}.")
    for defect, status, reason, proof, log in found:
        yield f"Defect   {defect.id}, {defect.commit[:12]} of {defect.repo}, in {defect.symbol}"
        yield f"Verdict  {status}"
        if reason:
            yield f"Cause    {reason}"
        for case in proof.fail_to_pass if proof else ():
            yield f"Fails    {case.test}: {case.failure}"
        if log.seconds:
            yield f"CPU      {log.seconds:.1f} s, and {log.install_seconds:.1f} s to install"
        if log.text:
            yield f"\n{log.text}"


def _summary(outcome: "Verification", out: Path) -> Iterator[str]:
    from builder._cli._summary import counted

    if outcome.tangled:
        tried = counted(outcome.tangled, "tangled fix", "tangled fixes")
        yield f"Ran the tests of {tried}, and found a defect in {outcome.untangled:,}."
    if not outcome.defects:
        yield f"Nothing to verify: {out} holds no defects, or none of those asked for."
        return
    news = f"{outcome.updated:,} updated in this run" if outcome.updated else "nothing new"
    yield f"Proved {outcome.proved:,} of {counted(outcome.defects, 'defect')} ({news})."
    if outcome.shortfalls:
        yield f"\nNot proved {outcome.defects - outcome.proved:,}:"
        for each in outcome.shortfalls:
            yield f"{each.count:>9,}  {each.status:<8}  {each.reason}"
            yield f"{'':>19}  such as {each.example}"
        if any(each.status != "not run" for each in outcome.shortfalls):
            yield "`builder verify --log COMMIT` shows how one went."
        yield ""
    if outcome.runs:
        yield f"Stored {counted(outcome.runs, 'run')} of mutants and scenarios."
    if outcome.unfinished:
        yield f"Runs are still to come for {counted(outcome.unfinished, 'proved defect')}."
    yield f"{out} now holds {counted(outcome.items, 'item')}."
