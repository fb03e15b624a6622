"""Decides which fixes count, given the reverts and the copies of them that the store holds."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from builder._store.database import Database

# A commit's time, then its place in history, which orders the commits of one second.
_Moment = tuple[int, int, str]


class _Copy(NamedTuple):
    fingerprint: str
    repo: str
    commit: str
    defect_id: str
    date: int
    committed_at: int
    revert: str | None
    reverted_at: int | None


def settle(database: Database) -> None:
    """Derive every candidate's fate, unless no commit was examined since the last time."""
    repos = [repo for (repo,) in database.rows("SELECT repo FROM unsettled")]
    if not repos:
        return
    with database.transaction():
        for repo in repos:
            database.execute("DELETE FROM taken_back WHERE repo = ?", repo)
            database.execute_many(
                "INSERT INTO taken_back VALUES (?, ?, ?, ?)",
                (
                    (repo, commit, revert, reverted_at)
                    for commit, (reverted_at, _, revert) in _taken_back(database, repo).items()
                ),
            )
        database.execute("DELETE FROM fates")
        copies = database.rows(
            """SELECT fingerprint, c.repo, c.commit_id, defect_id, date, committed_at,
                revert, reverted_at
            FROM candidates c
            CROSS JOIN commits m ON (m.repo, m.id) = (c.repo, c.commit_id)
            LEFT JOIN taken_back USING (repo, commit_id)
            ORDER BY fingerprint, date, committed_at, c.repo, c.commit_id"""
        )
        for _, group in groupby(map(_Copy._make, copies), key=lambda copy: copy.fingerprint):
            _settle_copies(database, list(group))
        database.execute("DELETE FROM unsettled")
        database.outdate_files()


def fate_of(database: Database, repo: str, commit: str) -> tuple[str, str]:
    """Why a fix does not count and the commit that is the cause, or two empty strings."""
    query = "SELECT dropped, cause FROM fates WHERE (repo, commit_id) = (?, ?)"
    dropped, cause = next(database.rows(query, repo, commit), ("", ""))
    return dropped, cause


def _settle_copies(database: Database, copies: list[_Copy]) -> None:
    """Keep the earliest copy that stands. One revert fells all the copies made before it."""
    last_revert_at, last_revert = max((copy.reverted_at or 0, copy.revert or "") for copy in copies)
    kept = ""
    for copy in copies:
        if copy.revert or copy.committed_at < last_revert_at:
            dropped, cause = "reverted", copy.revert or last_revert
        else:
            same_id = "SELECT commit_id FROM fates WHERE defect_id = ? AND dropped = ''"
            cause = kept or database.value(same_id, copy.defect_id) or ""
            dropped, kept = "duplicate" if cause else "", cause or copy.commit
        fate = (copy.repo, copy.commit, copy.defect_id, dropped, cause, copies[0].date)
        database.execute("INSERT INTO fates VALUES (?, ?, ?, ?, ?, ?)", *fate)


def _taken_back(database: Database, repo: str) -> dict[str, _Moment]:
    """The revert that stands against each commit. A revert that was reverted does not stand."""
    targets = _named_targets(database, repo)
    for undoer, fix in _exact_undoings(database, repo):
        targets[undoer].append(fix)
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
        revert = (time, place, commit)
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
        found[value].append((time, place, commit))
    return found


def _latest_before(revert: _Moment, commits: list[_Moment]) -> list[str]:
    return [commit for _, _, commit in sorted(each for each in commits if each < revert)[-1:]]


def _exact_undoings(database: Database, repo: str) -> Iterator[tuple[_Moment, str]]:
    """Commits that put every file of a fix back as it was, whatever their message says."""
    fixes = defaultdict(list)
    for change, time, place, commit in database.rows(
        "SELECT change, committed_at, rowid, id FROM commits WHERE repo = ? AND dropped = ''", repo
    ):
        fixes[change].append((time, place, commit))
    for undoes, time, place, commit in database.rows(
        "SELECT undoes, committed_at, rowid, id FROM commits WHERE repo = ? AND undoes != ''", repo
    ):
        undoer = (time, place, commit)
        yield from ((undoer, fix) for fix in _latest_before(undoer, fixes.get(undoes, [])))
