"""What history hands to the later stages."""

from collections.abc import Mapping
from typing import Protocol

from builder._records.base import Record


class FileChange(Record, frozen=True, kw_only=True):
    """A regular file that a commit changed. A blob is "" on the side where the file is absent."""

    old_path: str
    path: str
    old_blob: str
    blob: str


class Commit(Record, frozen=True, kw_only=True):
    """A commit, compared with its first parent. It holds no author's name or address."""

    id: str
    parents: tuple[str, ...]
    authored_at: int
    committed_at: int
    message: str
    changes: tuple[FileChange, ...]
    # The merge that brought this commit in, and how many commits that merge brought.
    merge_message: str = ""
    merge_size: int = 0


class Objects(Protocol):
    """Read access to one repository, for stages that must not call git."""

    def read(self, blob: str) -> bytes | None:
        """A file's bytes, or None if it is absent or over the size limit."""

    def files(self, commit: str) -> Mapping[str, str]:
        """The blob of every regular file at a commit, by path."""


class Verdict(Record, frozen=True, kw_only=True):
    """Whether a commit fixes a bug."""

    is_fix: bool
    probability: float
    reasons: tuple[str, ...]
