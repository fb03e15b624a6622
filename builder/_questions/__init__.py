"""Makes multiple-choice questions from a defect, its context and its evidence."""

from builder._mutants.slips import slips_in
from builder._questions.items import build_items, untried_versions
from builder._questions.symptoms import failing_tests

# Raise this whenever the same defect would get other items.
VERSION = 6

__all__ = ["VERSION", "build_items", "failing_tests", "slips_in", "untried_versions"]
