"""Writes defects.jsonl, items.jsonl and report.json, in an order that no run can change."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import msgspec

from builder._files import write_atomically, write_records
from builder._records import digest
from builder._records.reports import Failure, Report, RepositoryReport
from builder._store.database import Database
from builder._store.questions import settled_defect, unpack

DEFECTS, ITEMS, REPORT = "defects.jsonl", "items.jsonl", "report.json"
_IN_ORDER = "ORDER BY repo, fixed_at, defect_id"


class _ItemKey(msgspec.Struct):
    id: str
    task: str


def derive_files(database: Database, folder: Path, failed: tuple[Failure, ...]) -> None:
    """Bring the three files up to date. They are left alone if they already are."""
    seed = int(database.setting("seed") or 0)
    if database.setting("derived") == _signature(folder, seed, failed):
        return
    defects = database.rows(f"SELECT record, fixed_at, proved FROM kept {_IN_ORDER}")
    write_records(folder / DEFECTS, (settled_defect(*row) for row in defects))
    items = _ItemLines(database)
    write_atomically(folder / ITEMS, items)
    repositories = _repositories(database)
    dropped = sum((Counter(repository.dropped) for repository in repositories), Counter[str]())
    languages = database.rows("SELECT language, count(*) FROM kept GROUP BY 1")
    report = Report(
        seed=seed,
        commits=sum(repository.commits for repository in repositories),
        kept=sum(repository.kept for repository in repositories),
        dropped=_largest_first(dropped),
        defects_by_language=_largest_first(dict(languages)),
        defects_with_items=items.defects,
        items=items.by_task.total(),
        items_by_task=_largest_first(items.by_task),
        repositories=repositories,
        failed=failed,
    )
    write_atomically(folder / REPORT, msgspec.json.format(msgspec.json.encode(report)) + b"\n")
    with database.transaction():
        database.set("derived", _signature(folder, seed, failed))


class _ItemLines:
    """The lines of items.jsonl, counted as they pass. Of items with one id, the first is kept."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.defects = 0
        self.by_task = Counter[str]()

    def __iter__(self) -> Iterator[bytes]:
        decode = msgspec.json.Decoder(_ItemKey).decode
        query = f"SELECT lines FROM kept CROSS JOIN items USING (defect_id, basis) {_IN_ORDER}"
        # The ids are noted on disk, so that memory does not grow with the store.
        with closing(Database()) as seen:
            for (packed_items,) in self._database.rows(query):
                before = self.by_task.total()
                for line in unpack(packed_items):
                    key = decode(line)
                    if seen.execute("INSERT OR IGNORE INTO settings (name) VALUES (?)", key.id):
                        self.by_task[key.task] += 1
                        yield line
                self.defects += self.by_task.total() > before


def _repositories(database: Database) -> tuple[RepositoryReport, ...]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for repo, reason, count in database.rows(
        """SELECT repo, dropped, count(*) FROM commits WHERE dropped != '' GROUP BY 1, 2
        UNION ALL SELECT repo, dropped, count(*) FROM fates GROUP BY 1, 2"""
    ):
        counts[repo][reason] += count
    return tuple(
        RepositoryReport(
            repo=repo,
            commits=sum(counts[repo].values()),
            kept=counts[repo].pop("", 0),
            dropped=_largest_first(counts[repo]),
        )
        for (repo,) in database.rows("SELECT DISTINCT repo FROM sources ORDER BY repo")
    )


def _largest_first(counts: dict[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))


def _signature(folder: Path, seed: int, failed: tuple[Failure, ...]) -> str:
    """Changes if a file is edited or deleted, or if report.json would differ."""
    paths = [folder / name for name in (DEFECTS, ITEMS, REPORT)]
    states = [path.stat() for path in paths if path.exists()]
    return digest(str(seed), failed, [(state.st_size, state.st_mtime_ns) for state in states])
