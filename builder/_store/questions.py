"""The context and the items of each kept defect."""

import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from builder._files import json_line
from builder._records import Context, Defect, Item, Proof, timestamp
from builder._records.exhibits import Exhibit
from builder._records.runs import Table
from builder._store.database import Database
from builder._store.evidence import proof_of, table_of

_STALE = """FROM kept k LEFT JOIN items i USING (defect_id)
    WHERE (i.basis, i.version) IS NOT (k.basis, ?)"""


class Assignment(NamedTuple):
    """A defect whose items are to be built."""

    defect: Defect
    context: Context | None
    # A context that is not current still serves if the repository is gone.
    context_is_current: bool
    proof: Proof | None
    table: Table | None


class Questions(NamedTuple):
    """What was built for a defect. `context` is None unless it was gathered anew."""

    defect_id: str
    context: Context | None
    missing: tuple[str, ...]
    packed_items: bytes
    exhibit: Exhibit | None = None


def pack(items: Iterable[Item]) -> bytes:
    """Twins repeat one another, so a defect's items shrink to a small part of their size."""
    return zlib.compress(b"".join(map(json_line, items)), level=1)


def unpack(packed_items: bytes) -> list[bytes]:
    return zlib.decompress(packed_items).splitlines(keepends=True)


def settled_defect(record: bytes, fixed_at: int, proved: bool | None) -> Defect:
    """A candidate, dated by its earliest copy, and with the evidence of its proof."""
    defect = msgspec.json.decode(record, type=Defect)
    evidence = (*defect.evidence, "fail_to_pass") if proved else defect.evidence
    return msgspec.structs.replace(defect, fixed_at=timestamp(fixed_at), evidence=evidence)


def context_of(database: Database, defect_id: str) -> Context | None:
    record = database.value("SELECT record FROM contexts WHERE defect_id = ?", defect_id)
    return msgspec.json.decode(zlib.decompress(record), type=Context) if record else None


def defect_of(database: Database, defect_id: str) -> Defect | None:
    query = "SELECT record, fixed_at, proved FROM kept WHERE defect_id = ?"
    return next((settled_defect(*row) for row in database.rows(query, defect_id)), None)


class Backlog:
    """The kept defects that have no items from this code and this seed."""

    def __init__(self, database: Database, context_version: str, items_version: str) -> None:
        self._database = database
        self._context_version = context_version
        self._items_version = items_version

    def __len__(self) -> int:
        return int(self._database.value(f"SELECT count(*) {_STALE}", self._items_version))

    def batches(self, sizes: Iterator[int]) -> Iterator[tuple[str, list[Assignment]]]:
        """Each batch is from one location, and in order of time."""
        query = f"""SELECT k.repo, fixed_at, defect_id, commit_id, context_basis, record, proved
            {_STALE}
            AND (k.repo, fixed_at, defect_id) > (?, ?, ?) ORDER BY 1, 2, 3 LIMIT ?"""
        located = """SELECT location FROM commits m JOIN sources s ON s.id = m.source
            WHERE (m.repo, m.id) = (?, ?)"""
        current = "SELECT 1 FROM contexts WHERE (defect_id, basis, version) = (?, ?, ?)"
        database, last = self._database, ("", 0, "")
        while rows := list(database.rows(query, self._items_version, *last, next(sizes))):
            last = rows[-1][:3]
            by_location: dict[str, list[Assignment]] = {}
            for repo, fixed_at, defect_id, commit, basis, record, proved in rows:
                assignment = Assignment(
                    settled_defect(record, fixed_at, proved),
                    context_of(database, defect_id),
                    bool(database.value(current, defect_id, basis, self._context_version)),
                    proof_of(database, defect_id),
                    table_of(database, defect_id),
                )
                by_location.setdefault(database.value(located, repo, commit), []).append(assignment)
            yield from by_location.items()

    def save(self, built: Iterable[Questions]) -> None:
        execute = self._database.execute
        with self._database.transaction():
            for defect_id, context, missing, packed_items, exhibit in built:
                profile = exhibit and msgspec.json.encode(exhibit.profile)
                packed = exhibit and zlib.compress(msgspec.json.encode(exhibit), level=1)
                execute(
                    "REPLACE INTO items"
                    " SELECT defect_id, basis, ?, ?, ?, ? FROM kept WHERE defect_id = ?",
                    *(self._items_version, packed_items, profile, packed, defect_id),
                )
                if context:
                    record = zlib.compress(msgspec.json.encode(context), level=1)
                    execute(
                        "REPLACE INTO contexts"
                        " SELECT defect_id, context_basis, ?, ? FROM kept WHERE defect_id = ?",
                        *(self._context_version, record, defect_id),
                    )
                self._database.execute_many(
                    """REPLACE INTO missing SELECT source, ?, id FROM kept k
                    JOIN commits m ON (m.repo, m.id) = (k.repo, commit_id) WHERE defect_id = ?""",
                    ((name, defect_id) for name in missing),
                )
            self._database.outdate_files()
