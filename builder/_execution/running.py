"""What the ways of running tests share: what is asked of them, and what they report."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, Protocol

import msgspec

from builder._execution import sandbox
from builder._execution.checkout import ROOT, read_text
from builder._execution.failures import clean, last_words
from builder._execution.scratch import scratch_folder
from builder._records import CaseResult, Record

# vitest loads a file from outside the project only if it lies in a node_modules folder.
REPORTERS = "/scratch/node_modules/reporters"
_EXCHANGE = "/scratch/exchange"
# Running out of time or space says nothing about the code.
_EXHAUSTED = re.compile(
    r"MemoryError|No space left on device|ENOSPC|Timeout of \d+ms exceeded|Exceeded timeout of"
    r"|(?i:test|hook) timed out|Failed: Timeout|TimeoutExpired|timed out after \d"
)
_FAILURES_SHOWN = 3


class Selection(Record, frozen=True, kw_only=True):
    """The tests to run. A runner that cannot be so exact runs more."""

    files: tuple[str, ...]
    # Exactly these, as an earlier run named them.
    tests: tuple[str, ...] = ()
    # Or else those with one of these names, or that mention one of these data files.
    names: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()


class Report(Record, frozen=True, kw_only=True):
    """One run. A test that was skipped, or ran out of time or memory, is not in `cases`."""

    cases: Mapping[str, CaseResult] = {}
    # Why some code did not load or compile.
    load_error: str = ""
    # Whether a test ran out of time or space.
    exhausted: bool = False
    # Why the run as a whole shows nothing.
    lost: str = ""

    def names(self, *, passed: bool) -> set[str]:
        return {name for name, case in self.cases.items() if case.passed == passed}


class Runner(Protocol):
    def run(self, selection: Selection, seconds: float) -> Report: ...


class Event(Record, frozen=True):
    """A line that a reporter writes. A test has several if it has subtests."""

    kind: Literal["passed", "failed", "unloadable", "finished"]
    test: str = ""
    text: str = ""


def summarise(events: Iterable[Event], output: str = "") -> Report:
    """A test fails if any part of it does. `output` explains a load error that has no text."""
    failures: dict[str, set[str]] = {}
    undecided, load_errors, exhausted = set(), [], False
    for event in events:
        if _EXHAUSTED.search(event.text[:300]):
            undecided.add(event.test)
            exhausted = True
        elif event.kind == "unloadable":
            load_errors.append(clean(event.text) or output or "an error")
            undecided.add(event.test)
        elif event.kind == "failed":
            failures.setdefault(event.test, set()).add(clean(event.text))
        elif event.kind == "passed":
            failures.setdefault(event.test, set())
    cases = {}
    for test in sorted(failures.keys() - undecided):
        text = clean("\n\n".join(sorted(failures[test])[:_FAILURES_SHOWN]))
        cases[test] = CaseResult(test=test, passed=not failures[test], failure=text)
    return Report(cases=cases, load_error=min(load_errors, default=""), exhausted=exhausted)


def run_reported(
    command: Sequence[str], view: sandbox.View, selection: Selection, seconds: float
) -> Report:
    """Runs a test framework that has one of our reporters plugged in."""
    with scratch_folder() as exchange:
        (exchange / "selection.json").write_bytes(msgspec.json.encode(selection))
        view |= sandbox.View(
            readable={REPORTERS: Path(__file__).with_name("reporters")},
            writable={_EXCHANGE: exchange},
            variables={"BUILDER_EXCHANGE": _EXCHANGE},
        )
        ended = sandbox.run(command, view, seconds=seconds, folder=ROOT)
        lines = read_text(exchange, "events.jsonl")
    if ended.exceeded:
        return Report(lost=f"they passed the limit on {ended.exceeded}")
    try:
        events = msgspec.json.Decoder(Event).decode_lines(lines)
    except msgspec.DecodeError:
        return Report(lost="their report cannot be read")
    if not any(event.kind in ("finished", "unloadable") for event in events):
        return Report(lost=last_words(ended.output) or f"exit status {ended.code}")
    return summarise(events, last_words(ended.output))
