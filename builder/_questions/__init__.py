"""Makes multiple-choice questions from a defect, its context and its evidence."""

from builder._mutants.slips import slips_in
from builder._questions.items import build_items
from builder._questions.symptoms import failing_tests
from builder._questions.unported import untried_versions

# Raise this whenever the same defect would get other items.
VERSION = 7

__all__ = ["VERSION", "build_items", "failing_tests", "slips_in", "untried_versions"]
