"""Temporary folders. What a killed run leaves behind, the next one removes."""

import fcntl
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from builder._execution.errors import MachineError

_ROOM_BYTES = 20_000_000
_PREFIX = "builder-verify-"
# A new folder has this long to take its lock.
_GRACE_SECONDS = 60


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """It stands within a private folder, so the sandbox cannot open it to other users."""
    private = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
    with _locked(private):
        try:
            (private / "files").mkdir()
            yield private / "files"
        finally:
            remove_tree(private)


def require_room(*folders: Path) -> None:
    """What fails on a full disk says nothing about the code."""
    for folder in (Path(tempfile.gettempdir()), *filter(Path.exists, folders)):
        status = os.statvfs(folder)
        is_out_of_files = status.f_files and status.f_favail < 100
        if status.f_bavail * status.f_frsize < _ROOM_BYTES or is_out_of_files:
            raise MachineError(f"The disk that holds {folder} is full.")


def remove_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            status = folder.lstat()
            if status.st_uid == os.getuid() and status.st_mtime < time.time() - _GRACE_SECONDS:
                with _locked(folder):
                    remove_tree(folder)


def remove_tree(folder: Path) -> None:
    """Also removes what is read-only, as Go's module cache is."""
    if not folder.exists():
        return
    folder.chmod(stat.S_IRWXU)
    for parent, names, _ in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink():
                path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
