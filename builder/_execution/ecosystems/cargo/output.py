"""Reads what a Rust test binary prints when it runs one test."""

import re
from collections.abc import Callable

from builder._execution.failures import last_words
from builder._execution.reports import Event

_COLOUR = re.compile(r"\x1b(?:\[[0-9;]*m|\(B)")
_SECTION = re.compile(r"(?ms)^---- .*? ----\n(.*?)(?=^failures:$|^test result:|\Z)")
_PANIC = re.compile(r"(?m)^thread '.*'(?: \(\d+\))? panicked at (.+):(\d+):\d+:\n")
_NOISE = re.compile(
    r"(?m)^(?:note: run with `RUST_BACKTRACE|To update snapshots|Stopped on the first|Update with "
    r"|Snapshot file:|Source:|Input file:|stored new snapshot).*\n?|[━─┬┼┴═]{8,}\n?"
)


def verdict(test: str, status: int, output: str, line_at: Callable[[str, int], str]) -> Event:
    output = _COLOUR.sub("", output)
    if not status:
        is_skipped = re.search(r"(?m)^test result: ok\. 0 passed", output)
        return Event("skipped" if is_skipped else "passed", test)
    if "has overflowed its stack" in output:
        return Event("failed", test, "stack overflow")
    section = _SECTION.search(output)
    text = section[1] if section else output
    if not (panic := _PANIC.search(text) or _PANIC.search(output)):
        text = text if section else last_words(output)
        return Event("failed", test, _NOISE.sub("", text).strip() or f"exit status {status}")
    # What was printed before a panic is only the test's chatter, unless it is a snapshot's diff.
    if panic.string is text and "Snapshot Summary" not in text:
        text = text[panic.start() :]
    path = test.partition("::")[0]
    line = line_at(path, int(panic[2])) if f"/{path}".endswith(f"/{panic[1]}") else ""
    # The place of a panic is left out, since it would point at the fault.
    return Event("failed", test, _NOISE.sub("", _PANIC.sub("panicked: ", text)).strip(), line)
