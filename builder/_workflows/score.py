"""`builder score`: scores replies, and keeps their picks in the store."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from builder._errors import BuilderError
from builder._scoring import (
    Replies,
    Results,
    Sheet,
    check_budget,
    check_cutoff,
    make_sheet,
    read_replies,
    sheet_name,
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
    sheets = _read_sheets(exam, paths, model, check_cutoff(cutoff), check_budget(budget), tell)
    kept = {sheet.model: sheet for sheet in exam.kept_sheets()}
    for number, sheet in enumerate(sheets):
        earlier = kept.pop(sheet.model, None)
        if earlier and not cutoff:
            sheets[number] = replace(sheet, cutoff=earlier.cutoff)
        try:
            if exam.store:
                verb = "Replaced" if earlier else "Kept"
                tell(f"{verb} the picks of {sheet.model} in {exam.keep(sheets[number])}")
        except BuilderError as error:
            tell(f"{error} The score is shown, but not kept.")
    return results(exam, [*sheets, *kept.values()])


def _read_sheets(
    exam: Exam,
    paths: Sequence[Path],
    model: str,
    cutoff: str,
    budget: str,
    tell: Callable[[str], None],
) -> list[Sheet]:
    files = [read_replies(path) for path in dict.fromkeys(paths)]
    for replies in files:
        for note in replies.notes:
            tell(note)
    names = Counter((replies.model, replies.budget) for replies in files)
    by_sheet: dict[tuple[str, str], list[Replies]] = {}
    for each in files:
        own_name = each.model if names[each.model, each.budget] == 1 else each.source
        by_sheet.setdefault((model or own_name, budget or each.budget), []).append(each)
    items = {item.id: item for item in exam.items}
    withdrawn = {erratum.id for erratum in exam.manifest.withdrawn} if exam.manifest else set()
    return [
        make_sheet(sheet_name(name, thinking), parts, items, withdrawn, cutoff, thinking)
        for (name, thinking), parts in by_sheet.items()
    ]
