"""What a release must read from its candidates' repositories: old history, and licence texts."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence

from builder._errors import BuilderError
from builder._history import defect_license, defect_license_texts, open_repository, stood_before
from builder._records import Defect, digest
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
                dropped, found = future.result()
                for reason, ids in dropped.items():
                    selection.drop(reason, ids & selection.defects.keys())
                if count := len(dropped["license"]):
                    progress.warn(
                        f"Left out {count} of the defects of {repo}: the store has their licence "
                        "wrong. `builder mine` reads it again."
                    )
                notices |= found
            except BuilderError as error:
                progress.warn(f"Left out the defects of {repo}: {error}")
            progress.advance("sources", 1)
    uncredited = (each.id for each in selection if not notices.get((each.repo, each.license)))
    selection.drop("unreadable_source", uncredited)
    return notices


def _consult(
    location: str, defects: Sequence[Defect], since: str
) -> tuple[dict[str, set[str]], Notices]:
    """The ids to leave out, by reason, and the texts for the others."""
    notices: Notices = {}
    dropped: dict[str, set[str]] = {"unreadable_source": set(), "license": set()}
    with open_repository(location) as repository:
        for defect in reversed(defects):
            if not (repository.has(defect.commit) and repository.has(defect.parent)):
                dropped["unreadable_source"].add(defect.id)
            # The store's word is not taken: an older version may have written it.
            elif defect_license(repository, defect) != defect.license:
                dropped["license"].add(defect.id)
            else:
                texts = notices.setdefault((defect.repo, defect.license), {})
                for path, text in defect_license_texts(repository, defect).items():
                    # Folders are flattened in a release, where two paths must not become one name.
                    folder, name = posixpath.split(path)
                    texts.setdefault(f"{digest(folder)[:8]}-{name}" if folder else name, text)
        return dropped | {"stood_before": stood_before(repository, defects, since)}, notices
