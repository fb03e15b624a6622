"""Runs Gradle once, with a script that makes it say how it builds."""

import re
import shutil
from functools import partial
from pathlib import Path

import msgspec

from builder._execution import sandbox
from builder._execution.checkout import ROOT, find, read_text
from builder._execution.ecosystem import Project
from builder._execution.ecosystems.compiled import EXCHANGE, version_numbers
from builder._execution.ecosystems.java.build import LINTS, Build, Compilation, Suite
from builder._execution.ecosystems.java.jdk import QUICK, Jdk, online_options, with_jdk
from builder._execution.ecosystems.maven.command import Maven
from builder._execution.environments import Environments, install
from builder._execution.errors import InstallError
from builder._execution.sandbox import View
from builder._execution.scratch import scratch_folder
from builder._execution.toolchains import from_conda

_HOME, _INIT = "/cache/gradle", "/scratch/init.gradle"
# The oldest that has all that init.gradle calls.
_OLDEST = 7
_PROBE = (
    "repositories { mavenCentral(); gradlePluginPortal() }\nrepositories.each { println it.url }\n"
)


class _Suite(msgspec.Struct):
    arguments: list[str]
    classpath: tuple[str, ...]
    folder: str
    options: tuple[str, ...]
    variables: dict[str, str]


def build(project: Project, root: str, files: list[str], release: int) -> Build:
    """Compiles what the tests of these files need."""
    wrapper = project.checkout.text(f"{root}/gradle/wrapper/gradle-wrapper.properties")
    major = max([_OLDEST, *map(int, re.findall(r"gradle-(\d{1,2})\.", wrapper))]) if wrapper else 0
    run = partial(_build, project, _home(project.environments, major), root, files)
    return with_jdk(project, max(8 if 0 < major < 9 else 17, release), run)


def _home(environments: Environments, major: int) -> Path:
    """A Gradle of the wrapper's major version. The wrapper itself would fetch one from outside."""
    if program := shutil.which("gradle"):
        home = Path(program).resolve().parents[1]
        for jar in home.glob("lib/gradle-launcher-*.jar"):
            version = version_numbers(jar.name)[0]
            if version == major or (not major and version >= _OLDEST):
                return home
    prefix = from_conda(environments, f"gradle={major or 9}")
    return next(prefix.glob("**/lib/gradle-launcher-*.jar")).parents[1]


def _build(project: Project, home: Path, root: str, files: list[str], jdk: Jdk) -> Build:
    cache = project.environments.shared("gradle", project.repo)
    quick = View(variables={"JAVA_TOOL_OPTIONS": " ".join(QUICK)})
    tool = jdk.view | sandbox.toolchain(home) | quick
    options = " ".join(["-Xmx2g", *online_options()])
    command = ["gradle", "--no-daemon", "--quiet", "--console=plain", "--init-script", _INIT]
    command += ["--no-configuration-cache", "--no-build-cache", "--no-parallel", "--rerun-tasks"]
    command += ["--no-configure-on-demand", f"-Dorg.gradle.jvmargs={options}", ":builderDescribe"]
    variables = {
        "GRADLE_USER_HOME": _HOME,
        "BUILDER_EXCHANGE": EXCHANGE,
        "BUILDER_TESTS": "\n".join(f"{ROOT}/{path}" for path in files),
        "BUILDER_UNWANTED_OPTIONS": LINTS,
    }
    urls = _repositories(project.environments, home, tool)
    with scratch_folder() as exchange, project.environments.cache("gradle", project.repo):
        own = View(
            {_INIT: Path(__file__).with_name("init.gradle")},
            {_HOME: cache, EXCHANGE: exchange},
            variables,
        )
        try:
            install(command, tool | project.checkout.view | own, f"{ROOT}/{root}", urls)
            texts = {
                kind: [read_text(exchange, p) for p in find(exchange, f"*.{kind}")]
                for kind in ("main", "suite")
            }
            main = [msgspec.json.decode(text, type=list[str]) for text in texts["main"]]
            described = [msgspec.json.decode(text, type=_Suite) for text in texts["suite"]]
        except InstallError as error:
            cause = re.search(r"What went wrong:\n(.+(?:\n>.*)?)", error.output)
            raise InstallError(
                " ".join(cause[1].split())[:400] if cause else error.detail, error.output
            ) from error
        except msgspec.DecodeError as error:
            raise InstallError(f"Gradle's description cannot be read ({error})") from error
    suites = [
        Suite(
            Compilation.read(each.arguments),
            each.classpath,
            each.folder,
            each.options,
            each.variables,
        )
        for each in described
    ]
    maven = Maven(project, jdk)
    view = jdk.view | project.checkout.view | maven.libraries_view | View(readable={_HOME: cache})
    return Build(jdk, view, list(map(Compilation.read, main)), suites, maven.libraries)


def _repositories(environments: Environments, home: Path, tool: View) -> list[str]:
    """Gradle's own addresses for libraries and for plugins."""

    def ask(folder: Path) -> None:
        (folder / "build.gradle").write_text(_PROBE, encoding="utf-8")
        view = tool | View(writable={ROOT: folder}, variables={"GRADLE_USER_HOME": "/tmp/home"})
        output = install(["gradle", "--no-daemon", "--quiet", "--offline", "projects"], view, ROOT)
        (folder / "urls").write_text(
            " ".join(re.findall(r"(?m)^https://\S+$", output)), encoding="utf-8"
        )

    return read_text(environments.get(["gradle", str(home)], ask), "urls").split()
