"""Builds one test program at a time, and runs its cases, or else CTest's tests of it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

import msgspec

from builder import _limits
from builder._execution.ecosystem import Project, Request, Selection
from builder._execution.ecosystems import compiled
from builder._execution.ecosystems.cmake.configuration import BUILD, Program, configure
from builder._execution.ecosystems.compiled import Batch, CompiledRunner, Launch
from builder._execution.ecosystems.file_times import FileTimes
from builder._execution.reports import Event
from builder._execution.selection import usual_selections
from builder._records import digest

_DIAGNOSTIC = r"^\S+:\d+:\d+: (?:fatal )?error: .*|undefined reference to .*"
_GOOGLETEST = re.compile(r"(?m)^(?:TYPED_)?TEST(?:_[FP])?\(\s*(\w+),\s*(\w+)\s*\)")
_CATCH = re.compile(r'(?m)^TEST_CASE(?:_METHOD|_FIXTURE)?\((?:\w+,)?\s*"([^"\\]+)"')
_NOISE = re.compile(
    r"(?m)^(?:\[[ =\w-]{10}\]|Note: Google|Running main|Filters:|Randomness|Run with -\?"
    r"|\[doctest\]|[-=~.]{20}|test cases:|assertions:|Test project|Internal ctest|\s*Start +\d+:"
    r"|\d+/\d+ Test |\d+% tests|Total Test|Errors while|\S+ is a Catch).*\n?"
    r"|^\S+:\d+: ?|(?s:The following tests FAILED.*)"
)
_SKIPPED = re.compile(
    r"No tests? (ran|cases matched|were found)|\*\*\*(Not Run|Skipped)|test cases: 0 "
    r"|\[  PASSED  \] 0 tests\.\n(?!\[  F)"
)
_FAILURE_LINES = 30
# The target that builds everything, for tests that are scripts or data.
_EVERYTHING = Program("all", "", frozenset())


class _Property(msgspec.Struct):
    name: str
    value: object


class _Test(msgspec.Struct):
    name: str
    command: list[str] = []
    properties: list[_Property] = []


class _Listing(msgspec.Struct):
    tests: list[_Test]


class CMakeRunner(CompiledRunner[Program]):
    def __init__(self, project: Project, cache: Path) -> None:
        super().__init__(project)
        (cache / "build").mkdir(exist_ok=True)
        self._times = FileTimes(self.checkout, cache / "times.json")
        self._view, self._programs = configure(project, cache / "build")
        self.environment = f"cmake-{digest(sorted(each.name for each in self._programs))[:12]}"

    def selections(self) -> list[Selection]:
        """At the last, CTest's tests that are named after a changed file, or else all of them."""
        usual = usual_selections(self.project, lambda path: self.targets(path) != [_EVERYTHING])
        return compiled.distinct([*usual[:4], Selection(files=("CMakeLists.txt",))])

    def targets(self, path: str) -> list[Program]:
        return [each for each in self._programs if path in each.sources][:1] or [_EVERYTHING]

    def build(self, target: Program, files: Sequence[str], request: Request) -> Launch:
        self._times.update()
        command = ["cmake", "--build", BUILD, "--parallel", "2", "--target", target.name]
        compiled.compile_with(command, self._view, BUILD, _DIAGNOSTIC)
        registered, selection = self._registered(), request.selection
        stems = {
            PurePosixPath(path).stem for path in (files if target.path else self.project.test_files)
        }
        own = [each for each in registered if target.path in each.command or each.name in stems]
        commands: dict[str, list[str]] = {}
        for path in files if target.path else ():
            commands |= {
                f"{path}::{name}": [target.path, case]
                for name, case in cases(self.checkout.text(path))
            }
        if not commands:
            for test in own or registered * (not target.path):
                exactly = "^" + re.sub(r"\W", lambda found: f"\\{found[0]}", test.name) + "$"
                commands[f"{files[0]}::{test.name}"] = [
                    "ctest",
                    "--test-dir",
                    BUILD,
                    "--output-on-failure",
                    "-R",
                    exactly,
                ]
        if target.path and not commands:
            commands = {f"{files[0]}::{target.name}": [target.path]}
        if selection.tests:
            commands = {test: each for test, each in commands.items() if test in selection.tests}
        elif selection.names:
            commands = {
                t: each for t, each in commands.items() if t.endswith(selection.names)
            } or commands
        folders = [
            str(p.value) for test in own for p in test.properties if p.name == "WORKING_DIRECTORY"
        ]
        return partial(self._launch, commands, folders[0] if folders else BUILD)

    def _registered(self) -> list[_Test]:
        command = ["ctest", "--show-only=json-v1"]
        output = compiled.run_verbose(command, self._view, _limits.BUILD_SECONDS, BUILD).output
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(output[output.find("{") :], type=_Listing).tests
        return []

    def _launch(
        self,
        commands: Mapping[str, Sequence[str]],
        folder: str,
        done: Collection[str],
        seconds: float,
    ) -> Batch:
        pending = {test: command for test, command in commands.items() if test not in done}
        return compiled.run_each(pending, verdict, self._view, seconds, folder)


def cases(text: str) -> Iterable[tuple[str, str]]:
    """The cases of GoogleTest, Catch or doctest in a file, each with the argument that runs it."""
    for suite, name in _GOOGLETEST.findall(text):
        patterns = (f"{suite}.{name}", f"*/{suite}.{name}/*", f"{suite}/*.{name}")
        yield f"{suite}.{name}", f"--gtest_filter={':'.join(patterns)}"
    for name in _CATCH.findall(text):
        if "doctest" in text:
            yield name, "--test-case=" + name.replace(",", r"\,")
        else:
            yield name, re.sub(r"[][,*~]", r"\\\g<0>", name)


def verdict(test: str, status: int, output: str) -> Event:
    if _SKIPPED.search(output):
        return Event("skipped", test)
    if not status:
        return Event("passed", test)
    lines = _NOISE.sub("", output).strip().split("\n")[-_FAILURE_LINES:]
    signal = re.search(r"\*\*\*Exception: ([A-Za-z ]+[A-Za-z])", output)
    return Event(
        "failed", test, "\n".join(lines) or (signal[1] if signal else f"exit status {status}")
    )
