"""Isolates the defect that a fix commit removed."""

from builder._defects.drops import DROP_REASONS
from builder._defects.isolate import changed_sources, isolate, may_be_untangled, screen

# Raise this whenever the same commit would give another result.
VERSION = 9

__all__ = ["DROP_REASONS", "VERSION", "changed_sources", "isolate", "may_be_untangled", "screen"]
