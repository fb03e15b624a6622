"""Which defects and tangled fixes a run of `verify` works on, and in what order."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import zip_longest
from pathlib import Path

from builder import _execution
from builder._errors import BuilderError
from builder._history import without_credentials
from builder._records import Defect
from builder._store import Store, tangles
from builder._store.tangles import Tangle


def is_tested(defect: Defect) -> bool:
    """Whether the fix changed a test, or a doctest within a faulty function."""
    has_doctest = any(_execution.adds_doctest(site.before, site.after) for site in defect.sites)
    return has_doctest or "test_changed" in defect.evidence


def chosen_defects(
    store: Store, first_second: int, names: Sequence[str], limit: int | None
) -> list[str]:
    """The ids of the defects, each repository's newest first, and the repositories in turn."""
    repos = {repo for name in names for repo in _named(store, name)}
    by_repo: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for defect in store.defects():
        is_recent = datetime.fromisoformat(defect.fixed_at).timestamp() >= first_second
        if is_recent and (not names or defect.repo in repos) and (not limit or is_tested(defect)):
            by_repo[defect.repo].append((defect.fixed_at, defect.id))
    queues = [sorted(each, reverse=True)[:limit] for each in by_repo.values()]
    return [entry[1] for turn in zip_longest(*queues) for entry in turn if entry]


def chosen_tangles(
    store: Store, chosen: list[str], first_second: int, names: Sequence[str], limit: int | None
) -> list[Tangle]:
    """Newest first. Under a limit, they take the room that a repository's defects leave."""
    repos = {repo for name in names for repo in _named(store, name)}
    taken = Counter(defect.repo for defect in filter(None, map(store.defect, chosen)))
    found = []
    for tangle in tangles.waiting(store.database, first_second):
        taken[tangle.repo] += not tangle.is_untangled
        if (not names or tangle.repo in repos) and (not limit or taken[tangle.repo] <= limit):
            found.append(tangle)
    return found


def _named(store: Store, name: str) -> list[str]:
    """A repository may be named by its address, its path, or the end of either."""
    repos = [each.repo for each in store.report().repositories]
    short = name.rstrip("/").removesuffix(".git")
    found = []
    for repo in repos:
        location = store.location(repo)
        spellings = (repo, repo.rpartition("@")[0], location.rstrip("/").removesuffix(".git"))
        is_ending = any(f"/{each}".lower().endswith(f"/{short}".lower()) for each in spellings)
        if short and (is_ending or short in spellings or Path(location) == Path(name).resolve()):
            found.append(repo)
    if not found:
        known = ", ".join(repos[:5]) + ", ..." * (len(repos) > 5)
        shown = without_credentials(name)
        raise BuilderError(f"{store.folder} holds no repository {shown!r}. It holds: {known}")
    return found
