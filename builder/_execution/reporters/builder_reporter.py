"""A pytest plugin that runs inside the sandbox: it picks tests, and reports how each ended.

It is loaded by whichever pytest the mined project asks for, and imports nothing of ours.
"""

import inspect
import json
import os
import re
import signal
import unittest
import unittest.util
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

_EXCHANGE = Path(os.environ["BUILDER_EXCHANGE"])
_SELECTION = json.loads((_EXCHANGE / "selection.json").read_text(encoding="utf-8"))
_WANTED = {part for test in _SELECTION["tests"] for part in re.split(r"::|\[", test)}
# Opened now, since tests may replace `open`.
_EVENTS = (_EXCHANGE / "events.jsonl").open("a", encoding="utf-8", errors="replace", buffering=1)

# Both values in full on one line, in place of clipped values and a diff.
vars(unittest.util)["_MAX_LENGTH"] = 600
setattr(unittest.TestCase, "_diffThreshold", 0)  # noqa: B010
setattr(unittest.TestCase, "_truncateMessage", lambda _, text, diff: text.split("\n")[0])  # noqa: B010


def _emit(kind: str, test: str = "", text: str = "") -> None:
    event = {"kind": kind, "test": test, "text": text[:20_000]}
    _EVENTS.write(json.dumps(event, ensure_ascii=False) + "\n")


def describe(error: BaseException) -> str:
    try:
        message = str(error)
    except Exception:
        message = ""
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def _is_named(item: Any) -> bool:
    if item.name.partition("[")[0] in _SELECTION["names"]:
        return True
    code = getattr(inspect.unwrap(getattr(item, "function", print)), "__code__", None)
    words = [item.name, *(word for word in getattr(code, "co_consts", ()) if isinstance(word, str))]
    return any(mention in word for mention in _SELECTION["mentions"] for word in words)


def _name(item: Any) -> str:
    return str(item.nodeid)


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(name: str, obj: object) -> list[Any] | None:
    """Collecting a large file's other tests would take longer than running the wanted ones."""
    is_test = inspect.isclass(obj) or inspect.isfunction(obj)
    return [] if is_test and _WANTED and name not in _WANTED else None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[Any]) -> None:
    if tests := set(_SELECTION["tests"]):
        items[:] = [item for item in items if _name(item) in tests]
    elif _SELECTION["names"] or _SELECTION["mentions"]:
        items[:] = filter(_is_named, items)


@pytest.hookimpl(tryfirst=True)
def pytest_assertrepr_compare(op: str, left: object, right: object) -> list[str]:
    first, second = vars(unittest.util)["_common_shorten_repr"](left, right)
    return [f"{first} {op} {second}"]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call() -> Iterator[None]:
    """A test that loops for ever is stopped, so that the others can still give their results."""
    signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("Timeout"))
    signal.setitimer(signal.ITIMER_VIRTUAL, float(os.environ["BUILDER_TEST_CPU_SECONDS"]), 0.1)
    yield
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Iterator[None]:
    """Sees each phase of each test, and each subtest."""
    outcome: Any = yield
    report = outcome.get_result()
    error = call.excinfo and call.excinfo.value
    if report.failed and isinstance(error, SyntaxError) and Path(error.filename or "").is_file():
        _emit("unloadable", _name(item), describe(error))  # A module that is imported late.
    elif report.failed and call.excinfo:
        _emit("failed", _name(item), describe(error))
    elif report.passed and report.when == "call":
        _emit("passed", _name(item))


def pytest_exception_interact(call: Any, report: Any) -> None:
    if report.when == "collect":
        error = call.excinfo.value
        _emit("unloadable", text=describe(error.__cause__ or error))


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> Iterator[None]:
    outcome: Any = yield
    if outcome.excinfo:
        error = outcome.excinfo[1]
        _emit("unloadable", text=describe(error.__cause__ or error))


def pytest_sessionfinish(exitstatus: int) -> None:
    if exitstatus in (0, 1, 5):  # All passed, some failed, none ran.
        _emit("finished")
