"""Rust packages and workspaces."""

from contextlib import ExitStack

from builder._execution.ecosystem import Project, Runner
from builder._execution.ecosystems.cargo.registry import indexes
from builder._execution.ecosystems.cargo.runner import CargoRunner

__all__ = ["LANGUAGES", "NAME", "indexes", "owns", "set_up"]

NAME = "cargo"
LANGUAGES: tuple[str, ...] = ("rust",)


def owns(project: Project) -> bool:
    return project.checkout.nearest(project.sources[0], "Cargo.toml") is not None


def set_up(project: Project) -> Runner:
    with ExitStack() as cleanup:
        cache = cleanup.enter_context(project.environments.cache(NAME, project.repo))
        runner = CargoRunner(project, cache)
        runner.cleanup.push(cleanup.pop_all())
        return runner
