"""Builds the test binary of one package at a time, and runs it."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from posixpath import dirname

from builder._execution.checkout import ROOT, read_text
from builder._execution.ecosystem import Project, Request, Selection
from builder._execution.ecosystems import compiled
from builder._execution.ecosystems.compiled import EXCHANGE, Batch, CompiledRunner, Launch
from builder._execution.ecosystems.go import toolchain
from builder._execution.ecosystems.go.output import read_batch, read_profile
from builder._execution.environments import install
from builder._execution.reports import Event
from builder._execution.sandbox import Exit, View
from builder._execution.scratch import scratch_folder
from builder._execution.selection import usual_selections
from builder._records import digest

_BINARIES, _BUILD_CACHE, _MODULES = "/scratch/binaries", "/cache/go-build", "/cache/go-modules"
_TEST = re.compile(r"(?m)^func ((?:Test|Example|Fuzz)(?![a-z])\w*)\((?!\w+ \*testing\.M\))")
_DIAGNOSTIC = r"^\S+\.(?:go|c|h|s):\d+:.*|^.*import cycle not allowed.*"
# Tags that describe the machine or the compiler, so that setting one would be a lie.
_IMPLIED = re.compile(
    r"aix|android|darwin|dragonfly|(free|net|open)bsd|hurd|illumos|ios|js|linux|plan9|solaris|unix"
    r"|wasip\d|windows|zos|386|amd64.*|arm.*|loong64|mips.*|ppc.*|riscv.*|s390x|sparc64|wasm"
    r"|cgo|gc|gccgo|tinygo|ignore|race|[am]san|go1\..*|goexperiment\..*"
)
_TRACED_ALONE = 40
_KEPT_BINARIES = 6


class GoRunner(CompiledRunner[str]):
    """A target is a package's folder."""

    traces = True

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        files = [*project.sources, *filter(_holds_tests, project.test_files)]
        manifests = "\n".join(
            self.checkout.text(f"{self.checkout.nearest(path, name) or '.'}/{name}")
            for path in files
            for name in ("go.mod", "go.work")
        )
        self._go, version = toolchain.choose(project.environments, manifests)
        tags, experiments = build_tags(map(self.checkout.text, files))
        self._flags = ["-buildvcs=false", "-modcacherw", f"-tags={','.join(tags)}"]
        self.environment = f"{version}-{digest(manifests, tags, experiments)[:12]}"
        # Building runs none of a project's code, so all projects can share both caches.
        self._modules = project.environments.shared("go-modules")
        self._build_cache = project.environments.shared("go-build")
        variables = {
            "GOMODCACHE": _MODULES,
            "GOPROXY": "off",
            "GOEXPERIMENT": ",".join(experiments),
        }
        self._view = toolchain.view(self._go) | self.checkout.view | View(variables=variables)
        self._packages: dict[str, dict[str, str]] = {}
        for package in self.by_target(next((each.files for each in self.selections()), ())):
            self._install(package)
        self._binaries = self.cleanup.enter_context(scratch_folder())
        self._built: list[str] = []

    def selections(self) -> list[Selection]:
        """At the last, whole packages: a changed table or helper may serve any test beside it."""
        suite = list(filter(_holds_tests, self.checkout.paths()))
        packages = set(map(dirname, suite))
        found = usual_selections(self.project, _holds_tests)[:4]
        for paths in (self.project.test_files, self.project.test_files + self.project.sources):
            folders = {_nearest(path, packages) for path in paths}
            found.append(Selection(files=tuple(p for p in suite if dirname(p) in folders)))
        return compiled.distinct(found)

    def targets(self, path: str) -> Iterable[str]:
        return [dirname(path)] if self.checkout.nearest(path, "go.mod") is not None else []

    def build(self, target: str, files: Sequence[str], request: Request) -> Launch:
        packages = self._install(target)
        binary = digest(compiled.version_of(self.checkout), target, request.trace)[:16]
        if binary in self._built:
            self._built.remove(binary)
        else:
            command = ["go", "test", "-c", *self._flags, "-vet=off", "-o", f"{_BINARIES}/{binary}"]
            command += ["-gcflags=all=-dwarf=false", "-ldflags=-s -w"]
            # Optimising the package takes longer than its tests, unless they count allocations.
            if not any("Alloc" in self.checkout.text(path) for path in self.project.test_files):
                command.append("-gcflags=-dwarf=false -N -l")
            command += ["-cover", f"-coverpkg={','.join(packages)}"] * request.trace
            view = self._view | self._writing() | View(writable={_BINARIES: self._binaries})
            compiled.compile_with(command, view, f"{ROOT}/{target}", _DIAGNOSTIC)
        self._built.append(binary)
        if len(self._built) > _KEPT_BINARIES:
            (self._binaries / self._built.pop(0)).unlink(missing_ok=True)
        ids = {
            name: f"{path}::{name}"
            for path in files
            for name in _TEST.findall(self.checkout.text(path))
        }
        if tests := request.selection.tests:
            ids = {name: test for name, test in ids.items() if test in tests}
        elif names := request.selection.names:
            # A method of a suite is reached through the function that runs the suite.
            ids = {name: test for name, test in ids.items() if name in names} or ids
        if not (self._binaries / binary).exists():  # Build tags left the package no tests.
            ids = {}
        return partial(self._launch, target, binary, ids, request.trace)

    def _launch(
        self,
        target: str,
        binary: str,
        ids: dict[str, str],
        trace: bool,
        done: Collection[str],
        seconds: float,
    ) -> Batch:
        if not (names := [name for name, test in ids.items() if test not in done]):
            return Batch([], Exit(0, "", ""))
        # Tests that call `go` themselves get a build cache of their own.
        view = self._view | View(readable={_BINARIES: self._binaries, _MODULES: self._modules})
        program, folder = f"{_BINARIES}/{binary}", f"{ROOT}/{target}"
        command = [program, "-test.v=test2json", "-test.parallel=1", "-test.paniconexit0"]
        command.append(f"-test.run=^({'|'.join(names)})$")
        ended = compiled.run_verbose(command, view, seconds, folder)
        batch = read_batch(ended, ids, partial(compiled.line_at, self.checkout))
        if not trace or ended.exceeded:
            return batch
        # A profile covers a whole process, so each test runs once more, alone.
        ran = [name for name in names if any(e.test == ids[name] for e in batch.events)]
        commands = {
            name: [program, f"-test.run=^{name}$", f"-test.coverprofile=/scratch/profiles/{name}"]
            for name in ran[:_TRACED_ALONE]
        }
        with scratch_folder() as profiles:
            view |= View(writable={"/scratch/profiles": profiles})
            compiled.run_each(
                commands, lambda test, *_: Event("skipped", test), view, seconds, folder
            )
            traces = {
                name: read_profile(read_text(profiles, name), self._packages[target])
                for name in commands
            }
        reached = [
            Event("reached", ids[name], reached=lines) for name, lines in traces.items() if lines
        ]
        return Batch([*reached, *batch.events], ended, batch.crash)

    def _install(self, target: str) -> dict[str, str]:
        """Fetches the modules that a package's tests import. Returns the project's packages."""
        if target not in self._packages:
            settings, urls = toolchain.indexes(self._go)
            template = "{{if not .ForTest}}package {{.ImportPath}} {{.Dir}}{{end}}"
            command = ["go", "list", *self._flags, "-e", "-deps", "-test", "-f", template, "."]
            command = ["sh", "-c", f'"$@" >{EXCHANGE}/packages', "sh", *command]
            with scratch_folder() as exchange:
                view = self._view | self._writing() | settings | View(writable={EXCHANGE: exchange})
                install(command, view, f"{ROOT}/{target}", urls)
                listed = re.findall(
                    rf"(?m)^package (\S+) {ROOT}/?(.*)$", read_text(exchange, "packages")
                )
            self._packages[target] = {
                name: folder
                for name, folder in listed
                if not name.endswith(".test") and "vendor" not in folder.split("/")
            }
        return self._packages[target]

    def _writing(self) -> View:
        caches = {_MODULES: self._modules, _BUILD_CACHE: self._build_cache}
        return View(writable=caches, variables={"GOCACHE": _BUILD_CACHE, "GOGC": "400"})


def build_tags(texts: Iterable[str]) -> tuple[list[str], list[str]]:
    """The tags and the experiments without which these files would be left out."""
    lines = " ".join(line for text in texts for line in re.findall(r"(?m)^//go:build (.*)", text))
    refused = re.findall(r"!\s*(\([^)]*\)|[\w.]+)", lines)
    words = set(re.findall(r"[\w.]+", lines)).difference(re.findall(r"[\w.]+", " ".join(refused)))
    experiments = [word.partition(".")[2] for word in words if word.startswith("goexperiment.")]
    return sorted(word for word in words if not _IMPLIED.fullmatch(word)), sorted(experiments)


def _holds_tests(path: str) -> bool:
    return path.endswith("_test.go") and not re.search(r"(^|/)(testdata/|vendor/|[._])", path)


def _nearest(path: str, packages: Collection[str]) -> str:
    while (path := dirname(path)) and path not in packages:
        pass
    return path
