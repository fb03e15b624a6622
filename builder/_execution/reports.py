"""What one run of a project's tests reported."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Literal
from xml.etree import ElementTree

from builder._execution.failures import clean, last_words
from builder._execution.sandbox import Exit
from builder._records import Record
from builder._records.runs import Outcome, Reached

# Running out of space says nothing about the code. Nor does a limit on the clock, which a busy
# machine can pass.
_EXHAUSTED = re.compile(
    r"MemoryError|No space left on device|ENOSPC|Timeout of \d+ms exceeded|Exceeded timeout of"
    r"|(?i:test|hook) timed out|Failed: Timeout|TimeoutExpired|timed out after \d"
)
# What may differ in a test's name from run to run: its parameters, or a number or an id.
_UNSTEADY = re.compile(r"\[.*\]$|\b[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4}\b|\w*\d\w*(?!.*::)")
_FAILURES_SHOWN = 3


class Event(Record, frozen=True):
    """A line that a reporter writes. A test has several if it has subtests."""

    kind: Literal[
        "started", "passed", "failed", "skipped", "hung", "observed", "unloadable", "reached",
        "finished",
    ]  # fmt: skip
    test: str = ""
    # The failure, or what a program returned.
    text: str = ""
    # The line of the test that failed.
    line: str = ""
    # Lines that ran, by file. With no test named, they count for all.
    reached: Mapping[str, tuple[int, ...]] | None = None


class Report(Record, frozen=True, kw_only=True, dict=True):
    # In the order in which they ran. A test that was skipped is not among them.
    outcomes: Mapping[str, Outcome] = {}
    reached: Mapping[str, Reached] = {}
    skipped: tuple[str, ...] = ()
    # Why some code did not load or compile.
    load_error: str = ""
    # Whether that is the bug at work, so that the tests which did not load have failed.
    is_raised: bool = False
    # Why the tests that have no outcome show nothing.
    lost: str = ""
    # Whether the run as a whole passed its limit on time.
    timed_out: bool = False
    # How long the tests took, apart from any build, where the runner knows.
    seconds: float = 0
    # The end of what was printed, for the log.
    output: str = ""

    def names(self, *statuses: str) -> list[str]:
        return [name for name, outcome in self.outcomes.items() if outcome.status in statuses]

    def outcome(self, test: str) -> Outcome:
        """A test may be named as in `by_position`."""
        if found := self.outcomes.get(self.resolved(test)):
            return found
        if self.load_error:
            return Outcome(status="failed" if self.is_raised else "broken", text=self.load_error)
        return Outcome(status="unknown", text=self.lost)

    def resolved(self, test: str) -> str:
        return test if test in self.outcomes else self.by_position.get(test, test)

    @cached_property
    def by_position(self) -> dict[str, str]:
        """The tests, under names that hold for those whose own names change from run to run."""
        seen, names = Counter[str](), {}
        for test in self.outcomes:
            stem = _UNSTEADY.sub(lambda found: "[...]" if found[0][0] == "[" else "...", test)
            seen[stem] += 1
            names[f"{stem} #{seen[stem]}"] = test
        return names


def summarise(events: Iterable[Event], ended: Exit | None = None) -> Report:
    """A test fails if any part of it does. One that was running when time ran out has hung."""
    ended = ended or Exit(0, "", "")
    by_test: defaultdict[str, list[Event]] = defaultdict(list)
    for event in events:
        by_test[event.test].append(event)
    load_errors = [
        clean(event.text) or last_words(ended.output) or "an error"
        for each in by_test.values()
        for event in each
        if event.kind == "unloadable"
    ]
    common = by_test.pop("", [])
    outcomes = {test: found for test, each in by_test.items() if (found := _outcome(each))}
    running = [test for test, each in by_test.items() if each[-1].kind == "started"]
    if ended.exceeded == "time" and len(running) == 1:
        outcomes[running[0]] = Outcome(status="hung")
    reached = {test: _reached([*by_test[test], *common]) for test in outcomes}
    return Report(
        outcomes=outcomes,
        reached={test: lines for test, lines in reached.items() if lines is not None},
        skipped=tuple(
            t for t in by_test if t not in outcomes and "skipped" in {e.kind for e in by_test[t]}
        ),
        load_error=min(load_errors, default=""),
        lost=f"they passed the limit on {ended.exceeded}" if ended.exceeded else "",
        timed_out=ended.exceeded == "time",
        output=ended.output,
    )


def _outcome(events: list[Event]) -> Outcome | None:
    kinds = {event.kind: event for event in events}
    failures = [event for event in events if event.kind == "failed"]
    if "unloadable" in kinds:
        return None
    if "hung" in kinds:
        return Outcome(status="hung")
    if exhausted := [event for event in failures if _EXHAUSTED.search(event.text[:300])]:
        return Outcome(status="unknown", text=clean(exhausted[0].text))
    if failures:
        texts = sorted({clean(event.text) for event in failures})[:_FAILURES_SHOWN]
        text, line = clean("\n\n".join(texts)), clean(failures[0].line)
        return Outcome(status="failed", text=text, line=line)
    if "observed" in kinds:
        return Outcome(status="passed", text=kinds["observed"].text)
    return Outcome(status="passed") if "passed" in kinds else None


def _reached(events: list[Event]) -> Reached | None:
    traces = [event.reached for event in events if event.reached is not None]
    lines: defaultdict[str, set[int]] = defaultdict(set)
    for trace in traces:
        for path, numbers in trace.items():
            lines[path].update(numbers)
    return {path: tuple(sorted(lines[path])) for path in sorted(lines)} if traces else None


def read_junit(text: str) -> Iterator[Event]:
    for case in ElementTree.fromstring(text).iter("testcase"):
        group, name = case.get("classname", ""), case.get("name", "")
        test = f"{group}::{name}" if group else name
        faults = [*case.findall("failure"), *case.findall("error")]
        for fault in faults:
            kind, message = fault.get("type", ""), fault.get("message", "")
            # How pytest and gotestsum report code that does not load.
            if message == "collection failure" or "[build failed]" in (fault.text or ""):
                yield Event("unloadable", test, last_words(fault.text or ""))
                continue
            if message.lower() in ("", "failed", "failure"):
                message = fault.text or case.findtext("system-out", "")
            yield Event("failed", test, message if kind in message else f"{kind}: {message}")
        if not faults and case.find("skipped") is None:
            yield Event("passed", test)
