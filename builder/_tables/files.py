"""The files within a path: through folders, links, archives and compression."""

import bz2
import gzip
import lzma
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from builder._errors import BuilderError
from builder._limits import ARCHIVE_DEPTH, UNPACKED_BYTES

_POINTERS = (b"version https://git-lfs.", b"version https://hawser.", b"/annex/objects/")
_CLUTTER = {".git", "__MACOSX", ".DS_Store"}
_IN_MEMORY = 32_000_000
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


class DataFile(NamedTuple):
    """Open until the next file is asked for."""

    # For messages.
    name: str
    # In lower case, without that of its compression.
    suffix: str
    start: bytes
    stream: IO[bytes]


def files_in(path: Path) -> Generator[DataFile, None, None]:
    """In order of name. A file that is there only in name is an error."""
    yield from _walk(path, set())


def _walk(path: Path, seen: set[Path]) -> Iterator[DataFile]:
    with _reading(str(path)):
        if not path.exists():
            cause = "is a link to something that " * path.is_symlink()
            raise BuilderError(f"{path} {cause}does not exist.")
        if (real := path.resolve()) in seen:
            return
        seen.add(real)
        if path.is_dir():
            for inner in sorted(path.iterdir()):
                if inner.name not in _CLUTTER:
                    yield from _walk(inner, seen)
        elif path.is_file():
            with path.open("rb") as stream:
                yield from _open(str(path), PurePath(path.name.lower()), stream, ARCHIVE_DEPTH)
        else:
            raise BuilderError(f"{path} is neither a file nor a folder.")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, RuntimeError) as error:  # zipfile's, for a password or a rare method.
        cause = getattr(error, "strerror", None) or error
        raise BuilderError(f"Cannot read {name}: {cause}.") from error


def _zstandard(stream: IO[bytes]) -> Any:
    import pyarrow

    return pyarrow.CompressedInputStream(stream, "zstd")


_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": _zstandard,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}


def _open(name: str, label: PurePath, stream: IO[bytes], depth: int) -> Iterator[DataFile]:
    start = stream.read(4096)
    stream.seek(0)
    if start.startswith(_POINTERS):
        raise BuilderError(
            f"{name} is a Git LFS or git-annex pointer, not the data. "
            "Run `git lfs pull` or `git annex get` in its repository."
        )
    for magic, decompress in _COMPRESSIONS.items():
        if start.startswith(magic):
            inner = label.stem if label.suffix in (".gz", ".xz", ".zst", ".zstd", ".bz2") else label
            yield from _unpack(name, PurePath(inner), decompress(stream), depth)
            return
    if start.startswith((b"PK\3\4", b"PK\5\6")):
        members = _zipped(name, stream)
    elif start[257:262] == b"ustar":
        members = _tarred(stream)
    else:
        yield DataFile(name, label.suffix, start, stream)
        return
    for path, member in members:
        if _CLUTTER.isdisjoint(PurePath(path).parts) and not PurePath(path).name.startswith("._"):
            yield from _unpack(f"{name}/{path}", PurePath(path.lower()), member, depth)


def _zipped(name: str, stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(stream) as archive:
        if {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
            raise BuilderError(f"{name} is a spreadsheet or a document. Save it as CSV.")
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
            if not entry.is_dir():
                yield entry.filename, archive.open(entry)


def _tarred(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        for entry in sorted(archive, key=lambda entry: entry.name):
            if entry.isfile() and (member := archive.extractfile(entry)):
                yield entry.name, member


def _unpack(name: str, label: PurePath, source: IO[bytes], depth: int) -> Iterator[DataFile]:
    """Copied out whole, since Parquet and zip files are read from their end."""
    if not depth:
        raise BuilderError(f"{name} is packed more than {ARCHIVE_DEPTH} levels deep. Unpack it.")
    with _reading(name), source, tempfile.SpooledTemporaryFile(_IN_MEMORY) as copy:
        while chunk := source.read(1_000_000):
            copy.write(chunk)
            if copy.tell() > UNPACKED_BYTES:
                raise BuilderError(f"{name} unpacks to over {UNPACKED_BYTES:,} bytes. Unpack it.")
        copy.seek(0)
        yield from _open(name, label, copy, depth - 1)
