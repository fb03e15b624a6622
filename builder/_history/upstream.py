"""What a repository is now, whatever it was when it was mined."""

from collections.abc import Collection

from builder._history.clones import Clone
from builder._history.locations import is_url
from builder._history.process import run, stream
from builder._history.repository import Repository


def standing(repository: Repository, commits: Collection[str]) -> set[str]:
    """Those that a branch still holds. Git keeps a purged commit's objects for weeks."""
    if not repository.head:
        return set()
    listing = (f"--git-dir={repository.git_dir}", "rev-list", "--branches", repository.head, "--")
    return set(commits).intersection(line.decode() for line in stream(*listing, separator=b"\n"))


def is_private(location: str) -> bool | None:
    """Whether a URL took credentials to read, or None if that is not known. A folder takes none."""
    return Clone(location).is_private if is_url(location) else False


def first_commit(repository: Repository) -> str:
    if not repository.head:
        return ""
    roots = ("rev-list", "--first-parent", "--max-parents=0", repository.head, "--")
    return run(f"--git-dir={repository.git_dir}", *roots)
