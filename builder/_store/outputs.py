"""Writes defects.jsonl, items.jsonl and report.json, in an order that no run can change."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain, groupby
from pathlib import Path

import msgspec

from builder._files import json_line, write_atomically, write_records
from builder._records import Item, digest
from builder._records.reports import Failure, Report, RepositoryReport
from builder._store.database import Database
from builder._store.questions import settled_defect, unpack
from builder._store.tangles import waiting

DEFECTS, ITEMS, REPORT = "defects.jsonl", "items.jsonl", "report.json"
_IN_ORDER = "ORDER BY repo, fixed_at, defect_id"


class _ItemKey(msgspec.Struct):
    id: str
    group: str
    task: str
    twin_set: str = ""
    disguise_of: str = ""


def derive_files(
    database: Database,
    folder: Path,
    failed: tuple[Failure, ...],
    shared_items: Callable[[Database, int], Iterable[Item]],
) -> None:
    """Bring the three files up to date. They are left alone if they already are.

    `shared_items` forms, from a seed, the items that rest on several defects.
    """
    seed = int(database.setting("seed") or 0)
    if database.setting("derived") == _signature(folder, seed, failed):
        return
    defects = database.rows(f"SELECT record, fixed_at, proved FROM kept {_IN_ORDER}")
    write_records(folder / DEFECTS, (settled_defect(*row) for row in defects))
    items = _ItemLines(database, shared_items(database, seed))
    write_atomically(folder / ITEMS, items)
    repositories = _repositories(database)
    dropped = sum((Counter(repository.dropped) for repository in repositories), Counter[str]())
    languages = database.rows("SELECT language, count(*) FROM kept GROUP BY 1")
    report = Report(
        seed=seed,
        commits=sum(repository.commits for repository in repositories),
        kept=sum(repository.kept for repository in repositories),
        dropped=_largest_first(dropped),
        waiting=sum(not (each.setup or each.is_untangled) for each in waiting(database)),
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
    """The lines of items.jsonl, counted as they pass. A set that repeats a prompt is left out."""

    def __init__(self, database: Database, shared_items: Iterable[Item]) -> None:
        self._database = database
        self._shared_items = shared_items
        self.defects = 0
        self.by_task = Counter[str]()

    def __iter__(self) -> Iterator[bytes]:
        decode = msgspec.json.Decoder(_ItemKey).decode
        query = f"SELECT lines FROM kept CROSS JOIN items USING (defect_id, basis) {_IN_ORDER}"
        own = (line for (packed,) in self._database.rows(query) for line in unpack(packed))
        keyed = ((decode(line), line) for line in chain(own, map(json_line, self._shared_items)))
        # The ids are noted on disk, so that memory does not grow with the store.
        with closing(Database()) as seen:

            def has(name: str) -> bool:
                return bool(seen.value("SELECT 1 FROM settings WHERE name = ?", name))

            def note(name: str) -> int:
                return seen.execute("INSERT OR IGNORE INTO settings (name) VALUES (?)", name)

            for _, unit in groupby(keyed, lambda each: each[0].twin_set or each[0].id):
                twins = list(unit)
                if any(has(k.id) or (k.disguise_of and not has(k.disguise_of)) for k, _ in twins):
                    continue
                for key, line in twins:
                    if note(key.id):
                        self.defects += note(f"defect {key.group}")
                        self.by_task[key.task] += 1
                        yield line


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
