"""What `import builder` offers."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from builder._errors import BuilderError
from builder._history import distinct_locations
from builder._records import Defect, Item
from builder._records.reports import Report
from builder._store import Store
from builder._workflows import mine as mine_workflow

if TYPE_CHECKING:
    from builder._workflows.explain import Explanation

__all__ = ["BuilderError", "Defect", "Item", "Report", "Store", "explain", "mine"]


def mine(
    repos: str | Path | Iterable[str | Path],
    out: str | Path = "output",
    *,
    since: str | date | None = None,
    until: str | date | None = None,
    jobs: int | None = None,
    seed: int = 0,
    items: bool = True,
    scheduler: str | None = None,
) -> Report:
    """Add repositories' defects and items to the store in `out`, as `builder mine` does.

    Raises BuilderError for bad input, or if every repository fails. If only some do, the rest
    are kept and the report's `failed` lists them.
    """
    locations = distinct_locations([repos] if isinstance(repos, str | Path) else repos)
    report = mine_workflow.mine(locations, out, since, until, jobs, seed, items, scheduler)
    if locations and len(report.failed) == len(locations):
        raise BuilderError(report.failed[0].message)
    return report


def explain(repo: str | Path, commit: str) -> "Explanation":
    """Why a commit is kept or dropped, as `builder explain` says it."""
    from builder._workflows import explain as explain_workflow  # It imports every stage.

    return explain_workflow.explain(repo, [commit], with_history=True)[0]
