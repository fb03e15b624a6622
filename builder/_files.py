"""Files that are either whole or absent, and records as JSON Lines."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from builder._errors import BuilderError

T = TypeVar("T")


def cache_folder() -> Path:
    """Where things that can be fetched or built again are kept."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "builder"


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Replace a file, so that a reader, a kill or a full disk never meets half of it."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise BuilderError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def remove_drafts(folder: Path) -> None:
    """Delete what killed writers left in a folder that nobody else is writing to."""
    for draft in folder.glob(".*.draft"):
        draft.unlink()


def json_line(record: object) -> bytes:
    """A record as one line of JSON, even for readers that use `str.splitlines`."""
    line = msgspec.json.encode(record)
    if not line.isascii():
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line + b"\n"


def write_records(path: Path, records: Iterable[object]) -> None:
    write_atomically(path, map(json_line, records))


def read_records(path: Path, type: type[T]) -> Iterator[T]:
    """The records of a JSON Lines file. Blank lines are skipped."""
    import jsonlines  # Slow to import, and `mine` only writes.

    decoder = msgspec.json.Decoder(type)

    def decode(line: str | bytes) -> Any:
        try:
            return decoder.decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            raise ValueError(error) from error

    try:
        with path.open(encoding="utf-8-sig") as lines:
            yield from cast(
                Iterator[T], jsonlines.Reader(lines, loads=decode).iter(skip_empty=True)
            )
    except jsonlines.InvalidLineError as error:
        raise BuilderError(f"{path}, line {error.lineno}: {error.__cause__}") from error
    except UnicodeDecodeError as error:
        raise BuilderError(f"{path} is not UTF-8 text.") from error
    except OSError as error:
        raise BuilderError(f"Cannot read {path}: {error.strerror}.") from error
