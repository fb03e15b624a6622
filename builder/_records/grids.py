"""Grids: scenarios with holes, and for how many fillings of those the fix changes the result."""

from builder._records.base import Record


class Condition(Record, frozen=True, kw_only=True):
    """Wherever these holes have these values, the fix changes the result."""

    values: dict[str, tuple[str, ...]]
    # The cells that it holds and no earlier condition does.
    cells: int


class Example(Record, frozen=True, kw_only=True):
    """One cell in which the fix changes the result."""

    values: dict[str, str]
    before: str
    after: str


class Grid(Record, frozen=True, kw_only=True):
    # The scenario, as a parametrised test.
    text: str
    cells: int
    # The cells in which the bug and the fix end differently.
    count: int
    # The inner nodes of the reduced decision diagram of those cells.
    difficulty: int
    # The widest conditions under which they do, widest first.
    conditions: tuple[Condition, ...]
    # The hole that says most about them, and the count for each of its values.
    hole: str
    counts: dict[str, int]
    example: Example | None = None


class Siblings(Record, frozen=True, kw_only=True):
    """Grids of one shape, whose counts differ and are close. Each cell was run twice over."""

    grids: tuple[Grid, ...]
    # For each file, all that ran in any cell and all that this names, as it stands in the bug.
    code: dict[str, str]
    # From the bug to the fix, as a unified diff.
    patch: str
