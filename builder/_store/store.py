"""A store's folder: its lock, and what the commands after `mine` read from it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from builder._errors import BuilderError
from builder._files import read_records, remove_drafts
from builder._records import Context, Defect, Item, Proof
from builder._records.reports import Report
from builder._records.runs import Table
from builder._store import evidence, questions
from builder._store.database import Database
from builder._store.outputs import DEFECTS, ITEMS, REPORT


class StoreBusyError(BuilderError):
    """Another run holds the store."""


class Store:
    """The folder given as `--out`. Reading needs no lock, since its files are always whole."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self._facts = self.folder / "facts.sqlite"
        # The wait gives the workers of a killed run time to end.
        self._lock = FileLock(self.folder / "store.lock", timeout=2)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Become the only writer, making the folder if need be. A holder may lock again."""
        with ExitStack() as stack:
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(self._lock)
                remove_drafts(self.folder)
            except Timeout:
                advice = "Wait for it to end, or choose another --out."
                raise StoreBusyError(f"Another run is using {self.folder}. {advice}") from None
            except OSError as error:
                cause = "it is a file" if self.folder.is_file() else error.strerror
                raise BuilderError(f"Cannot write to {self.folder}: {cause}.") from error
            yield

    def exists(self) -> bool:
        return self._facts.exists()

    @cached_property
    def database(self) -> Database:
        return Database(self._facts)

    def close(self) -> None:
        if database := vars(self).pop("database", None):
            database.close()

    __del__ = close

    def check_ours(self) -> None:
        """Refuse a folder whose files would be replaced by ones that lack their rows."""
        for path in (self.folder / name for name in (DEFECTS, ITEMS, REPORT)):
            if not self.exists() and path.exists() and path.stat().st_size:
                cause = f"{path} would be lost, as there is no {self._facts.name} beside it"
                raise BuilderError(f"{cause}. Choose another --out.")

    def defects(self) -> Iterator[Defect]:
        return read_records(self._mined(DEFECTS), Defect)

    def items(self) -> Iterator[Item]:
        return read_records(self._mined(ITEMS), Item)

    def report(self) -> Report:
        path = self._mined(REPORT)
        try:
            return msgspec.json.decode(path.read_bytes(), type=Report)
        except msgspec.DecodeError as error:
            raise BuilderError(f"{path}: {error}") from error

    def location(self, repo: str) -> str:
        """The path or URL at which a repository was last mined."""
        query = "SELECT location FROM sources WHERE repo = ? ORDER BY head = '', id DESC"
        if not self.exists() or not (location := self.database.value(query, repo)):
            raise BuilderError(f"{repo} was not mined into {self.folder}.")
        return str(location)

    def context(self, defect_id: str) -> Context | None:
        """None until the defect's items are built."""
        return questions.context_of(self.database, defect_id) if self.exists() else None

    def proof(self, defect_id: str) -> Proof | None:
        return evidence.proof_of(self.database, defect_id) if self.exists() else None

    def table(self, defect_id: str) -> Table | None:
        """All that was run for a proved defect."""
        return evidence.table_of(self.database, defect_id) if self.exists() else None

    def defect(self, defect_id: str) -> Defect | None:
        return questions.defect_of(self.database, defect_id) if self.exists() else None

    def save_proof(self, proof: Proof, table: Table | None = None) -> None:
        """Keep a proof. The files show it once the items are rebuilt."""
        evidence.save(self.database, proof, table)

    def _mined(self, name: str) -> Path:
        if not (self.folder / name).exists():
            advice = "Run `builder mine` or `builder demo` first."
            if (demo := self.folder / "demo" / name).exists():
                advice = f"For the demo's, add --out {demo.parent}."
            raise BuilderError(f"{self.folder} holds no {name}. {advice}")
        return self.folder / name
