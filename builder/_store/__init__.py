"""The folder that `mine` fills: a database of facts, and the files derived from it."""

from builder._store.commits import Known, Outcome, Source, Survey, known_at
from builder._store.database import Database
from builder._store.exhibits import exhibit_of, standing_profiles
from builder._store.fates import fate_of, settle
from builder._store.outputs import derive_files
from builder._store.questions import Assignment, Backlog, Questions, pack
from builder._store.store import Store, StoreBusyError

__all__ = [
    "Assignment",
    "Backlog",
    "Database",
    "Known",
    "Outcome",
    "Questions",
    "Source",
    "Store",
    "StoreBusyError",
    "Survey",
    "derive_files",
    "exhibit_of",
    "fate_of",
    "known_at",
    "pack",
    "settle",
    "standing_profiles",
]
