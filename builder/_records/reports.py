"""report.json: what became of every commit in a store."""

from builder._records.base import Record


class RepositoryReport(Record, frozen=True, kw_only=True):
    """One repository's commits. Each is kept, or dropped for one reason."""

    repo: str
    commits: int
    kept: int
    dropped: dict[str, int]


class Failure(Record, frozen=True, kw_only=True, order=True):
    """A repository that could not be mined to its end."""

    # As it was given, without credentials.
    location: str
    message: str


class Report(Record, frozen=True, kw_only=True):
    """The whole store, over all runs. Only `failed` is about the last run alone."""

    schema_version: int = 1
    seed: int
    commits: int
    # Each kept commit is one row of defects.jsonl.
    kept: int
    dropped: dict[str, int]
    # Dropped fixes with a test, from which `verify` has yet to try to untangle a defect.
    waiting: int = 0
    defects_by_language: dict[str, int]
    defects_with_items: int
    items: int
    items_by_task: dict[str, int]
    repositories: tuple[RepositoryReport, ...]
    failed: tuple[Failure, ...]
