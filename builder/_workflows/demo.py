"""Puts the demo's repository where `mine` can read it."""

from pathlib import Path

from builder import _demo
from builder._files import cache_folder
from builder._folders import staged
from builder._history.writing import write_repository
from builder._records import digest


def demo_repository() -> Path:
    """Kept in the cache, so that `verify` and `release` can read it again."""
    commits = list(_demo.commits())
    folder = cache_folder() / "demo" / digest(commits) / "shop"
    if not folder.exists():
        with staged(folder) as staging:
            write_repository(staging, commits)
    return folder
