"""What a release must read from its candidates' repositories: old history, and licence texts."""

from collections import defaultdict
from collections.abc import Sequence

from builder._errors import BuilderError
from builder._history import defect_license_texts, open_repository, stood_before
from builder._records import Defect
from builder._release import Notices, Selection
from builder._store import Store
from builder._workers import open_executor
from builder._workers.progress import Progress


def consult_sources(
    store: Store, selection: Selection, jobs: int | None, progress: Progress
) -> Notices:
    """Drop the defects that are older than they look, or that cannot be credited."""
    by_repo = defaultdict(list)
    for defect in selection:
        by_repo[defect.repo].append(defect)
    notices: Notices = {}
    progress.expect("sources", len(by_repo))
    with open_executor(jobs) as workers:
        futures = {
            repo: workers.submit(_consult, store.location(repo), defects, selection.since)
            for repo, defects in by_repo.items()
        }
        for repo, future in futures.items():
            try:
                stale, found = future.result()
                selection.drop("stood_before", stale)
                notices |= found
            except BuilderError as error:
                progress.warn(f"Left out the defects of {repo}: {error}")
            progress.advance("sources", 1)
    uncredited = (each.id for each in selection if not notices.get((each.repo, each.license)))
    selection.drop("unreadable_source", uncredited)
    return notices


def _consult(location: str, defects: Sequence[Defect], since: str) -> tuple[set[str], Notices]:
    notices: Notices = {}
    with open_repository(location) as repository:
        for defect in reversed(defects):
            source = (defect.repo, defect.license)
            if source in notices or not repository.has(defect.commit):
                continue
            notices[source] = defect_license_texts(repository, defect)
        return stood_before(repository, defects, since), notices
