"""A pytest plugin for experiments on a few tests: it traces their run, or screens many versions.

It runs inside the sandbox, beside builder_reporter.
"""

import __future__

import gc
import json
import os
import signal
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any

import pytest
from builder_reporter import describe

_FOLDER = Path(os.environ["BUILDER_EXPERIMENT"])
_ORDER = json.loads((_FOLDER / "order.json").read_text(encoding="utf-8"))
# Opened now, since tests may replace `open`.
_ENDINGS = (_FOLDER / "endings.jsonl").open("a", encoding="utf-8", errors="replace", buffering=1)
_TRACE = (_FOLDER / "trace.json").open("w", encoding="utf-8")
_ROOT = f"{Path.cwd()}/"
_SCREEN_SECONDS, _WAITING_SECONDS = 20, 10
# No reader could follow a test that calls the project's functions more often.
_TEST_CALLS, _SURVEY_CALLS = 40_000, 500_000
_LEAST_CPU_SECONDS, _CPU_FACTOR = 0.3, 3

_endings: list[dict[str, str]] = []
_data_files: list[str] = []


class _Tracer:
    """Notes the project's lines that run, other than on import, and the classes of `self`."""

    def __init__(self, *, notes_lines: bool = True) -> None:
        self.notes_lines = notes_lines
        self.lines: dict[str, set[int]] = defaultdict(set)
        self.types: dict[int, type] = {}
        # Functions, by their path and first line.
        self.calls: Counter[tuple[str, int]] = Counter()
        self.run_on_import: set[tuple[str, int]] = set()
        self.imports = 0

    def on_call(self, frame: FrameType, *_: object) -> Any:
        code = frame.f_code
        if code.co_name == "<module>":
            self.imports += 1
            frame.f_trace_lines = False
            return self._on_import
        if not code.co_filename.startswith(_ROOT):
            return None
        if self.imports:
            self.run_on_import.add(_place(code))
            return None
        self.calls[_place(code)] += 1
        if not self.notes_lines:
            return None
        if code.co_argcount and code.co_varnames[0] in ("self", "cls"):
            receiver = frame.f_locals.get(code.co_varnames[0])
            kind: Any = receiver if issubclass(type(receiver), type) else type(receiver)
            self.types[id(kind)] = kind
        return self._on_line

    def _on_import(self, frame: FrameType, event: str, _: object) -> Any:
        self.imports -= event == "return"
        return self._on_import

    def _on_line(self, frame: FrameType, *_: object) -> Any:
        if frame.f_lineno:
            self.lines[frame.f_code.co_filename.removeprefix(_ROOT)].add(frame.f_lineno - 1)
        return self._on_line

    def classes(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        used = self.types.values()
        for kind in {base for each in used for base in (*each.__mro__, *type(each).__mro__)}:
            path = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
            if path.startswith(_ROOT):
                found[path.removeprefix(_ROOT)].append(kind.__qualname__)
        return found

    def follow(self, item: Any, label: str) -> bool:
        """False if Python switched the tracer off, as it does when the stack is full."""
        threading.settrace(self.on_call)
        sys.settrace(self.on_call)
        _run(item, label)
        is_whole = sys.gettrace() == self.on_call
        sys.settrace(None)
        return is_whole


def _place(code: CodeType) -> tuple[str, int]:
    return code.co_filename.removeprefix(_ROOT), code.co_firstlineno - 1


def _note_data(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and isinstance(arguments[0], str | Path):
        path = str(Path(arguments[0]).absolute())
        if path.startswith(_ROOT) and not path.endswith(".py") and ".pyc" not in path:
            _data_files.append(path)


_loading = _Tracer(notes_lines=False)
if _ORDER["kind"] == "survey":
    sys.addaudithook(_note_data)
    sys.settrace(_loading.on_call)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(call: Any) -> Iterator[None]:
    outcome: Any = yield
    report = outcome.get_result()
    if report.failed and call.excinfo and call.excinfo.errisinstance(RecursionError):
        _endings.append({"kind": "unloadable"})  # Undecided, since it cannot be traced.
    elif report.failed and call.excinfo:
        _endings.append({"kind": "failed", "text": describe(call.excinfo.value)[:20_000]})
    elif report.passed and report.when == "call":
        _endings.append({"kind": "passed"})


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: Any) -> bool:
    sys.settrace(None)
    items = {item.nodeid: item for item in session.items}
    if _ORDER["kind"] == "run":
        for case, item in items.items():
            _run(item, case)
    else:
        (_screen if _ORDER["kind"] == "screen" else _trace)(items)
    return True


def _run(item: Any, label: str) -> bool:
    """Whether it failed. Of several failures, as subtests have, the first is reported."""
    _endings.clear()
    item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
    for ending in sorted(_endings, key=lambda each: each["kind"] == "passed")[:1]:
        _ENDINGS.write(json.dumps({**ending, "test": label}, ensure_ascii=False) + "\n")
    return any(each["kind"] != "passed" for each in _endings)


def _trace(items: dict[str, Any]) -> None:
    whole: dict[str, _Tracer] = {}
    is_survey, calls = _ORDER["kind"] == "survey", 0
    for case, item in items.items():
        tracer = _Tracer()
        _data_files.clear()
        # A prompt shows no data file.
        is_whole = tracer.follow(item, case) and not _data_files
        calls += sum(tracer.calls.values())
        if is_whole and (sum(tracer.calls.values()) <= _TEST_CALLS or not is_survey):
            whole[case] = tracer
        # The first is the regression test, without which the rest are of no use.
        if is_survey and (calls > _SURVEY_CALLS or not whole):
            break
    unsteady = defaultdict(list)
    for path, line in _unsteady(items, whole) if is_survey else ():
        unsteady[path].append(line)
    traced = {
        case: {"lines": tracer.lines, "classes": tracer.classes(), "unsteady": unsteady}
        for case, tracer in whole.items()
    }
    _TRACE.write(json.dumps(traced, default=list))
    _TRACE.flush()


def _unsteady(items: dict[str, Any], tracers: dict[str, _Tracer]) -> set[tuple[str, int]]:
    """The functions that run on import or fill a cache. Screening cannot judge a slip in them."""
    found = {*_loading.run_on_import, *_loading.calls}
    for case, first in tracers.items():
        again = _Tracer(notes_lines=False)
        again.follow(items[case], "again")
        found |= first.run_on_import
        found |= {place for place, count in first.calls.items() if count != again.calls[place]}
    return found


def _screen(items: dict[str, Any]) -> None:
    """Swapping code in a forked process is some twenty times as fast as starting pytest anew."""
    for item in items.values():
        _run(item, "loading")
    functions = defaultdict(list)
    for each in gc.get_objects():
        if type(each) is FunctionType and each.__code__.co_filename.startswith(_ROOT):
            functions[_place(each.__code__)].append(each)
    for swap in _ORDER["shared"]:
        _replace(functions[swap["path"], swap["line"]], swap["text"])
    gc.freeze()

    def attempt(label: str, version: dict[str, Any], cpu_seconds: float) -> float:
        if not (child := os.fork()):
            try:
                signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
                signal.alarm(_WAITING_SECONDS)
                for swap in version["swaps"]:
                    _replace(functions[swap["path"], swap["line"]], swap["text"])
                failures = 0
                for case in version["cases"]:
                    if failures <= version["most_failures"]:
                        failures += _run(items[case], f"{label} {case}")
            finally:
                os._exit(0)
        usage = os.wait4(child, 0)[2]
        return usage.ru_utime + usage.ru_stime

    unchanged = {"swaps": [], "cases": items, "most_failures": len(items)}
    allowed = max(_LEAST_CPU_SECONDS, _CPU_FACTOR * attempt("timing", unchanged, _WAITING_SECONDS))
    deadline = time.monotonic() + _SCREEN_SECONDS
    for number, version in enumerate(_ORDER["versions"]):
        if time.monotonic() < deadline:
            attempt(str(number), version, allowed)


def _replace(functions: list[FunctionType], text: str) -> None:
    """Raises if the text cannot stand in for the functions, which leaves its version undecided."""
    old = functions[0].__code__
    owners = old.co_qualname.split(".")[:-1]
    # A method needs a class around it for `super()` and for private names.
    source = f"class {owners[-1]}:\n{text}" if owners else text
    flags = old.co_flags & __future__.annotations.compiler_flag
    code = compile(source, old.co_filename, "exec", flags, dont_inherit=True)
    for name in (*owners[-1:], old.co_name):
        [code] = [c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name]
    for function in functions:
        function.__code__ = code
