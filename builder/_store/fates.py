"""Decides which fixes count, given the reverts and the copies of them that the store holds."""

from itertools import groupby
from typing import NamedTuple

from builder._store.database import Database
from builder._store.reverts import find_reverts


class _Copy(NamedTuple):
    fingerprint: str
    repo: str
    commit: str
    defect_id: str
    date: int
    committed_at: int
    revert: str | None
    reverted_at: int | None
    undone: str | None
    is_gone: bool


def settle(database: Database) -> None:
    """Derive every candidate's fate, unless no commit was examined since the last time."""
    repos = [repo for (repo,) in database.rows("SELECT repo FROM unsettled")]
    if not repos:
        return
    with database.transaction():
        for repo in repos:
            find_reverts(database, repo)
        database.execute("DELETE FROM fates")
        copies = database.rows(
            """SELECT fingerprint, c.repo, c.commit_id, defect_id, date, committed_at,
                revert, reverted_at, undone, is_gone
            FROM candidates c
            CROSS JOIN commits m ON (m.repo, m.id) = (c.repo, c.commit_id)
            LEFT JOIN taken_back USING (repo, commit_id)
            LEFT JOIN undoings USING (repo, commit_id)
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
    reverts = sorted({(copy.reverted_at or 0, copy.revert) for copy in copies if copy.revert})
    kept = ""
    for copy in sorted(copies, key=lambda copy: copy.is_gone):
        later = [revert for time, revert in reverts if _follows(database, revert, time, copy)]
        if copy.undone:
            dropped, cause = "revert", copy.undone
        elif copy.revert or later:
            dropped, cause = "reverted", copy.revert or later[-1]
        else:
            same_id = "SELECT commit_id FROM fates WHERE defect_id = ? AND dropped = ''"
            cause = kept or database.value(same_id, copy.defect_id) or ""
            dropped, kept = "duplicate" if cause else "", cause or copy.commit
        fate = (copy.repo, copy.commit, copy.defect_id, dropped, cause, copies[0].date)
        database.execute("INSERT INTO fates VALUES (?, ?, ?, ?, ?, ?)", *fate)


def _follows(database: Database, revert: str, time: int, copy: _Copy) -> bool:
    """Whether a revert stands, and came after a copy. Only across histories do clocks decide."""
    place = "SELECT rowid FROM commits WHERE (repo, id) = (?, ?)"
    if (own := database.value(place, copy.repo, revert)) is None:
        return copy.committed_at < time
    undone = "SELECT 1 FROM taken_back WHERE (repo, commit_id) = (?, ?)"
    is_later = own > database.value(place, copy.repo, copy.commit)
    return is_later and not database.value(undone, copy.repo, revert)
