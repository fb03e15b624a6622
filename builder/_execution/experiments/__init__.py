"""Alters the code that some tests run, and records which then fail. For the hard tier."""

from builder._execution.experiments.designing import conduct
from builder._execution.experiments.plans import Plan

__all__ = ["Plan", "conduct"]
