"""Runs a mined project's tests in a sandbox. No other package runs anyone's code."""

from builder._verify.environments import Environments
from builder._verify.experiments import Plan
from builder._verify.proving import can_run, is_current, prove
from builder._verify.recipe_tests import check_recipe
from builder._verify.sandbox import require_sandbox

__all__ = [
    "Environments",
    "Plan",
    "can_run",
    "check_recipe",
    "is_current",
    "prove",
    "require_sandbox",
]
