"""Folders that a stranger's code can write to. No link in them is followed to the outside."""

import os
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from builder._execution.errors import SetupError
from builder._execution.sandbox import View
from builder._limits import SANDBOX_OUTPUT_BYTES

# The same for every checkout, so that one editable installation serves them all.
ROOT = "/scratch/repo"
# Files to put in place of the fix's own, by path. None removes a file.
Changes = Mapping[str, bytes | None]


class TamperedError(SetupError):
    def __init__(self, path: str) -> None:
        super().__init__(f"a source file is not a plain file: {path}")


class Checkout:
    """The tree of a fix, which can be switched between versions and keeps its build caches."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.view = View(writable={ROOT: self.folder})
        self.changes: Changes = {}
        self._original: dict[str, bytes | None] = {}
        self._clock = 0

    def text(self, path: str) -> str:
        return read_text(self.folder, path)

    def read(self, path: str) -> bytes | None:
        return _read(self.folder, path)

    def make_folder(self, path: str) -> None:
        if not _is_direct(self.folder, path) or (self.folder / path).is_file():
            raise TamperedError(path)
        (self.folder / path).mkdir(parents=True, exist_ok=True)

    def fixed(self, path: str) -> bytes | None:
        """A file as it stands in the fix, whichever version is checked out."""
        return self._original[path] if path in self._original else _read(self.folder, path)

    def nearest(self, path: str, *names: str) -> str | None:
        """The closest folder above a path that holds one of these files. The root is ""."""
        for parent in PurePosixPath(path).parents:
            if any(_read(self.folder, str(parent / name)) is not None for name in names):
                return "/".join(parent.parts)
        return None

    def switch(self, changes: Changes) -> None:
        """Only the files that differ from the last version are written."""
        for path in changes.keys() - self._original.keys():
            self._original[path] = _read(self.folder, path)
        # Byte-code and build tools tell versions apart by their time, in whole seconds.
        self._clock = max(self._clock, int(time.time())) + 1
        self.put({**self._original, **changes})
        self._original = {path: self._original[path] for path in changes}
        self.changes = changes

    def put(self, files: Changes) -> None:
        """Writes those that differ. Unlike `switch`, it keeps nothing to go back to."""
        for path, content in files.items():
            if content != _read(self.folder, path):
                self._write(path, content)

    def stamps(self) -> dict[str, int]:
        """When each plain file was last written."""
        return {
            path: entry.stat().st_ctime_ns
            for path, entry in _entries(self.folder)
            if not entry.is_symlink()
        }

    def export_new(self, known: Iterable[str], target: Path) -> None:
        """Copies out what an installer generated here, such as a file with the version."""
        for path in set(_walk(self.folder)).difference(known):
            _copy(self.folder / path, target, path)

    def import_new(self, source: Path) -> None:
        for path in _walk(source):
            if _copy(source / path, self.folder, path):
                # Older than any source, so that build tools never take it for current.
                os.utime(self.folder / path, (1, 1), follow_symlinks=False)

    def link(self, path: str, destination: str) -> None:
        if _is_direct(self.folder, path):
            with suppress(FileExistsError, NotADirectoryError):
                (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
                (self.folder / path).symlink_to(destination)

    def paths(self) -> list[str]:
        return sorted(_walk(self.folder))

    def _write(self, path: str, content: bytes | None) -> None:
        target = self.folder / path
        if not _is_direct(self.folder, path) or (target.exists() and not target.is_file()):
            raise TamperedError(path)
        try:
            if content is None:
                target.unlink()
                return
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
            os.utime(target, (self._clock, self._clock))
        except (PermissionError, NotADirectoryError, FileExistsError) as error:
            raise TamperedError(path) from error


def read_text(folder: Path, path: str) -> str:
    """A plain file's text, or "" for anything else."""
    return (_read(folder, path) or b"").decode("utf-8-sig", errors="replace")


def find(folder: Path, pattern: str) -> list[str]:
    paths = (str(path.relative_to(folder)) for path in folder.glob(pattern))
    return sorted(path for path in paths if _is_direct(folder, path) and (folder / path).is_file())


def _is_direct(folder: Path, path: str) -> bool:
    """Whether the path stays within the folder, and passes through no link."""
    place = str(folder)
    for part in path.split("/"):
        place += f"/{part}"
        if part == ".." or os.path.islink(place):  # noqa: PTH114 (Path.is_symlink can raise)
            return False
    return not path.startswith("/")


def _read(folder: Path, path: str) -> bytes | None:
    try:
        if not _is_direct(folder, path) or not (folder / path).is_file():
            return None
        with (folder / path).open("rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, SANDBOX_OUTPUT_BYTES))
    except (OSError, ValueError):
        return None


def _walk(folder: Path) -> Iterator[str]:
    return (path for path, _ in _entries(folder))


def _entries(folder: Path) -> Iterator[tuple[str, "os.DirEntry[str]"]]:
    """Every plain file and link."""
    pending = [""]
    while pending:
        prefix = pending.pop()
        with suppress(OSError), os.scandir(f"{folder}/{prefix}") as entries:
            for entry in entries:
                if entry.is_symlink() or entry.is_file():
                    yield prefix + entry.name, entry
                elif entry.is_dir():
                    pending.append(f"{prefix}{entry.name}/")


def _copy(source: Path, folder: Path, path: str) -> bool:
    target = folder / path
    if not _is_direct(folder, path) or target.exists():
        return False
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target, follow_symlinks=False)
    except (PermissionError, NotADirectoryError, FileExistsError):
        return False
    return True
