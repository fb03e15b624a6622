"""Runs a mined project's tests in a sandbox. No other package runs anyone's code."""

from builder._execution import ecosystems
from builder._execution.baseline import baseline, with_code
from builder._execution.doctests import adds_doctest
from builder._execution.ecosystems.recipe import check_recipe
from builder._execution.environments import Environments
from builder._execution.errors import DeadlineError, InstallError, SetupError
from builder._execution.proof import is_final, prove
from builder._execution.sandbox import require_sandbox
from builder._execution.scratch import require_room
from builder._execution.watchdog import cpu_seconds, stopping_at
from builder._execution.workspace import NO_RECIPE, Workspace, open_workspace

# Raise this when a change would make the same tests give another proof.
VERSION = 2
LANGUAGES = frozenset(language for each in ecosystems.ALL for language in each.LANGUAGES)

__all__ = [
    "LANGUAGES",
    "NO_RECIPE",
    "VERSION",
    "DeadlineError",
    "Environments",
    "InstallError",
    "SetupError",
    "Workspace",
    "adds_doctest",
    "baseline",
    "check_recipe",
    "cpu_seconds",
    "is_final",
    "open_workspace",
    "prove",
    "require_room",
    "require_sandbox",
    "stopping_at",
    "with_code",
]
