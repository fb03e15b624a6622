"""Reads git histories. No other package calls git, and this one never writes to a user's."""

from builder._history.credits import defect_license, defect_license_texts, under_its_license
from builder._history.earlier import stood_before
from builder._history.graph import Step
from builder._history.locations import (
    absolute,
    distinct_locations,
    is_url,
    public_url,
    released_name,
    without_credentials,
)
from builder._history.process import GitError, require_git
from builder._history.repository import Placed, Repository, open_repository
from builder._history.traces import Traces, traces_of
from builder._history.upstream import first_commit, is_private, standing

__all__ = [
    "GitError",
    "Placed",
    "Repository",
    "Step",
    "Traces",
    "absolute",
    "defect_license",
    "defect_license_texts",
    "distinct_locations",
    "first_commit",
    "is_private",
    "is_url",
    "open_repository",
    "public_url",
    "released_name",
    "require_git",
    "standing",
    "stood_before",
    "traces_of",
    "under_its_license",
    "without_credentials",
]
