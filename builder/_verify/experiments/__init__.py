"""Alters the code that one test runs, and records how the test then ends. For the hard tier."""

from builder._verify.experiments.designing import conduct
from builder._verify.experiments.plans import Plan

__all__ = ["Plan", "conduct"]
