"""Finds the code that surrounds a defect, across files."""

from builder._defects.context.constants import constants_named_by
from builder._defects.context.gather import gather

# Raise this whenever the same defect would get another context.
VERSION = 12

__all__ = ["VERSION", "constants_named_by", "gather"]
