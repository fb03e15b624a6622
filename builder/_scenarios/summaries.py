"""What is kept of a grid's table: its count, and a few lines on where the bug bites."""

import random
from collections.abc import Sequence

import numpy as np

from builder import _limits
from builder._records.grids import Condition, Example, Grid
from builder._scenarios.comparisons import Comparison
from builder._scenarios.diagram import Truths
from builder._scenarios.templates import Design

_CONDITIONS = 2


def summary(grid: Comparison, source: random.Random) -> Grid:
    design, table = grid.design, grid.table
    sums = [
        np.moveaxis(table, axis, 0).reshape(size, -1).sum(1)
        for axis, size in enumerate(table.shape)
    ]
    telling = max(range(table.ndim), key=lambda axis: sums[axis].std() * table.shape[axis])
    hole, values = design.columns[telling]
    return Grid(
        text=design.text,
        cells=design.cells,
        count=int(table.sum()),
        difficulty=grid.difficulty,
        conditions=tuple(_conditions(design, table, source)),
        hole=hole,
        counts=dict(zip(values, sums[telling].tolist(), strict=True)),
        example=_example(grid, source),
    )


def _example(grid: Comparison, source: random.Random) -> Example | None:
    cell = source.choice(np.argwhere(grid.table).tolist())
    shown = grid.part([[number] for number in cell])
    if max(len(shown.bug), len(shown.fix)) > _limits.VARIATION_RESULT_CHARACTERS:
        return None
    values = {name: column[n] for (name, column), n in zip(grid.design.columns, cell, strict=True)}
    return Example(values=values, before=shown.bug, after=shown.fix)


def _conditions(design: Design, table: Truths, source: random.Random) -> list[Condition]:
    left, conditions = table.copy(), list[Condition]()
    while left.any() and len(conditions) < _CONDITIONS:
        cells = np.argwhere(left).tolist()
        boxes = [_box(table, source.choice(cells), source) for _ in range(6)]
        box = max(boxes, key=lambda each: int(left[np.ix_(*each)].sum()))
        values = {
            name: tuple(column[n] for n in sorted(numbers))
            for (name, column), numbers in zip(design.columns, box, strict=True)
            if len(numbers) < len(column)
        }
        conditions.append(Condition(values=values, cells=int(left[np.ix_(*box)].sum())))
        left[np.ix_(*box)] = False
    return conditions


def _box(table: Truths, cell: Sequence[int], source: random.Random) -> list[list[int]]:
    """Values around a cell, for all of whose combinations the table is true."""
    box = [[number] for number in cell]
    for axis in source.sample(range(table.ndim), table.ndim):
        box[axis] = list(range(table.shape[axis]))
        others = tuple(each for each in range(table.ndim) if each != axis)
        box[axis] = np.flatnonzero(table[np.ix_(*box)].all(others)).tolist()
    return box
