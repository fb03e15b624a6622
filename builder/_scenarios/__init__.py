"""From a regression test to variations and grids of its inputs. The caller runs them."""

from builder._scenarios.comparisons import Comparer
from builder._scenarios.grids import grids
from builder._scenarios.listings import Change, Version
from builder._scenarios.variations import Survey, survey, variations

__all__ = ["Change", "Comparer", "Survey", "Version", "grids", "survey", "variations"]
