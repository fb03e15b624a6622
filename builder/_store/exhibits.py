"""The exhibits of kept defects, and which of them a later fix has overtaken."""

import zlib
from collections import defaultdict
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace
from rapidfuzz.fuzz import ratio

from builder._records import Defect
from builder._records.exhibits import Exhibit, Profile
from builder._store.database import Database
from builder._store.questions import settled_defect

_CURRENT = "kept CROSS JOIN items USING (defect_id, basis)"
# Two functions of one name that are so alike, in percent, are taken for one that was moved.
_ALIKE = 70


class _Site(msgspec.Struct):
    path: str
    symbol: str
    before: str
    after: str
    after_path: str
    other_sites: "tuple[_Site, ...]" = ()


def standing_profiles(database: Database) -> Iterator[tuple[str, str, int, str, Profile]]:
    """Language, repository, date, id and profile of each exhibit that no later fix puts in doubt.

    A function that passed its test did so whatever was mended later. A report may still be true.
    """
    query = f"""SELECT language, fixed_at, defect_id, commit_id, profile FROM {_CURRENT}
        WHERE repo = ? AND profile IS NOT NULL"""
    decode = msgspec.json.Decoder(Profile).decode
    for (repo,) in list(database.rows("SELECT DISTINCT repo FROM sources")):
        rows = list(database.rows(query, repo))
        overtaken = _overtaken(database, repo) if rows else set()
        for language, fixed_at, defect_id, commit, profile in rows:
            decoded = replace(decode(profile), shows_report=commit not in overtaken)
            if decoded.shows_report or decoded.has_enough_tests:
                yield language, repo, fixed_at, defect_id, decoded


def exhibit_of(database: Database, defect_id: str) -> tuple[Defect, Exhibit]:
    query = f"SELECT record, fixed_at, proved, exhibit FROM {_CURRENT} WHERE defect_id = ?"
    record, fixed_at, proved, exhibit = next(database.rows(query, defect_id))
    decoded = msgspec.json.decode(zlib.decompress(exhibit), type=Exhibit)
    return settled_defect(record, fixed_at, proved), decoded


def _overtaken(database: Database, repo: str) -> set[str]:
    """The fixes whose function was fixed again, and so still held a bug when they were done."""
    query = """SELECT commit_id, fingerprint, committed_at, date, record FROM candidates c
        CROSS JOIN commits m ON (m.repo, m.id) = (c.repo, c.commit_id) WHERE c.repo = ?"""
    decode = msgspec.json.Decoder(_Site).decode
    fixes = [
        (commit, fingerprint, (committed_at, date), decode(record))
        for commit, fingerprint, committed_at, date, record in database.rows(query, repo)
    ]
    by_symbol = defaultdict(list)
    for _, fingerprint, when, main in fixes:
        for site in (main, *main.other_sites):
            # A fix of an inner function is a fix of those around it.
            parts = _parts(site.symbol)
            for depth in range(1, len(parts) + 1):
                by_symbol[parts[:depth]].append((fingerprint, when, site))
    return {
        commit
        for commit, fingerprint, when, site in fixes
        if any(
            other_fingerprint != fingerprint and other_when >= when and _is_within(other, site)
            for other_fingerprint, other_when, other in by_symbol[_parts(site.symbol)]
        )
    }


def _parts(symbol: str) -> tuple[str, ...]:
    return tuple(symbol.replace("::", ".").split("."))


def _is_within(later: _Site, site: _Site) -> bool:
    """Whether a function whose symbol starts like a site's is that site, or a part of it."""
    return later.path == site.after_path or ratio(later.before, site.after) >= _ALIKE
