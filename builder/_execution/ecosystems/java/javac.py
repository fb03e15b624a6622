"""Compiles the tests that are wanted, and the few files in which a version differs from the fix."""

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from builder import _limits
from builder._execution import sandbox
from builder._execution.checkout import ROOT, Checkout, find
from builder._execution.ecosystem import Project
from builder._execution.ecosystems import compiled
from builder._execution.ecosystems.compiled import BuildError
from builder._execution.ecosystems.java import sources
from builder._execution.ecosystems.java.build import Build, Compilation, Suite
from builder._execution.ecosystems.java.class_file import interface
from builder._execution.ecosystems.java.jdk import TRUSTING
from builder._execution.errors import InstallError
from builder._execution.sandbox import Exit, View
from builder._execution.scratch import remove_tree, scratch_folder
from builder._records import digest

WORK, LAUNCHERS = "/scratch/work", "/scratch/launchers"
_DIAGNOSTIC = r"^\S+\.java:\d+: error: .*(?:\n.*\n.*\n  symbol: .*)?"
_LAUNCHERS = Path(__file__).with_name("launchers")
_RESOURCE = re.compile(r"(?:^|/)src/main/resources/(.+)")


class Javac:
    def __init__(self, project: Project, build: Build, cleanup: ExitStack) -> None:
        self._checkout, self._build = project.checkout, build
        self._work = Checkout(cleanup.enter_context(scratch_folder()))
        self.view = build.view | View({LAUNCHERS: _LAUNCHERS}, {WORK: self._work.folder})
        server = View(readable={"/scratch/server": _server(project, build)})
        command = [
            "java",
            *TRUSTING,
            "-Xmx2g",
            "-cp",
            "/scratch/server",
            "BuilderJavac",
            f"{WORK}/arguments",
        ]
        self._server = sandbox.Server(command, self.view | server, ROOT)
        cleanup.callback(self._server.close)
        self._tests: dict[Suite, set[str]] = {}
        self._overlays: dict[str, None] = {}

    def compile(
        self, files: Iterable[str], options: Iterable[str], classpath: Iterable[str], output: str
    ) -> None:
        words = [
            *options,
            "-g",
            "-nowarn",
            "-Xmaxerrs",
            "3",
            "-Xmaxwarns",
            "1",
            "-d",
            output,
            "-s",
            "/tmp",
        ]
        words += [
            "-sourcepath",
            "/dev/shm",
            "-cp",
            ":".join(dict.fromkeys(classpath)),
            *sorted(files),
        ]
        quoted = (word.replace("\\", "\\\\").replace('"', '\\"') for word in words)
        self._work.switch({"arguments": "".join(f'"{word}"\n' for word in quoted).encode()})
        ended = self._server.ask(_limits.BUILD_SECONDS)
        if ended.exceeded or "\njavac ended with 0\n" not in ended.output:
            output = ended.output.partition("\njavac ended with")[0]
            raise BuildError(Exit(1, output, ended.exceeded), _DIAGNOSTIC)

    def tests(self, suite: Suite, files: Sequence[str]) -> None:
        """Against the fix, and only those that the wanted tests lead to."""
        done = self._tests.setdefault(suite, set())
        wanted = {f"{ROOT}/{path}" for path in files}
        if wanted <= done:
            return
        shared = [each.tests for each in self._build.suites if each.tests.output in suite.classpath]
        texts = {path: self._text(path) for each in (suite.tests, *shared) for path in each.sources}
        output = suite.tests.output
        folders = [_relative(entry) for entry in suite.classpath if entry.startswith(f"{ROOT}/")]
        services = [
            p
            for each in folders
            for p in find(self._checkout.folder, f"{each}/META-INF/services/*")
        ]
        needed = sources.needed_by(wanted, texts, " ".join(map(self._checkout.text, services)))
        needed.update(path for path in texts if path.endswith("/package-info.java"))
        self._checkout.make_folder(_relative(output))
        try:
            self.compile(
                needed - done, suite.tests.options, (output, *suite.tests.classpath), output
            )
        except BuildError:  # A file may declare more classes than the one that it is named for.
            needed.update(suite.tests.sources)
            self.compile(
                needed - done, suite.tests.options, (output, *suite.tests.classpath), output
            )
        done.update(needed)

    def overlay(self, suite: Suite) -> list[str]:
        """What turns the fix into the checkout's version, at the head of the class path."""
        if not (version := compiled.version_of(self._checkout)):
            return []
        name = digest(version, sorted(self._tests[suite]))[:16]
        if name not in self._overlays:
            remove_tree(self._work.folder / name)
            self._fill(suite, name)
            self._overlays[name] = None
        return [f"{WORK}/{name}"]

    def _fill(self, suite: Suite, name: str) -> None:
        self._work.make_folder(name)
        changes = {path: text for path, text in self._checkout.changes.items() if text is not None}
        resources = {
            found[1]: text for path, text in changes.items() if (found := _RESOURCE.search(path))
        }
        Checkout(self._work.folder / name).switch(resources)
        changed = {f"{ROOT}/{path}" for path in changes if path.endswith(".java")}
        removed = {f"{ROOT}/{path}" for path in self._checkout.changes.keys() - changes.keys()}
        output, users = f"{WORK}/{name}", set[str]()
        for each in self._build.compilations:
            files = {path for path in changed if self._belongs(path, each)}
            classpath = (output, each.output, *each.classpath)
            if files:
                self.compile(files, each.options, classpath, output)
                users |= {sources.stem(path) for path in files if self._differs(name, path, each)}
            if users:
                # A class that was compiled against the fix would fail to link, not to compile.
                pattern = re.compile(rf"\b({'|'.join(map(re.escape, users))})\b")
                others = set(each.sources) - files - removed
                if others := {path for path in others if pattern.search(self._text(path))}:
                    self.compile(others, each.options, classpath, output)
        if users:
            tests = suite.tests
            self.compile(self._tests[suite], tests.options, (output, *tests.classpath), output)

    def _belongs(self, path: str, compilation: Compilation) -> bool:
        """A file that the fix removed goes with the others under its source folder."""
        if self._checkout.fixed(_relative(path)) is not None:
            return path in compilation.sources
        root = path.removesuffix(
            sources.class_name(path, self._text(path)).replace(".", "/") + ".java"
        )
        return any(source.startswith(root) for source in compilation.sources)

    def _differs(self, overlay: str, path: str, compilation: Compilation) -> bool:
        """Whether a file's classes offer others something else than they do in the fix."""
        place = sources.class_name(path, self._text(path)).replace(".", "/")
        if not re.fullmatch(r"[\w/]+", place):
            return True
        for found in find(self._work.folder, f"{overlay}/{place}*.class"):
            name = found.removeprefix(f"{overlay}/")
            if re.fullmatch(r"(\$[^\d$][^$]*)*\.class", name.removeprefix(place)):
                fixed = self._checkout.read(f"{_relative(compilation.output)}/{name}")
                if interface(self._work.read(found) or b"") != interface(fixed or b""):
                    return True
        return False

    def folder(self, name: str) -> str:
        self._work.make_folder(name)
        return f"{WORK}/{name}"

    def _text(self, path: str) -> str:
        return self._checkout.text(_relative(path))


def _relative(path: str) -> str:
    return path.removeprefix(f"{ROOT}/")


def _server(project: Project, build: Build) -> Path:
    def compile_server(folder: Path) -> None:
        view = build.jdk.view | View({LAUNCHERS: _LAUNCHERS}, {WORK: folder})
        command = ["javac", "-d", WORK, f"{LAUNCHERS}/BuilderJavac.java"]
        if (ended := sandbox.run(command, view, seconds=_limits.BUILD_SECONDS)).code:
            raise InstallError("javac does not run", ended.output)

    source = (_LAUNCHERS / "BuilderJavac.java").read_text(encoding="utf-8")
    return project.environments.get(["javac", build.jdk.version, source], compile_server)
