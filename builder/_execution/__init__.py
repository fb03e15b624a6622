"""Runs a mined project's tests in a sandbox. No other package runs anyone's code."""

from builder._execution.environments import Environments
from builder._execution.experiments import Plan
from builder._execution.proving import can_run, is_current, prove
from builder._execution.recipe_tests import check_recipe
from builder._execution.sandbox import require_sandbox

__all__ = [
    "Environments",
    "Plan",
    "can_run",
    "check_recipe",
    "is_current",
    "prove",
    "require_sandbox",
]
