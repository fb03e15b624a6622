"""Runs a Node project's tests on whichever version stands in the checkout."""

import json
import os
import posixpath
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from builder import _limits
from builder._execution import sandbox
from builder._execution.checkout import ROOT
from builder._execution.ecosystem import Project, Request, Runner, Selection
from builder._execution.ecosystems.node import builds
from builder._execution.ecosystems.node.builds import BuildStep
from builder._execution.ecosystems.node.frameworks import TAP_OPTIONS, WARM, Launch
from builder._execution.ecosystems.node.imports import Imports
from builder._execution.ecosystems.node.packages import Package, Packages
from builder._execution.ecosystems.node.rebuilds import Rebuilds
from builder._execution.exchange import WarmProcess, run_reported
from builder._execution.reports import Report
from builder._execution.sandbox import Exit, View

_NOT_BUILT = re.compile(
    r"Cannot find (module|package)|ENOENT|MODULE_NOT_FOUND|Failed to (resolve|load)"
)
_CACHE = "/scratch/cache"
_COMPILE_CACHE = {"NODE_COMPILE_CACHE": f"{_CACHE}/v8"}
# jest keeps some memory from each run, so a warm process is replaced after this many.
_WARM_REQUESTS = 60


class NodeRunner(Runner):
    """Its first runs are on the fix, and show how much of the build the tests need."""

    imports = True

    def __init__(
        self,
        project: Project,
        packages: Packages,
        selections: list[Selection],
        launches: Mapping[str, Launch],
        build: Sequence[BuildStep],
        view: View,
    ) -> None:
        self._project, self._packages, self._selections = project, packages, selections
        self._launches, self._untried = launches, list(build)
        self._warm: dict[Launch, WarmProcess] = {}
        self._requests = 0
        self._tracked = set(packages.paths)
        self._rebuilds = Rebuilds(project.checkout, self._tracked, self._build)
        # Whether a step has been taken that could read the faulty file.
        self._is_affected = self._has_passed = False
        self.traces = self.runs_programs = not any(
            each.framework in TAP_OPTIONS for each in launches.values()
        )
        variables = {
            "BUILDER_CACHE": _CACHE,
            "BUILDER_ROOT": ROOT,
            "BUILDER_SOURCES": json.dumps(project.sources),
            "CI": "true",
            "NO_COLOR": "1",
            "TS_NODE_TRANSPILE_ONLY": "true",
            # Complaints about tsconfig.json that ts-node makes only when it does not check types.
            "TS_NODE_IGNORE_DIAGNOSTICS": "5011,5095,5101,5107,5109,5110",
        }
        # Transformed and compiled code is kept by its content, so all fixes can share it.
        cache = project.environments.shared("node code", project.repo)
        # tsx keeps its own in the temporary folder.
        tsx = project.environments.shared("tsx", project.repo)
        own = View(writable={_CACHE: cache, f"/tmp/tsx-{os.getuid()}": tsx}, variables=variables)
        self._view = view | project.checkout.view | own

    def selections(self) -> list[Selection]:
        return self._selections

    def run(self, request: Request) -> Report:
        if self._requests >= _WARM_REQUESTS:
            self.close()
        failure = self._rebuilds.update()
        self.compiles = self._rebuilds.is_needed
        if failure:
            return failure
        if self._project.checkout.changes or self._has_passed:
            return self._test(request)
        report = self._find_build(request)
        self._has_passed = bool(report.names("passed")) and not _lacks_build(report)
        return report

    def close(self) -> None:
        self._requests = 0
        while self._warm:
            self._warm.popitem()[1].close()

    def _find_build(self, request: Request) -> Report:
        """Takes one more step of the build, until the tests load."""
        source = self._project.sources[0]
        imports = Imports(self._packages)
        imported = imports.reached_from(request.selection.files)
        is_stale = builds.uses_committed_output(imports, request.selection.files, source)
        report = Report() if is_stale and self._untried else self._test(request)
        while self._untried and (is_stale or _lacks_build(report)):
            step = self._untried.pop(0)
            self._is_affected |= step.package.holds(source)
            if self._is_affected:
                self._rebuilds.add(step, is_doubted=source in imported)
                self.compiles = self._rebuilds.is_needed
            else:
                self._build(step)
            if not (is_stale and self._untried):
                self.close()
                report = self._test(request)
        return report

    def _build(self, step: BuildStep) -> Exit:
        view = self._view_in(step.package, _COMPILE_CACHE | dict(step.variables))
        folder = f"{ROOT}/{step.package.folder}"
        return sandbox.run(
            ["sh", "-c", step.text], view, seconds=_limits.BUILD_SECONDS, folder=folder
        )

    def _view_in(self, package: Package, variables: Mapping[str, str]) -> View:
        folders = PurePosixPath(package.path("package.json")).parents
        programs = tuple(f"{ROOT}/{folder / 'node_modules/.bin'}" for folder in folders)
        # Ours come last, so that a script's variables cannot replace them.
        theirs = {name: value for name, value in variables.items() if name != "PATH"}
        return View(variables=theirs) | self._view | View(programs=programs)

    def _test(self, request: Request) -> Report:
        started = time.monotonic()
        reports = [
            self._launch(launch, replace(request, selection=part))
            for launch, part in self._parts(request.selection)
        ]
        if not reports:
            return Report(lost="no test stands beside the program")
        reached = {
            test: {path: numbers for path, numbers in lines.items() if path in self._tracked}
            for report in reports
            for test, lines in report.reached.items()
        }
        if self.compiles and not any(self._project.sources[0] in each for each in reached.values()):
            reached = {}  # The build has no source maps.
        return Report(
            outcomes={test: each for report in reports for test, each in report.outcomes.items()},
            reached=reached,
            load_error=max(report.load_error for report in reports),
            lost=max(report.lost for report in reports),
            timed_out=any(report.timed_out for report in reports),
            seconds=time.monotonic() - started,
            output="\n".join(report.output for report in reports),
        )

    def _parts(self, selection: Selection) -> Iterator[tuple[Launch, Selection]]:
        """The files that are started in the same way, or each program with the test beside it."""
        groups: dict[Launch, list[str]] = {}
        for path in filter(self._launches.__contains__, selection.files):
            groups.setdefault(self._launches[path], []).append(path)
        for program, names in selection.programs.items():
            folder = posixpath.dirname(program)
            beside = [
                path
                for path in selection.files
                if path in self._launches and posixpath.dirname(path) == folder
            ]
            for path in beside[:1]:
                yield self._launches[path], Selection(files=(path,), programs={program: names})
        if not selection.programs:
            for launch, files in groups.items():
                yield launch, replace(selection, files=tuple(files))

    def _launch(self, launch: Launch, request: Request) -> Report:
        defaults = {"NODE_ENV": "test"} if launch.framework in WARM else {}
        if launch.framework in WARM or not request.trace:  # V8 counts no blocks in cached code.
            defaults |= _COMPILE_CACHE
        view = self._view_in(launch.package, defaults | dict(launch.variables))
        folder = f"{ROOT}/{launch.package.folder}"
        is_cold = launch.framework in WARM and not (
            launch in self._warm and self._warm[launch].is_running
        )
        if (
            request.selection.tests
            and request.test_seconds < _limits.ONE_TEST_SECONDS
            and not is_cold
        ):
            # Only the end of its process stops a test that loops, so that should come soon.
            limit = request.test_seconds * len(request.selection.files)
            request = replace(request, seconds=min(request.seconds, limit))
        if launch.framework not in WARM:
            return run_reported(launch.command(request), view, request, folder)
        self._requests += 1
        if launch not in self._warm:
            self._warm[launch] = WarmProcess(launch.command(), view, folder)
        return self._warm[launch].run(request)


def _lacks_build(report: Report) -> bool:
    if report.load_error or (report.lost and not report.timed_out):
        return True
    failures = [report.outcomes[test].text for test in report.names("failed")]
    return any(map(_NOT_BUILT.search, failures)) or bool(failures and not report.names("passed"))
