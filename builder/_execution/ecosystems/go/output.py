"""Reads what a Go test binary prints under -test.v=test2json, and its coverage profile."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import pairwise

from builder._execution.ecosystems.compiled import Batch
from builder._execution.failures import last_words
from builder._execution.reports import Event
from builder._execution.sandbox import Exit

_MARK = re.compile(r"\x16 *(?:(?:===|---) ([A-Z]+):? *(\S*)|(PASS|FAIL)$).*\n?", re.MULTILINE)
_CRASH = re.compile(r"(?ms)^(?:panic|fatal error): .*?(?=^\[signal |^\n|\Z)")
_PLACE = re.compile(r"(?m)^ {4}([\w.-]+\.go):(\d+): ?")
_NOISE = re.compile(
    r" \[recovered.*(?:\n\tpanic: .*)?"
    # What testify adds to a message.
    r"|^\s*Error Trace:.*(?:\n[ \t]+/.*)*\n?|^\s*Test: +\t.*\n?|^ {4,8}(?:\t {12}\t|\t)?",
    re.MULTILINE,
)
_BLOCK = re.compile(r"(?m)^(.+)/([^/]+\.go):(\d+)\.\d+,(\d+)\.\d+ \d+ [1-9]\d*$")


def read_batch(ended: Exit, ids: Mapping[str, str], line_at: Callable[[str, int], str]) -> Batch:
    """`ids` has the id of each test function. Subtests count as parts of theirs."""
    events: list[Event] = []
    printed: defaultdict[str, str] = defaultdict(str)
    results: dict[str, str] = {}
    running, is_complete, name = "", False, ""
    for mark, following in pairwise([*_MARK.finditer(ended.output), None]):
        assert mark
        word, name = mark[1], mark[2] or ""
        printed[name] += ended.output[mark.end() : following.start() if following else None]
        is_complete |= bool(mark[3])
        if word in ("PASS", "FAIL", "SKIP"):
            results[name] = word
        if name in ids and word != "NAME":
            running = name if word in ("RUN", "CONT") else ""
    crashes = [] if is_complete else _CRASH.findall(ended.output)
    for name, result in results.items():
        if not (test := ids.get(name.partition("/")[0])):
            continue
        if result == "FAIL":
            has_parts = any(n.startswith(f"{name}/") and results[n] == "FAIL" for n in results)
            if not has_parts:
                # A panic is printed last, after the names of all the tests that it ends.
                is_last = crashes and name == _last_failure(results)
                text = _CRASH.split(printed[name])[0] if crashes else printed[name]
                text += crashes[0] if is_last else ""
                events.append(_failure(test, name, text, ended.output if is_last else "", line_at))
        elif name in ids:
            events.append(Event("passed" if result == "PASS" else "skipped", test))
    if running:
        events.append(Event("started", ids[running]))
    if is_complete:
        return Batch(events, ended)
    cause = crashes[0] if crashes else last_words(printed[running] if running else ended.output)
    return Batch(events, ended, _tidy(cause) or f"exit status {ended.code}")


def _last_failure(results: Mapping[str, str]) -> str:
    """The innermost of the tests that ended last."""
    *earlier, last = results
    while earlier and earlier[-1].startswith(f"{last}/") and results[earlier[-1]] == "FAIL":
        last = earlier.pop()
    return last


def _failure(
    test: str, name: str, text: str, stack: str, line_at: Callable[[str, int], str]
) -> Event:
    path = test.partition("::")[0]
    place = re.search(
        rf"\b{re.escape(path.rpartition('/')[2])}:(\d+)", stack.rpartition("\npanic: ")[2] or text
    )
    subtest = name.partition("/")[2]
    text = f"{subtest}: {_tidy(text)}" if subtest else _tidy(text)
    return Event("failed", test, text, line_at(path, int(place[1])) if place else "")


def _tidy(text: str) -> str:
    return _NOISE.sub("", _PLACE.sub("", re.sub("[\x0e\x0f]", "", text))).strip()


def read_profile(text: str, folders: Mapping[str, str]) -> dict[str, tuple[int, ...]]:
    """`folders` has each import path's place in the repository."""
    lines: defaultdict[str, set[int]] = defaultdict(set)
    for package, name, first, last in _BLOCK.findall(text):
        if package in folders and int(last) < 1_000_000:
            path = f"{folders[package]}/{name}".lstrip("/")
            lines[path].update(range(int(first), int(last) + 1))
    return {path: tuple(sorted(numbers)) for path, numbers in lines.items()}
