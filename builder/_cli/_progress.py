"""Progress on stderr: bars on a terminal, and warnings or plain lines elsewhere."""

import sys
import threading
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
_SILENCE_SECONDS = 60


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


class _Lines(Tally):
    """For a log: a line for each piece of slow work, and the totals now and then."""

    def __init__(self) -> None:
        super().__init__()
        self._expected = Counter[str]()

    def expect(self, unit: str, count: int) -> None:
        self._expected[unit] += count
        if count and unit != "defects":
            self.show_totals()

    def tell(self, line: str) -> None:
        self.show(printable(line))

    def show_totals(self) -> None:
        totals = [
            f"{self.done[unit]:,} of {n:,} {unit}" for unit, n in [*self._expected.items()] if n
        ]
        self.show(f"Done: {', '.join(totals) or 'nothing yet'}.")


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
def showing_progress(*, lines: bool = False) -> Iterator[Tally]:
    """`lines` is for work so slow that a silent log would look like a hang."""
    plain = _lines() if lines else nullcontext(Tally())
    with _bars() if sys.stderr.isatty() else plain as tally:
        yield tally
    if tally.warnings > _MOST_WARNINGS:
        click.echo(f"Warning: {tally.warnings - _MOST_WARNINGS:,} more like these.", err=True)


@contextmanager
def _lines() -> Iterator[Tally]:
    tally, ended = _Lines(), threading.Event()

    def report() -> None:
        while not ended.wait(_SILENCE_SECONDS):
            tally.show_totals()

    threading.Thread(target=report, daemon=True).start()
    try:
        yield tally
    finally:
        ended.set()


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
