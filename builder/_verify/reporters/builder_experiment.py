"""A pytest plugin for experiments on one test: it traces a run, or screens many versions.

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
_SCREEN_SECONDS, _WAITING_SECONDS = 60, 10
_LEAST_CPU_SECONDS, _CPU_FACTOR = 0.2, 4

_endings: list[dict[str, str]] = []


class _Tracer:
    """Notes the project's lines that run, other than on import, and the classes of `self`."""

    def __init__(self) -> None:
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


_loading = _Tracer()
if _ORDER["kind"] == "survey":
    sys.settrace(_loading.on_call)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(call: Any) -> Iterator[None]:
    outcome: Any = yield
    report = outcome.get_result()
    if report.failed and call.excinfo:
        _endings.append({"kind": "failed", "text": describe(call.excinfo.value)[:20_000]})
    elif report.passed and report.when == "call":
        _endings.append({"kind": "passed"})


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: Any) -> bool:
    sys.settrace(None)
    if len(session.items) == 1:
        (_screen if _ORDER["kind"] == "screen" else _trace)(session.items[0])
    return True


def _run(item: Any, label: str) -> None:
    """Of several failures, as subtests have, the first is the outcome."""
    _endings.clear()
    item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
    for ending in sorted(_endings, key=lambda each: each["kind"] != "failed")[:1]:
        _ENDINGS.write(json.dumps({**ending, "test": label}, ensure_ascii=False) + "\n")


def _trace(item: Any) -> None:
    tracer = _Tracer()
    if tracer.follow(item, "traced"):
        unsteady = _unsteady(item, tracer) if _ORDER["kind"] == "survey" else set()
        traced = {"lines": tracer.lines, "classes": tracer.classes(), "unsteady": unsteady}
        _TRACE.write(json.dumps(traced, default=list))
        _TRACE.flush()


def _unsteady(item: Any, first: _Tracer) -> set[tuple[str, int]]:
    """The functions that run on import or fill a cache. Screening cannot judge a slip in them."""
    again = _Tracer()
    again.follow(item, "again")
    cached = {place for place, count in first.calls.items() if count != again.calls[place]}
    return {*_loading.run_on_import, *_loading.calls, *first.run_on_import, *cached}


def _screen(item: Any) -> None:
    """Swapping code in a forked process is some twenty times as fast as starting pytest anew."""
    _run(item, "loading")
    functions = defaultdict(list)
    for each in gc.get_objects():
        if type(each) is FunctionType and each.__code__.co_filename.startswith(_ROOT):
            functions[_place(each.__code__)].append(each)
    gc.freeze()

    def attempt(label: str, version: list[dict[str, Any]], cpu_seconds: float) -> float:
        if not (child := os.fork()):
            try:
                signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
                signal.alarm(_WAITING_SECONDS)
                for swap in version:
                    _replace(functions[swap["path"], swap["line"]], swap["text"])
                _run(item, label)
            finally:
                os._exit(0)
        usage = os.wait4(child, 0)[2]
        return usage.ru_utime + usage.ru_stime

    allowed = max(_LEAST_CPU_SECONDS, _CPU_FACTOR * attempt("timing", [], _WAITING_SECONDS))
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
