"""From a regression test to variations and grids of its inputs. The caller runs them."""

from builder._scenarios.grids import grids
from builder._scenarios.listings import Change, Version
from builder._scenarios.variations import Survey, survey, variations

__all__ = ["Change", "Survey", "Version", "grids", "survey", "variations"]
