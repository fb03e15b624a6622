"""Progress on stderr: bars on a terminal, and only warnings elsewhere."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

import click

from builder._terminal import printable
from builder._workers.progress import Progress

if TYPE_CHECKING:
    import rich.progress

_MOST_WARNINGS = 10


class Tally(Progress):
    """Counts the work done in this run, and prints the first few warnings."""

    def __init__(self) -> None:
        self.done = Counter[str]()
        self.warnings = 0

    def advance(self, unit: str, count: int) -> None:
        self.done[unit] += count

    def note(self, message: str) -> None:
        self.show(printable(message))

    def warn(self, message: str) -> None:
        self.warnings += 1
        if self.warnings <= _MOST_WARNINGS:
            self.show(f"Warning: {printable(message)}")

    def show(self, line: str) -> None:
        click.echo(line, err=True)


class _Bars(Tally):
    """One bar for each unit of work."""

    def __init__(self, bars: "rich.progress.Progress") -> None:
        super().__init__()
        self._bars = bars
        self._expected = Counter[str]()
        self._ids: dict[str, rich.progress.TaskID] = {}

    def expect(self, unit: str, count: int) -> None:
        self._expected[unit] += count
        self.advance(unit, 0)

    def advance(self, unit: str, count: int) -> None:
        super().advance(unit, count)
        if unit not in self._ids:
            self._ids[unit] = self._bars.add_task(unit.capitalize())
        self._bars.update(self._ids[unit], completed=self.done[unit], total=self._expected[unit])

    def show(self, line: str) -> None:
        self._bars.console.out(line, highlight=False)


@contextmanager
def showing_progress() -> Iterator[Tally]:
    with _bars() if sys.stderr.isatty() else nullcontext(Tally()) as tally:
        yield tally
    if tally.warnings > _MOST_WARNINGS:
        click.echo(f"Warning: {tally.warnings - _MOST_WARNINGS:,} more like these.", err=True)


@contextmanager
def _bars() -> Iterator[Tally]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bars:
        yield _Bars(bars)
