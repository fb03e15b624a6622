"""Matches reverts with the commits that they take back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from builder._store.database import Database

# A commit's place in history, its time and its id. Clocks can be wrong, so the place comes first.
_Moment = tuple[int, int, str]


def find_reverts(database: Database, repo: str) -> None:
    """Fill `taken_back` and `undoings` for one repository."""
    for table in ("taken_back", "undoings"):
        database.execute(f"DELETE FROM {table} WHERE repo = ?", repo)
    targets = _named_targets(database, repo)
    for undoer, undone in _undoings(database, repo, targets.keys()):
        targets[undoer].append(undone)
        database.execute("REPLACE INTO undoings VALUES (?, ?, ?)", repo, undoer[2], undone)
    for commit, (_, time, revert) in _taken_back(database, repo, targets).items():
        database.execute("INSERT INTO taken_back VALUES (?, ?, ?, ?)", repo, commit, revert, time)


def _taken_back(
    database: Database, repo: str, targets: dict[_Moment, list[str]]
) -> dict[str, _Moment]:
    """The revert that stands against each commit. A revert that was reverted does not stand."""
    taken_back: dict[str, _Moment] = {}
    for revert in sorted(targets, reverse=True):
        pending = [] if revert[2] in taken_back else targets[revert]
        while pending:
            commit = pending.pop()
            if commit not in taken_back:
                taken_back[commit] = revert
                brought = "SELECT id FROM commits WHERE merge = ? AND +repo = ?"
                pending += [member for (member,) in database.rows(brought, commit, repo)]
    return taken_back


def _named_targets(database: Database, repo: str) -> defaultdict[_Moment, list[str]]:
    """What each revert names: by id, or else by pull request, or else by title."""
    titled = _commits_by(database, repo, "title")
    requested = _commits_by(database, repo, "pull_request")
    with_prefix = "SELECT id FROM commits WHERE repo = ? AND id BETWEEN ? AND ?"
    targets: defaultdict[_Moment, list[str]] = defaultdict(list)
    for time, place, commit, ids, title, request in database.rows(
        """SELECT committed_at, m.rowid, id, ids, r.title, r.pull_request FROM reverts r
        CROSS JOIN commits m ON (m.repo, m.id) = (r.repo, r.commit_id) WHERE r.repo = ?""",
        repo,
    ):
        revert = (place, time, commit)
        by_id = [database.value(with_prefix, repo, start, f"{start}g") for start in ids.split()]
        targets[revert] = (
            list(filter(None, by_id))
            or _latest_before(revert, requested[request])
            or _latest_before(revert, titled[title])
        )
    return targets


def _commits_by(database: Database, repo: str, mark: str) -> defaultdict[str, list[_Moment]]:
    """The commits with each title or pull request that some revert names."""
    found = defaultdict(list)
    for value, time, place, commit in database.rows(
        f"""SELECT {mark}, committed_at, rowid, id FROM commits WHERE repo = ?
        AND {mark} IN (SELECT {mark} FROM reverts WHERE repo = ? AND {mark} != '')""",
        *(repo, repo),
    ):
        found[value].append((place, time, commit))
    return found


def _latest_before(revert: _Moment, commits: list[_Moment]) -> list[str]:
    return [commit for _, _, commit in sorted(each for each in commits if each < revert)[-1:]]


def _undoings(
    database: Database, repo: str, reverts: Iterable[_Moment]
) -> Iterator[tuple[_Moment, str]]:
    """Commits that undo a fix or a revert, whatever their message says, each with what it undoes.

    They put its files back as they were, or they pass for a fix whose fingerprint is the first
    one's with its halves, for the faulty and the fixed code, swapped.
    """
    revert_ids = {commit for _, _, commit in reverts}
    # The latest fix, and the latest commit that took something back, with each mark.
    fixes: dict[str, str] = {}
    undoers: dict[str, str] = {}
    for place, time, commit, change, undoes, fingerprint in database.rows(
        """SELECT m.rowid, committed_at, id, change, undoes, coalesce(fingerprint, '')
        FROM commits m LEFT JOIN candidates c ON (m.repo, m.id) = (c.repo, c.commit_id)
        WHERE m.repo = ? AND change != '' ORDER BY m.rowid""",
        repo,
    ):
        half = len(fingerprint) // 2
        swapped = fingerprint[half:] + fingerprint[:half]
        undone = [fixes.get(undoes), fixes.get(swapped) if swapped != fingerprint else None]
        if fingerprint:
            fixes[change] = fixes[fingerprint] = commit
        else:
            # A fix that lands again counts for itself. Any other restoring revives the first.
            undone.append(undoers.get(undoes))
            if commit in revert_ids or any(undone):
                undoers[change] = commit
        yield from (((place, time, commit), each) for each in dict.fromkeys(undone) if each)
