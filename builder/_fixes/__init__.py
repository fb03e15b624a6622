"""Decides whether a commit fixes a bug, from its message and its change together."""

from builder._fixes.model import shipped_weights, weigh
from builder._records import Commit, Objects, Verdict

__all__ = ["VERSION", "judge"]

# Raise this whenever a verdict could change, so that stores judge their commits again.
VERSION = 8


def judge(commit: Commit, objects: Objects) -> Verdict:
    """Whether the commit repairs wrong behaviour, and the evidence for and against."""
    return weigh(commit, objects, shipped_weights())
