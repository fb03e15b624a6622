"""Fixes that only their tests can isolate. Each becomes a defect once those untangle it."""

from typing import NamedTuple

import msgspec

from builder._records import Defect, digest
from builder._store.database import Database


class Tangle(NamedTuple):
    repo: str
    commit: str
    language: str
    # The probability that the commit is a fix.
    certainty: float
    date: int
    # How it was last tried, or "".
    setup: str
    is_untangled: bool


def waiting(database: Database, first_second: int = 0) -> list[Tangle]:
    """Those that no revert took back, newest first."""
    query = """SELECT t.repo, commit_id, language, certainty, date, setup, record IS NOT NULL
        FROM tangles t JOIN commits m ON (m.repo, m.id) = (t.repo, commit_id)
        LEFT JOIN taken_back USING (repo, commit_id)
        WHERE date >= ? AND revert IS NULL ORDER BY date DESC, commit_id"""
    return list(map(Tangle._make, database.rows(query, first_second)))


def hold(database: Database, repo: str, commit: str, language: str, certainty: float) -> None:
    """A commit that is examined again keeps the defect that its tests found in it."""
    database.execute(
        """INSERT INTO tangles (repo, commit_id, language, certainty) VALUES (?, ?, ?, ?)
        ON CONFLICT (repo, commit_id) DO UPDATE SET certainty = excluded.certainty""",
        *(repo, commit, language, certainty),
    )
    query = "SELECT record FROM tangles WHERE (repo, commit_id) = (?, ?)"
    if record := database.value(query, repo, commit):
        add_candidate(database, msgspec.json.decode(record, type=Defect))


def save_attempt(database: Database, tangle: Tangle, setup: str, defect: Defect | None) -> None:
    key, record = (tangle.repo, tangle.commit), defect and msgspec.json.encode(defect)
    with database.transaction():
        database.execute(
            "UPDATE tangles SET setup = ?, record = coalesce(?, record)"
            " WHERE (repo, commit_id) = (?, ?)",
            *(setup, record, *key),
        )
        database.outdate_files()
        if defect:
            add_candidate(database, defect)
            database.execute("INSERT OR IGNORE INTO unsettled VALUES (?)", tangle.repo)


def add_candidate(database: Database, defect: Defect) -> None:
    key = (defect.repo, defect.commit)
    facts = (defect.id, defect.fingerprint, defect.language, digest(defect))
    record = msgspec.json.encode(defect)
    database.execute("REPLACE INTO candidates VALUES (?, ?, ?, ?, ?, ?, ?)", *key, *facts, record)
    database.execute("UPDATE commits SET dropped = '' WHERE (repo, id) = (?, ?)", *key)
