"""The SQLite file that holds a store's facts. Each transaction leaves it whole."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from builder._errors import BuilderError
from builder._store.upgrades import table_of_trials

# Script number N takes a database from format N - 1 to format N.
_MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
FORMAT = len(_MIGRATIONS)


class Database:
    """A connection. Without a path, to a scratch database that is gone once it is closed."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        with self._explained():
            self._connection = sqlite3.connect(path or "", timeout=60, check_same_thread=False)
            found = self.value("PRAGMA user_version")
            if found > FORMAT:
                raise BuilderError(f"{path} has format {found}; this builder reads {FORMAT}.")
            if found < FORMAT:
                steps = "\n".join(step.read_text(encoding="utf-8") for step in _MIGRATIONS[found:])
                script = f"BEGIN; {steps} PRAGMA user_version = {FORMAT}; COMMIT;"
                self._connection.create_function("table_of_trials", 2, table_of_trials)
                self._connection.executescript(script)

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._explained(), self._connection:
            yield

    def execute(self, statement: str, *values: object) -> int:
        """Run a statement, and count the rows that it changed."""
        with self._explained():
            return self._connection.execute(statement, values).rowcount

    def execute_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._explained():
            self._connection.executemany(statement, rows)

    def rows(self, query: str, *values: object) -> Iterator[Any]:
        with self._explained():
            # Not `yield from`, which would close the cursor, perhaps after the connection.
            for row in self._connection.execute(query, values):  # noqa: UP028
                yield row

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return next(self.rows(query, *values), (None,))[0]

    def setting(self, name: str) -> Any:
        return self.value("SELECT value FROM settings WHERE name = ?", name)

    def set(self, name: str, value: object) -> None:
        self.execute("REPLACE INTO settings VALUES (?, ?)", name, value)

    def outdate_files(self) -> None:
        self.execute("DELETE FROM settings WHERE name = 'derived'")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # Our own mistakes.
        except sqlite3.OperationalError as error:
            raise BuilderError(f"Cannot use {self._path}: {error}.") from error
        except sqlite3.DatabaseError as error:
            advice = "Restore it from a copy, or mine into a new folder."
            raise BuilderError(f"{self._path} is damaged: {error}. {advice}") from error
