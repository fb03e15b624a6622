"""`builder audit`: can these questions be answered without understanding them?"""

import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click
import msgspec

from builder._audit import (
    ABLATIONS,
    ENOUGH_GROUPS,
    THRESHOLD,
    AuditReport,
    Fields,
    Question,
    Section,
    SolverScore,
    ablate,
    audit,
    read_questions,
)
from builder._records import LETTERS
from builder._terminal import printable

_VERDICTS = {"passes": ("passes", "green"), "leaks": ("LEAKS", "red"), "too_few": ("too few", None)}
# With fewer, the best of so many solvers is all luck, and would only distract.
_GROUPS_FOR_FIGURES = 20


@click.command()
@click.argument("path", metavar="FILE_OR_DIR", type=click.Path(path_type=Path))
@click.option(
    "--threshold",
    type=click.FloatRange(0, 100),
    default=THRESHOLD * 100,
    metavar="POINTS",
    show_default=True,
    help="How far over chance a solver may get.",
)
@click.option("--only", metavar="TASK", multiple=True, help="Audit this task alone. Repeatable.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option(
    "--ablate",
    "ablations",
    type=click.Choice(ABLATIONS),
    multiple=True,
    help="Instead of auditing, print the prompts with a part withheld, as JSONL. Repeatable.",
)
@click.option(
    "--question-field",
    metavar="NAME",
    multiple=True,
    help="The field with the question. Repeat it to join several.",
)
@click.option(
    "--choices-field",
    metavar="NAME",
    multiple=True,
    help="The field with the options. Repeat it if each has its own.",
)
@click.option(
    "--answer-field",
    metavar="NAME",
    default="",
    help="The field with the right letter or index.",
)
@click.option("--group-field", metavar="NAME", default="", help="The field that twins share.")
@click.option("--task-field", metavar="NAME", default="", help="The field to split the report by.")
@click.option(
    "--first-index",
    type=click.IntRange(0, 1),
    default=0,
    show_default=True,
    help="The index that means the first option.",
)
def command(
    path: Path,
    threshold: float,
    only: tuple[str, ...],
    as_json: bool,
    ablations: tuple[str, ...],
    question_field: tuple[str, ...],
    choices_field: tuple[str, ...],
    answer_field: str,
    group_field: str,
    task_field: str,
    first_index: int,
) -> None:
    """Try to answer the questions without understanding them.

    FILE_OR_DIR is a store, a release, or anyone's benchmark as CSV, JSON, JSONL or Parquet, whose
    fields are found under their usual names. The exit status is 1 if a solver's whole interval
    lies over the threshold.
    """
    fields = Fields(
        question=question_field,
        choices=choices_field,
        answer=answer_field,
        group=group_field,
        task=task_field,
        first_index=first_index,
    )
    skipped: Counter[str] = Counter()
    questions = [q for q in read_questions(path, fields, skipped) if not only or q.task in only]
    for reason, count in sorted(skipped.items()):
        click.echo(f"Skipped {count:,} row{'s' * (count != 1)} with {reason}.", err=True)
    if not questions:
        click.echo(f"{printable(str(path))} holds no items: too few to tell.", err=True)
    if ablations:
        _print_ablated(questions, ablations)
        return
    report = audit(questions, threshold / 100)
    if as_json:
        click.echo(msgspec.json.encode(report))
    elif questions:
        _print_table(report.sections)
        _print_conclusions(report)
    sys.exit(1 if report.failed_tasks else 0)


def _print_ablated(questions: Iterable[Question], kinds: tuple[str, ...]) -> None:
    for question in questions:
        for kind in dict.fromkeys(kinds):
            row = {
                "id": f"{question.id}:{kind}",
                "prompt": ablate(question, kind),
                "target": LETTERS[question.answer],
            }
            click.echo(msgspec.json.encode(row))


def _name(section: Section) -> str:
    tier = "" if section.tier in ("", "standard") else f" ({section.tier})"
    return printable(f"{section.task or 'all'}{tier}{', singles' * section.singles}")


def _figures(score: SolverScore) -> str:
    return f"{score.accuracy:6.1%}  {100 * score.low:5.1f}-{100 * score.high:<5.1f}"


def _print_table(sections: tuple[Section, ...]) -> None:
    names = [f"  {printable(s.language)}" if s.language else _name(s) for s in sections]
    width = max(map(len, ["task", *names]))
    heading = f"{'task':{width}}   items  groups  chance    best   interval    verdict  cue"
    click.secho(heading, bold=True)
    for name, section in zip(names, sections, strict=True):
        word, colour = _VERDICTS[section.verdict]
        figures, cue = _figures(section.best), printable(section.best.cue)
        if section.language and section.groups < _GROUPS_FOR_FIGURES and not section.best.leaks:
            figures, cue = " " * len(figures), ""
        row = f"{name:{width}}  {section.items:6}  {section.groups:6}  {section.chance:6.1%}  "
        click.echo(f"{row}{figures}  {click.style(f'{word:7}', fg=colour)}  {cue}".rstrip())


def _print_conclusions(report: AuditReport) -> None:
    limit = f"{report.threshold * 100:g} points over chance"
    leaking = [section for section in report.sections if section.verdict == "leaks"]
    whole = {_name(section) for section in leaking if not section.language}
    for section in leaking:
        if section.language and _name(section) in whole:
            continue
        where = f" in {printable(section.language)}" if section.language else ""
        click.echo(f"\n{_name(section)}{where} leaks. These solvers are more than {limit}:")
        for score in section.solvers:
            if score.leaks:
                click.echo(f"  {_figures(score)}  {printable(score.cue)}")
    if any(section.verdict == "too_few" for section in report.sections):
        click.echo(
            f"\ntoo few: there are too few items to tell. The row has under {ENOUGH_GROUPS} groups,"
            f" or its best\nsolver is more than {limit} by a margin that luck can explain."
        )
    if not leaking:
        click.echo(f"\nNo interval lies wholly more than {limit}.")
