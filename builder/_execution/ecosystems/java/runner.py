"""Runs a version's tests in a new JVM, with a launcher for their framework."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial

import msgspec
from msgspec.structs import replace

from builder._execution import sandbox
from builder._execution.checkout import ROOT, read_text
from builder._execution.ecosystem import Project, Request, Selection
from builder._execution.ecosystems import compiled
from builder._execution.ecosystems.compiled import EXCHANGE, Batch, CompiledRunner, Launch
from builder._execution.ecosystems.java import sources
from builder._execution.ecosystems.java.build import Build, Suite
from builder._execution.ecosystems.java.javac import LAUNCHERS, Javac
from builder._execution.ecosystems.java.jdk import QUICK
from builder._execution.errors import SetupError
from builder._execution.failures import last_words
from builder._execution.reports import Event
from builder._execution.sandbox import View
from builder._execution.scratch import scratch_folder
from builder._records import digest

_JACOCO = ("org.jacoco:org.jacoco.agent:0.8.14:runtime", "org.jacoco:org.jacoco.core:0.8.14")
# Options that choose a collector or a heap would clash with ours.
_UNWANTED = re.compile(r"-XX:\+Use\w+GC|-Xms.*|-javaagent:.*jacoco.*")

# A suite, and the launcher of some of its tests.
Target = tuple[Suite, str]


class JavaRunner(CompiledRunner[Target]):
    traces = True

    def __init__(self, project: Project, build: Build, selections: list[Selection]) -> None:
        super().__init__(project)
        self._build, self._selections = build, selections
        self._javac = Javac(project, build, self.cleanup)
        self._launchers: dict[tuple[Target, bool], list[str]] = {}
        jars = sorted({entry for suite in build.suites for entry in suite.classpath})
        self.environment = f"jdk{build.jdk.version}-{digest(jars)[:12]}"

    def selections(self) -> list[Selection]:
        return self._selections

    def targets(self, path: str) -> Iterable[Target]:
        suites = [each for each in self._build.suites if f"{ROOT}/{path}" in each.tests.sources]
        return [
            (suite, launcher_for(self.checkout.text(path), suite.classpath)) for suite in suites[:1]
        ]

    def compile_fix(self) -> None:
        """The main code and the changed tests, for a build that has compiled nothing."""
        for each in self._build.compilations:
            self._javac.compile(each.sources, each.options, each.classpath, each.output)
        for selection in self._selections[:1]:
            for (suite, _), files in self.by_target(selection.files).items():
                self._javac.tests(suite, files)

    def build(self, target: Target, files: Sequence[str], request: Request) -> Launch:
        suite, launcher = target
        self._javac.tests(suite, files)
        classpath = [
            *self._javac.overlay(suite),
            *suite.classpath,
            *self._launcher(target, trace=False),
        ]
        options = [
            *QUICK,
            "-ea",
            *(each for each in suite.options if not _UNWANTED.fullmatch(each)),
        ]
        selection = request.selection
        classes = {sources.class_name(path, self.checkout.text(path)): path for path in files}
        wanted = [f"class\t{name}\t{path}" for name, path in classes.items()]
        wanted += [f"test\t{test}" for test in selection.tests]
        wanted += [f"method\t{name}" for name in selection.names]
        traced = self._traced() if request.trace else {}
        if traced:
            with suppress(SetupError):  # Without JaCoCo the tests still run.
                tracer = self._launcher(target, trace=True)
                agent = next(entry for entry in tracer if entry.endswith("-runtime.jar"))
                packages = {re.sub(r"[^/]*$", "*", place).replace("/", ".") for place in traced}
                options.append(
                    f"-javaagent:{agent}=output=none,includes={':'.join(sorted(packages))}"
                )
                classpath, wanted = tracer + classpath, [*wanted, "trace"]
        view = View(variables={**suite.variables, "CLASSPATH": ":".join(classpath)})
        table = "".join(f"{place}\t{path}\n" for place, path in traced.items())
        return partial(
            self._launch, ["java", *options, launcher], view, suite.folder, wanted, table
        )

    def _launcher(self, target: Target, *, trace: bool) -> list[str]:
        """Our classes, and the libraries that the build tool would add for a run."""
        if (target, trace) not in self._launchers:
            suite, launcher = target
            coordinates = _JACOCO if trace else missing_libraries(launcher, suite.classpath)
            libraries = self._build.libraries(coordinates) if coordinates else []
            output = self._javac.folder(f"launcher-{len(self._launchers)}")
            files = [
                f"{LAUNCHERS}/{name}.java"
                for name in ("BuilderEvents", "BuilderTracer" if trace else launcher)
            ]
            self._javac.compile(files, ["-proc:none"], [*libraries, *suite.classpath], output)
            self._launchers[target, trace] = [output, *libraries]
        return self._launchers[target, trace]

    def _traced(self) -> dict[str, str]:
        """Each source file of the project, by its package's folder and its name."""
        compilations = [*self._build.compilations, *(each.tests for each in self._build.suites)]
        paths = [path.removeprefix(f"{ROOT}/") for each in compilations for path in each.sources]
        return {
            sources.class_name(path, self.checkout.text(path)).replace(".", "/") + ".java": path
            for path in reversed(paths)
        }

    def _launch(
        self,
        command: Sequence[str],
        view: View,
        folder: str,
        wanted: Sequence[str],
        traced: str,
        done: Collection[str],
        seconds: float,
    ) -> Batch:
        with scratch_folder() as exchange:
            lines = [*wanted, *(f"done\t{test}" for test in done)]
            (exchange / "wanted").write_text("\n".join(lines), encoding="utf-8")
            (exchange / "traced").write_text(traced, encoding="utf-8")
            view |= View(writable={EXCHANGE: exchange}, variables={"BUILDER_EXCHANGE": EXCHANGE})
            ended = sandbox.run(command, self._javac.view | view, seconds=seconds, folder=folder)
            events = list(self._events(read_text(exchange, "events.jsonl")))
        if events and events[-1].kind == "finished":
            return Batch(events, ended)
        return Batch(events, ended, last_words(ended.output) or f"exit status {ended.code}")

    def _events(self, text: str) -> Iterable[Event]:
        for line in text.split("\n"):
            with suppress(msgspec.DecodeError, ValueError):
                event = msgspec.json.decode(line, type=Event)
                # The launcher gives the number of the line that failed.
                path, number = event.test.partition("::")[0], int(event.line or 0)
                yield replace(
                    event, line=compiled.line_at(self.checkout, path, number) if number else ""
                )


def launcher_for(text: str, classpath: Iterable[str]) -> str:
    jars = " ".join(classpath)
    if "org.testng" in text or "junit" not in jars:
        return "BuilderTestNG"
    is_old = re.search(r"import +(org\.junit\.(Test|\*|runner)|junit\.framework\.TestCase)\b", text)
    is_platform = "junit-platform-commons" in jars and (not is_old or "junit-vintage" in jars)
    return "BuilderPlatform" if is_platform else "BuilderJUnit4"


def missing_libraries(launcher: str, classpath: Iterable[str]) -> list[str]:
    """JUnit's launcher and engine have to be of the same version as its other parts."""
    versions = dict(re.findall(r"/(junit-[a-z-]+)-(\d[\w.-]*)\.jar", " ".join(classpath)))
    parts = {
        "org.junit.platform:junit-platform-launcher": "junit-platform-commons",
        "org.junit.jupiter:junit-jupiter-engine": "junit-jupiter-api",
    }
    return [
        f"{part}:{versions[like]}"
        for part, like in parts.items()
        if launcher == "BuilderPlatform"
        and like in versions
        and part.partition(":")[2] not in versions
    ]
