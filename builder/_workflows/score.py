"""`builder score`: scores replies, and keeps their picks in the store."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from builder._errors import BuilderError
from builder._scoring import (
    Replies,
    Results,
    Run,
    check_budget,
    check_cutoff,
    make_run,
    read_replies,
    run_name,
)
from builder._workflows.steps.exams import Exam
from builder._workflows.steps.results import results


def score(
    exam: Exam,
    paths: Sequence[Path],
    *,
    model: str = "",
    cutoff: str = "",
    budget: str = "",
    tell: Callable[[str], None],
) -> Results:
    """Each file is one model's, unless `model` names them all. Those models come first."""
    runs = _read_runs(exam, paths, model, check_cutoff(cutoff), check_budget(budget), tell)
    kept = {run.model: run for run in exam.kept_runs()}
    for number, run in enumerate(runs):
        earlier = kept.pop(run.model, None)
        if earlier and not cutoff:
            runs[number] = replace(run, cutoff=earlier.cutoff)
        try:
            if exam.store:
                verb = "Replaced" if earlier else "Kept"
                tell(f"{verb} the picks of {run.model} in {exam.keep(runs[number])}")
        except BuilderError as error:
            tell(f"{error} The score is shown, but not kept.")
    return results(exam, [*runs, *kept.values()])


def _read_runs(
    exam: Exam,
    paths: Sequence[Path],
    model: str,
    cutoff: str,
    budget: str,
    tell: Callable[[str], None],
) -> list[Run]:
    files = [read_replies(path) for path in dict.fromkeys(paths)]
    for replies in files:
        for note in replies.notes:
            tell(note)
    names = Counter((replies.model, replies.budget) for replies in files)
    by_run: dict[tuple[str, str], list[Replies]] = {}
    for each in files:
        own_name = each.model if names[each.model, each.budget] == 1 else each.source
        by_run.setdefault((model or own_name, budget or each.budget), []).append(each)
    items = {item.id: item for item in exam.items}
    withdrawn = {erratum.id for erratum in exam.manifest.withdrawn} if exam.manifest else set()
    return [
        make_run(run_name(name, thinking), parts, items, withdrawn, cutoff, thinking)
        for (name, thinking), parts in by_run.items()
    ]
