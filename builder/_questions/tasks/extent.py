"""`extent`, the hard tier: for how many cells of a grid does the real patch change the result?

Nobody can try every cell, so a reader has to work out exactly when the bug bites.
"""

from collections.abc import Iterator
from functools import partial

from builder._questions import printing
from builder._questions.case import Case
from builder._questions.twin_set import Twin, TwinSet
from builder._questions.view import Draft, View
from builder._records.grids import Condition, Grid, Siblings

_INTRODUCTION = (
    "The {language} code below has a bug, and the patch after it is the fix. This test is run once"
    " for each combination of its parameters' values, before the patch and again after it."
    " `show` prints its argument in full, as Python's `repr` or Node's `util.inspect` does."
)
_CODE = (
    "The project's code before the patch. All that the test runs is here; functions that it never"
    " calls are left out."
)
_ASK = (
    "A run's result is what it prints and, if it ends in an error, the error's class (not its"
    " message). For exactly how many of the {cells:,} combinations does the patch change the"
    " result?"
)
_WRONG = "Wrong: that is the count for a grid with slightly different values."


def drafts(case: Case) -> Iterator[Draft]:
    """One set for each rung."""
    for siblings in case.table.grids if case.table else ():
        yield partial(_twin_set, case, siblings)


def _twin_set(case: Case, siblings: Siblings, _: View) -> TwinSet:
    name = case.language.name
    grids = sorted(siblings.grids, key=lambda grid: grid.count)
    files = [f"{path}:\n{printing.fenced(text, name)}" for path, text in siblings.code.items()]
    code = "\n\n".join([_CODE, *files, f"The patch:\n{printing.fenced(siblings.patch, 'diff')}"])
    # All five are about the real bug, so which is the base must say nothing of its count.
    base = case.random("extent", grids[0].text).randrange(len(grids))
    twins = (
        Twin(
            symptom=printing.fenced(grid.text, name),
            code=code,
            answer=number,
            rationales=tuple(_rationale(grid) if each is grid else _WRONG for each in grids),
            is_base=number == base,
            difficulty=grid.difficulty,
        )
        for number, grid in enumerate(grids)
    )
    return TwinSet(
        task="extent",
        tier="hard",
        introduction=_INTRODUCTION.format(language=case.language.settings.title),
        ask=_ASK.format(cells=grids[0].cells),
        choices=tuple(f"{grid.count:,}" for grid in grids),
        twins=tuple(twins),
        is_ordered=True,
        rests_on_runs=True,
    )


def _rationale(grid: Grid) -> str:
    counts = ", ".join(f"{count:,} for {value}" for value, count in grid.counts.items())
    lines = [f"Right: the result changed in {grid.count:,} runs. By {grid.hole}: {counts}."]
    for number, condition in enumerate(grid.conditions):
        cells = f"{condition.cells:,}{' more' * bool(number)}"
        lines.append(f"The bug bites wherever {_words(condition)} ({cells}).")
    if example := grid.example:
        values = ", ".join(f"{name} = {value}" for name, value in example.values.items())
        lines.append(f"With {values}, the patch turns {example.before} into {example.after}")
    return "\n".join(lines)


def _words(condition: Condition) -> str:
    return ", and ".join(
        f"{name} is {' or '.join(values)}" for name, values in condition.values.items()
    )
