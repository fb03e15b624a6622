"""A pytest plugin that picks tests, and reports how each ended. The project chooses the pytest."""

from __future__ import annotations

import inspect
import linecache
import os
import re
import sys
import traceback
import unittest
import unittest.util
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest
from _pytest import nodes

from . import bytecode, programs
from .events import ROOT, describe, emit, emitted
from .guards import HungError, guarded

_OPTIONS = (
    "-p no:unraisableexception -p no:faulthandler -p no:randomly -p no:random_order -p no:xdist"
    " -p no:pytest_cov -p no:sugar -p no:rerunfailures -o cache_dir=/tmp/pytest-cache"
    " -o required_plugins= -o minversion=0 -o strict=false -o strict_markers=false"
    " -o strict_config=false -W ignore::pytest.PytestWarning --tb=no -qq"
    " --continue-on-collection-errors"
)
# The project's own `addopts` hold, apart from those that would stop, skip or rewrite tests.
_UNWANTED = re.compile(
    r"--strict(-markers|-config)?|--(pdb|trace|lf|last-failed|sw|stepwise|snapshot-update)"
    r"|--(flake8|mypy|ruff|ruff-format|black|isort|pylint|pycodestyle|pydocstyle|mccabe)"
)
_names: dict[int, str] = {}

bytecode.cache_assertions()
# Both values in full on one line, in place of clipped values and a diff.
vars(unittest.util)["_MAX_LENGTH"] = 600
setattr(unittest.TestCase, "_diffThreshold", 0)  # noqa: B010
setattr(unittest.TestCase, "_truncateMessage", lambda _, text, diff: text.split("\n")[0])  # noqa: B010
# Formatting a traceback takes longer than most tests, and nobody reads it.
setattr(nodes.Node, "_repr_failure_py", lambda *_, **__: "failed")  # noqa: B010


def collect(request: dict[str, Any], then: Callable[[Any], None]) -> None:
    """Starts pytest, and hands its session over once the tests are collected."""
    files = [ROOT + path for path in request["selection"]["files"]]
    options = _OPTIONS.split() + ["--doctest-modules", "--doctest-glob=*.md"] * request["doctests"]
    pytest.main([*options, *files], plugins=[_Plugin(request["selection"], files, then)])


def run(session: Any, request: dict[str, Any]) -> None:
    """Never returns, since pytest's own ending only costs time."""
    selection = request["selection"]
    programs.run(request)
    items = [] if selection["programs"] else _chosen(session.items, selection)
    for item, following in zip(items, [*items[1:], None]):
        with suppress(HungError), guarded(_name(item), request):
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        if request["until_failure"] and emitted & {"failed", "hung"}:
            break
    emit("finished")
    os._exit(0)


def _name(item: Any) -> str:
    if id(item) not in _names:
        path = str(getattr(item, "path", None) or item.fspath)
        _names[id(item)] = f"{path[len(ROOT) :]}::{item.nodeid.partition('::')[2]}"
    return _names[id(item)]


def _chosen(items: list[Any], selection: dict[str, Any]) -> list[Any]:
    if tests := set(selection["tests"]):
        return [item for item in items if _name(item) in tests]
    if selection["names"] or selection["mentions"]:
        return [item for item in items if _is_named(item, selection)]
    return items


def _is_named(item: Any, selection: dict[str, Any]) -> bool:
    if item.name.partition("[")[0].rpartition(".")[2] in selection["names"]:
        return True
    code = getattr(inspect.unwrap(getattr(item, "function", None) or print), "__code__", None)
    words = [item.name, *(word for word in getattr(code, "co_consts", ()) if isinstance(word, str))]
    return any(mention in word for mention in selection["mentions"] for word in words)


def _failure(item: Any, error: Any) -> tuple[str, str]:
    """The text of a failure, and the test's line at which it arose."""
    error = (getattr(error, "failures", None) or [error])[0] if hasattr(item, "dtest") else error
    if hasattr(item, "dtest") and hasattr(error, "example"):
        got = error.got if hasattr(error, "got") else describe(error.exc_info[1])
        want = error.example.want.strip() or "nothing"
        return f"Expected: {want}\nGot: {got.strip() or 'nothing'}", error.example.source.strip()
    path = ROOT + _name(item).partition("::")[0]
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == path]
    return describe(error), linecache.getline(path, lines[-1]).strip() if lines else ""


class _Plugin:
    def __init__(
        self, selection: dict[str, Any], files: list[str], then: Callable[[Any], None]
    ) -> None:
        self._selection, self._files, self._then = selection, files, then
        self._wanted = {part for test in selection["tests"] for part in re.split(r"::|\[", test)}

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(
        self, early_config: Any, parser: Any, args: list[str]
    ) -> Iterator[None]:
        vars(early_config.known_args_namespace).update(strict_config=False)
        outcome: Any = yield
        if outcome.excinfo:
            error = outcome.excinfo[1]
            emit("unloadable", text=describe(error.__cause__ or error))
            return
        # Options of plugins that are not installed, such as those for coverage.
        unknown = parser.parse_known_and_unknown_args(args)[1]
        args[:] = [arg for arg in args if arg not in unknown and not _UNWANTED.fullmatch(arg)]

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: Any) -> None:
        config.args = list(self._files)
        options = {"maxfail": 0, "pyargs": False, "ignore": None, "ignore_glob": None}
        vars(config.option).update(options, markexpr="", keyword="", deselect=None)
        if "hypothesis" in sys.modules:
            settings = sys.modules["hypothesis"].settings
            steady = {"derandomize": True, "database": None, "deadline": None}
            settings.register_profile("builder", settings.default, **steady)
            settings.load_profile("builder")

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, name: str, obj: object) -> list[Any] | None:
        """Collecting a large file's other tests would take longer than running the wanted ones."""
        names = self._selection["names"] if not self._selection["mentions"] else ()
        if self._selection["programs"]:
            return []
        if inspect.isfunction(obj) and names and name not in names:
            return []
        is_test = inspect.isclass(obj) or inspect.isfunction(obj)
        return [] if is_test and self._wanted and name not in self._wanted else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        for item in session.items:
            _name(item)  # Once, and not in every fork.
        self._then(session)

    @pytest.hookimpl(tryfirst=True)
    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> list[str]:
        first, second = vars(unittest.util)["_common_shorten_repr"](left, right)
        return [f"{first} {op} {second}"]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Iterator[None]:
        """Sees each phase of each test, and each subtest."""
        outcome: Any = yield
        report = outcome.get_result()
        error = call.excinfo and call.excinfo.value
        if report.failed and isinstance(error, SyntaxError) and _is_module(error.filename):
            emit("unloadable", _name(item), describe(error))  # A module that is imported late.
        elif report.failed and call.excinfo:
            text, line = _failure(item, error)
            emit(
                "hung" if text.startswith("Failed: Timeout") else "failed",
                _name(item),
                text,
                line=line,
            )
        elif report.passed and report.when == "call":
            emit("passed", _name(item))
        elif report.skipped:
            emit("skipped", _name(item))

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            error = call.excinfo.value
            emit("unloadable", text=describe(error.__cause__ or error))


def _is_module(path: str | None) -> bool:
    return bool(path and path.startswith(ROOT) and Path(path).is_file())
