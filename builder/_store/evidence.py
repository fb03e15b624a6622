"""What running each defect showed: its proof, its table of runs, and the log."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from builder._records import Proof, digest
from builder._records.runs import Table
from builder._store.database import Database


class Log(NamedTuple):
    """How a proof went. No item depends on it."""

    text: str = ""
    # CPU time of the proof, and apart from that, of building its environment.
    seconds: float = 0
    install_seconds: float = 0


def proof_of(database: Database, defect_id: str) -> Proof | None:
    record = database.value("SELECT record FROM proofs WHERE defect_id = ?", defect_id)
    return msgspec.json.decode(record, type=Proof) if record else None


def table_of(database: Database, defect_id: str) -> Table | None:
    record = database.value("SELECT record FROM run_tables WHERE defect_id = ?", defect_id)
    return msgspec.json.decode(zlib.decompress(record), type=Table) if record else None


def steps_of(database: Database, defect_id: str) -> dict[str, str]:
    """The version of each step that has added to the table."""
    steps = database.value("SELECT steps FROM run_tables WHERE defect_id = ?", defect_id)
    return msgspec.json.decode(steps or "{}", type=dict[str, str])


def log_of(database: Database, defect_id: str) -> Log:
    query = "SELECT text, seconds, install_seconds FROM proof_logs WHERE defect_id = ?"
    for text, *seconds in database.rows(query, defect_id):
        return Log(zlib.decompress(text).decode(), *seconds)
    return Log()


def save(
    database: Database,
    proof: Proof,
    table: Table | None = None,
    steps: Mapping[str, str] | None = None,
    log: Log | None = None,
) -> None:
    """Replaces the proof and the table together. A change to either outdates the defect's items."""
    defect_id, rows = proof.defect_id, msgspec.json.encode(table)
    mark = digest(proof, msgspec.Raw(rows))
    with database.transaction():
        row = (defect_id, mark, proof.status == "proved", msgspec.json.encode(proof))
        database.execute("REPLACE INTO proofs VALUES (?, ?, ?, ?)", *row)
        database.execute("DELETE FROM run_tables WHERE defect_id = ?", defect_id)
        if table:
            values = (defect_id, msgspec.json.encode(steps or {}), zlib.compress(rows))
            database.execute("INSERT INTO run_tables VALUES (?, ?, ?)", *values)
        if log:
            text = zlib.compress(log.text.encode(errors="replace"))
            database.execute(
                "REPLACE INTO proof_logs VALUES (?, ?, ?, ?)", defect_id, text, *log[1:]
            )
        database.outdate_files()
