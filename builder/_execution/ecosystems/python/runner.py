"""Runs a Python project's tests with pytest, which also runs unittest's, Django's and doctests."""

import re
from collections import Counter
from pathlib import Path, PurePosixPath

from msgspec.structs import astuple, replace

from builder import _limits
from builder._execution.checkout import ROOT
from builder._execution.ecosystem import Project, Request, Runner, Selection
from builder._execution.exchange import WarmProcess
from builder._execution.reports import Report
from builder._execution.sandbox import View
from builder._execution.selection import holds_tests, usual_selections
from builder._execution.versions import decoded
from builder._syntax import line_hunks

_DRIVER = "/scratch/driver"
_START = (
    f"import sys; sys.path.insert(1, {_DRIVER!r}); from builder_driver.server import main;"
    " del sys.path[1]; main()"
)
# A warm server costs about as much as this many runs from a cold one.
_RUNS_BEFORE_WARM = 3
_WARM_SERVERS = 3
_DOCTEST_FILES = 3
_TEST_NAME = re.compile(r"test.*\.py|.*_tests?\.py")
_TEST_CODE = re.compile(r"(?m)^\s*(async )?def test|^class \w+\(.*Test")


class Pytest(Runner):
    imports = traces = runs_programs = True

    def __init__(self, project: Project, view: View, folder: str, environment: str) -> None:
        self._project, self._checkout, self.environment = project, project.checkout, environment
        self._folder = str(PurePosixPath(ROOT, folder))
        self.view = view | View(
            readable={f"{_DRIVER}/builder_driver": Path(__file__).with_name("driver")},
            writable={"/env/bytecode": project.environments.shared("bytecode", project.repo)},
            variables={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )
        self._cold: dict[int, WarmProcess] = {}
        # By test files and repeat. None where the fix does not run warm as it does cold.
        self._warm: dict[tuple[tuple[str, ...], int], WarmProcess | None] = {}
        self._asked = Counter[tuple[tuple[str, ...], int]]()

    def selections(self) -> list[Selection]:
        found = usual_selections(self._project, self._is_runnable)
        doctests = self._project.inline_files
        return found + [Selection(files=(path,)) for path in doctests[:_DOCTEST_FILES]]

    def run(self, request: Request) -> Report:
        if (report := self._run_warm(request)) and (report.outcomes or report.timed_out):
            return report
        if request.repeat not in self._cold:
            self._cold[request.repeat] = self._server(request.repeat)
        return self._ask(self._cold[request.repeat], request)

    def close(self) -> None:
        for server in filter(None, (*self._cold.values(), *self._warm.values())):
            server.close()

    def _is_runnable(self, path: str) -> bool:
        text = self._checkout.text(path)
        if not path.endswith(".py"):
            return path.endswith((".txt", ".rst")) and bool(re.search(r"(?m)^\s*>>> ", text))
        is_test = _TEST_NAME.fullmatch(PurePosixPath(path).name) or _TEST_CODE.search(text)
        return holds_tests(path) and bool(is_test)

    def _server(self, repeat: int) -> WarmProcess:
        view = self.view | View(variables={"PYTHONHASHSEED": str(repeat)})
        return WarmProcess(["python", "-c", _START], view, self._folder)

    def _ask(self, server: WarmProcess, request: Request, swaps: object = None) -> Report:
        return server.run(
            request,
            warm=swaps is not None,
            swaps=swaps,
            changed=list(self._checkout.changes),
            doctests=not set(request.selection.files).isdisjoint(self._project.inline_files),
        )

    def _run_warm(self, request: Request) -> Report | None:
        selection = request.selection
        key = (selection.files, request.repeat)
        if selection.names or selection.mentions or (swaps := self._swaps(selection)) is None:
            return None
        if selection.tests:  # A server that has collected more files serves as well.
            wider = (each for each, server in self._warm.items() if server and each[1] == key[1])
            key = next((each for each in wider if set(key[0]) <= set(each[0])), key)
        self._asked[key] += 1
        if key not in self._warm and self._asked[key] > _RUNS_BEFORE_WARM:
            for other in [other for other in self._warm if self._warm[other]][_WARM_SERVERS - 1 :]:
                if server := self._warm.pop(other):
                    server.close()
            self._warm[key] = self._server(request.repeat)
        if not (server := self._warm.get(key)):
            return None
        if not server.is_running and not self._warm_up(server, key[0], request.selection.tests):
            server.close()
            self._warm[key] = None
            return None
        return self._ask(server, request, swaps)

    def _warm_up(self, server: WarmProcess, files: tuple[str, ...], tests: tuple[str, ...]) -> bool:
        """Collects the fix's tests, and tells whether the chosen ones pass in a fork."""
        changes = self._checkout.changes
        whole = Request(
            selection=Selection(files=files),
            seconds=_limits.TEST_SECONDS,
            test_seconds=_limits.ONE_TEST_SECONDS,
        )
        self._checkout.switch({})
        try:
            report = self._ask(server, whole, {})
            if report.lost or report.load_error or not server.is_running:
                return False
            if not tests:
                return True
            chosen = replace(whole, selection=Selection(files=files, tests=tests))
            return set(self._ask(server, chosen, {}).names("passed")) == set(tests)
        finally:
            self._checkout.switch(changes)

    def _swaps(self, selection: Selection) -> dict[str, object] | None:
        """The fix's text of each changed module, and the edits to it."""
        swaps: dict[str, object] = {}
        for path, content in self._checkout.changes.items():
            if path not in selection.programs:
                old, new = decoded(path, self._checkout.fixed(path)), decoded(path, content)
                if old is None or new is None or not path.endswith(".py"):
                    return None
                swaps[path] = (old, [*map(astuple, line_hunks(old.split("\n"), new.split("\n")))])
        return swaps
