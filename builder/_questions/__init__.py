"""Makes multiple-choice questions from a defect, its context and its evidence."""

from builder._questions.items import build_items, untried_versions

# Raise this whenever the same defect would get other items.
VERSION = 4

__all__ = ["VERSION", "build_items", "untried_versions"]
