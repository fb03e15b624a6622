"""Which commits are known, which are still to be examined, and what each one held."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import msgspec

from builder._history import Placed, Step, Traces
from builder._records import Defect
from builder._store.database import Database
from builder._store.tangles import add_candidate, hold

_PENDING = "FROM commits WHERE source = ? AND version != ? AND date BETWEEN ? AND ?"
_LISTED = "(SELECT value FROM json_each(?))"


class Known(NamedTuple):
    """What earlier runs learned at a location."""

    repo: str = ""
    head: str = ""
    boundary: str = ""
    missing: tuple[str, ...] = ()
    damaged: bool = False


class Survey(NamedTuple):
    """What is at a location now."""

    repo: str
    head: str
    boundary: str
    # Whether `pages` hold the whole history, or only what is new.
    whole: bool
    # Lists of steps, parents first, as MessagePack: a fifth of the memory that objects take.
    pages: list[bytes]
    # The objects that were missing, and no longer are.
    recovered: tuple[str, ...]


class Outcome(NamedTuple):
    """What examining one commit showed. One that is not `final` is tried again by the next run."""

    commit: str
    dropped: str
    committed_at: int = 0
    traces: Traces = Traces()
    defect: Defect | None = None
    missing: tuple[str, ...] = ()
    final: bool = True
    problem: str = ""
    # Of a fix that its tests may untangle: its language, and the probability that it is a fix.
    tangle: tuple[str, float] | None = None


def known_at(database: Database, location: str) -> Known:
    query = "SELECT id, repo, head, boundary FROM sources WHERE location = ? AND head != ''"
    for source, repo, head, boundary in database.rows(query, location):
        objects = database.rows("SELECT DISTINCT object FROM missing WHERE source = ?", source)
        missing = tuple(name for (name,) in objects)
        unread = "SELECT 1 FROM commits WHERE source = ? AND dropped = 'unreadable'"
        return Known(repo, head, boundary, missing, bool(missing or database.value(unread, source)))
    return Known()


class Source:
    """The commits that were last seen at one location."""

    def __init__(self, database: Database, location: str, survey: Survey) -> None:
        self._database = database
        self.repo = survey.repo
        with database.transaction():
            names = (location, survey.repo)
            database.execute("INSERT OR IGNORE INTO sources (location, repo) VALUES (?, ?)", *names)
            self._id = database.value(
                "SELECT id FROM sources WHERE (location, repo) = (?, ?)", *names
            )
            for name in survey.recovered:
                self._retry_with(name)
            if survey.whole or survey.pages:
                self._add(location, survey)

    def count_pending(self, version: str, window: tuple[int, int]) -> int:
        return int(self._database.value(f"SELECT count(*) {_PENDING}", self._id, version, *window))

    def pending(
        self, version: str, window: tuple[int, int], sizes: Iterator[int]
    ) -> Iterator[list[Placed]]:
        """Batches of the commits that this version has not examined, in history's order."""
        query = f"SELECT rowid, id, merge {_PENDING} AND rowid > ? ORDER BY rowid LIMIT ?"
        brought = f"""SELECT merge, count(*) FROM commits WHERE merge IN {_LISTED}
            AND +repo = ? AND parent_count < 2 GROUP BY merge"""
        last = 0
        while rows := list(
            self._database.rows(query, self._id, version, *window, last, next(sizes))
        ):
            last = rows[-1][0]
            merges = {merge for _, _, merge in rows if merge}
            counts = dict(self._database.rows(brought, _listed(merges), self.repo))
            yield [(commit, merge or "", counts.get(merge, 0)) for _, commit, merge in rows]

    def save(self, outcomes: Sequence[Outcome], version: str) -> None:
        database = self._database
        repo = self.repo
        with database.transaction():
            database.execute_many(
                "UPDATE commits SET version = ?, dropped = ?, committed_at = ?,"
                " title = ?, pull_request = ?, change = ?, undoes = ? WHERE (repo, id) = (?, ?)",
                (
                    (version * e.final, e.dropped, e.committed_at, *e.traces[:4], repo, e.commit)
                    for e in outcomes
                ),
            )
            examined = [each.commit for each in outcomes]
            plain = [e.commit for e in outcomes if e.final and not e.tangle and not e.missing]
            for table, ids in ("candidates", examined), ("reverts", examined), ("tangles", plain):
                database.execute(
                    f"DELETE FROM {table} WHERE repo = ? AND commit_id IN {_LISTED}",
                    repo,
                    _listed(ids),
                )
            for outcome in outcomes:
                self._save_findings(outcome)
            database.execute("INSERT OR IGNORE INTO unsettled VALUES (?)", self.repo)

    def _save_findings(self, outcome: Outcome) -> None:
        execute, key, traces = self._database.execute, (self.repo, outcome.commit), outcome.traces
        if outcome.defect:
            add_candidate(self._database, outcome.defect)
        elif outcome.tangle:
            hold(self._database, *key, *outcome.tangle)
        if traces.is_revert:
            said = (traces.reverted_title, traces.reverted_pull_request)
            ids = " ".join(traces.reverted_ids)
            execute("INSERT INTO reverts VALUES (?, ?, ?, ?, ?)", *key, ids, *said)
        for name in outcome.missing:
            execute("REPLACE INTO missing VALUES (?, ?, ?)", self._id, name, outcome.commit)

    def _add(self, location: str, survey: Survey) -> None:
        execute = self._database.execute
        conflict = "DO UPDATE SET is_gone = 0 WHERE is_gone"
        if survey.whole:
            # A rewritten history keeps its examined commits, but owes no work on the others.
            execute(
                "DELETE FROM commits WHERE source = ?"
                " AND coalesce(dropped, 'unreadable') = 'unreadable'",
                self._id,
            )
            execute("UPDATE commits SET is_gone = 1 WHERE source = ?", self._id)
            execute("INSERT OR IGNORE INTO unsettled VALUES (?)", self.repo)
            # A commit is examined again if it is now seen with another merge, or with its parent.
            # Rows stay in history's order, so those that follow a new one move to the end.
            last = self._database.value("SELECT coalesce(max(rowid), 0) FROM commits")
            conflict = f"""DO UPDATE SET is_gone = 0,
                rowid = coalesce((SELECT max(rowid) + 1 FROM commits WHERE rowid > {last}), rowid),
                version = iif(
                    (merge, parent_count) IS (excluded.merge, excluded.parent_count), version, ''),
                (source, merge, parent_count) = (
                    excluded.source, excluded.merge, excluded.parent_count)
                WHERE excluded.parent_count >= parent_count"""
        for page in survey.pages:
            self._database.execute_many(
                "INSERT INTO commits (repo, source, id, parent_count, date, merge)"
                f" VALUES (?, ?, ?, ?, ?, nullif(?, '')) ON CONFLICT (repo, id) {conflict}",
                ((self.repo, self._id, *step) for step in _STEPS.decode(page)),
            )
        execute("UPDATE sources SET head = '' WHERE repo = ? OR location = ?", self.repo, location)
        reached = (survey.head, survey.boundary, self._id)
        execute("UPDATE sources SET head = ?, boundary = ? WHERE id = ?", *reached)

    def _retry_with(self, name: str) -> None:
        execute, values = self._database.execute, (self.repo, self._id, name)
        lacking = "SELECT commit_id FROM missing WHERE source = ? AND object = ?"
        defects = f"SELECT defect_id FROM candidates WHERE repo = ? AND commit_id IN ({lacking})"
        execute(f"UPDATE commits SET version = '' WHERE repo = ? AND id IN ({lacking})", *values)
        for table in ("contexts", "items"):
            execute(f"UPDATE {table} SET version = '' WHERE defect_id IN ({defects})", *values)
        execute("DELETE FROM missing WHERE source = ? AND object = ?", self._id, name)


def _listed(ids: Collection[str]) -> str:
    return msgspec.json.encode(ids).decode()


_STEPS = msgspec.msgpack.Decoder(list[Step])
