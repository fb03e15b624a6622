"""Names the licence of a file at a commit. When in doubt, it is unknown."""

from builder._history.licenses.folders import Snapshot
from builder._history.licenses.terms import license_of, license_texts

__all__ = ["Snapshot", "license_of", "license_texts"]
