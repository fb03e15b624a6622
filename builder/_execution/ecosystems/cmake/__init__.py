"""C and C++ projects that CMake builds, with the libraries that this machine has."""

from contextlib import ExitStack

from builder._execution.ecosystem import Project, Runner
from builder._execution.ecosystems.cmake.runner import CMakeRunner
from builder._execution.sandbox import View

NAME = "cmake"
LANGUAGES: tuple[str, ...] = ("c", "cpp")


def owns(project: Project) -> bool:
    return project.checkout.nearest(project.sources[0], "CMakeLists.txt") is not None


def indexes() -> tuple[View, list[str]]:
    return View(), []


def set_up(project: Project) -> Runner:
    with ExitStack() as cleanup:
        cache = cleanup.enter_context(project.environments.cache(NAME, project.repo))
        runner = CMakeRunner(project, cache)
        runner.cleanup.push(cleanup.pop_all())
        return runner
