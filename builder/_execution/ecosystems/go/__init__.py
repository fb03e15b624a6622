"""Go modules and workspaces."""

from builder._execution.ecosystem import Project, Runner
from builder._execution.ecosystems.go.runner import GoRunner
from builder._execution.ecosystems.go.toolchain import indexes

__all__ = ["LANGUAGES", "NAME", "indexes", "owns", "set_up"]

NAME = "go"
LANGUAGES: tuple[str, ...] = ("go",)


def owns(project: Project) -> bool:
    return project.checkout.nearest(project.sources[0], "go.mod") is not None


def set_up(project: Project) -> Runner:
    return GoRunner(project)
