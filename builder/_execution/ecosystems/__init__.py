"""One module for each way of building and testing a project."""

from contextlib import suppress

from builder._execution.ecosystem import Ecosystem
from builder._execution.ecosystems import cargo, cmake, go, gradle, maven, node, python
from builder._execution.errors import SetupError
from builder._execution.sandbox import View

# Where two own a project, the earlier one runs it.
ALL: tuple[Ecosystem, ...] = (python, node, go, cargo, maven, gradle, cmake)


def every_index() -> tuple[View, list[str]]:
    """For a recipe, which may call any installer."""
    view, urls = View(), list[str]()
    for ecosystem in ALL:
        with suppress(SetupError):
            settings, more = ecosystem.indexes()
            view, urls = view | settings, urls + more
    return view, urls
