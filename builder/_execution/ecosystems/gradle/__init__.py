"""Gradle projects whose tests are in Java."""

from contextlib import ExitStack
from functools import partial

from builder._execution.ecosystem import Project, Runner, Selection
from builder._execution.ecosystems.compiled import BuildError
from builder._execution.ecosystems.gradle import command, layout
from builder._execution.ecosystems.gradle.scripts import NAMES, Scripts
from builder._execution.ecosystems.java import sources
from builder._execution.ecosystems.java.jdk import Jdk, with_jdk
from builder._execution.ecosystems.java.runner import JavaRunner
from builder._execution.errors import InstallError, SetupError
from builder._execution.sandbox import View

NAME = "gradle"
LANGUAGES: tuple[str, ...] = ("java",)
_SETTINGS = ("settings.gradle", "settings.gradle.kts")


def owns(project: Project) -> bool:
    return project.checkout.nearest(project.sources[0], *_SETTINGS, *NAMES) is not None


def indexes() -> tuple[View, list[str]]:
    """None without starting Gradle. A recipe gets Maven's, which Gradle uses too."""
    return View(), []


def set_up(project: Project) -> Runner:
    """Gradle is started only if need be: it takes longer than a proof, and needs every plugin."""
    checkout, source = project.checkout, project.sources[0]
    root = checkout.nearest(source, *_SETTINGS)
    root = (checkout.nearest(source, *NAMES) if root is None else root) or ""
    scripts, selections = Scripts(checkout, root), sources.selections(project)
    files = [path for selection in selections[:3] for path in selection.files]
    release = scripts.release({layout.module_of(path) for path in (source, *files)})
    try:
        plain = partial(_without_gradle, project, scripts, selections, files)
        return with_jdk(project, max(8, release), plain)
    except SetupError as first:
        try:
            build = command.build(project, root or ".", files, release)
        except InstallError as error:
            output = f"{error.output}\nWithout Gradle, {first}"
            raise InstallError(error.detail, output) from error
        return JavaRunner(project, build, selections)


def _without_gradle(
    project: Project, scripts: Scripts, selections: list[Selection], files: list[str], jdk: Jdk
) -> Runner:
    """Raises an InstallError unless the main code and the changed tests compile."""
    runner = JavaRunner(project, layout.build(project, scripts, files, jdk), selections)
    with ExitStack() as cleanup:
        cleanup.callback(runner.close)
        try:
            runner.compile_fix()
        except BuildError as error:
            raise InstallError(str(error), error.output) from error
        cleanup.pop_all()
    return runner
