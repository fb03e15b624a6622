"""Keeps the folder of environments to its size, by removing the least recently used.

Beside each entry stands a file NAME.used. Its time is that of the last use, it holds the size once
that is measured, and every user holds a shared lock on it.
"""

import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from builder import _limits
from builder._execution.scratch import remove_tree

_SWEEP_SECONDS = 600
_DAY_SECONDS = 24 * 3600
_MARKS = (".complete", ".failed", ".lock", ".used")


def hold(entry: Path) -> int:
    """The entry is not removed until this descriptor is closed."""
    mark = entry.with_suffix(".used")
    while True:
        descriptor = os.open(mark, os.O_RDWR | os.O_CREAT, 0o666)
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        if os.fstat(descriptor).st_nlink:  # Or else a sweep removed it while we waited.
            os.ftruncate(descriptor, 0)
            os.utime(descriptor)
            return descriptor
        os.close(descriptor)


def sweep(folder: Path) -> None:
    """What was used in the last day goes only if the disk is nearly full."""
    stamp, now = folder / "swept", time.time()
    if not folder.is_dir() or _modified(stamp) > now - _SWEEP_SECONDS:
        return
    stamp.touch()
    for rest in folder.glob("*.evicted"):
        with suppress(OSError):
            remove_tree(rest)
    used = {entry: _last_use(entry) for entry in folder.iterdir() if _is_entry(entry)}
    entries = sorted(used, key=used.__getitem__)
    if old := [entry for entry in entries if used[entry] < now - _DAY_SECONDS]:
        sizes = {entry: _size(entry, used[entry]) for entry in entries}
        excess = sum(sizes.values()) - _limits.ENVIRONMENTS_BYTES
        for entry in old:
            if excess > 0 and _evict(entry, used[entry]):
                excess -= sizes[entry]
    for entry in entries:
        is_idle = used[entry] < now - _SWEEP_SECONDS
        if is_idle and shutil.disk_usage(folder).free < _limits.SPARE_DISK_BYTES:
            _evict(entry, used[entry])


def _is_entry(path: Path) -> bool:
    return not path.suffix and path.is_dir() and not path.is_symlink()


def _modified(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0


def _last_use(entry: Path) -> float:
    return _modified(entry.with_suffix(".used")) or _modified(entry)


def _size(entry: Path, used: float) -> int:
    """Measured once after each use."""
    mark = entry.with_suffix(".used")
    with suppress(OSError, ValueError):
        return int(mark.read_bytes())
    size = sum(_file_sizes(entry))
    if _last_use(entry) == used:
        with suppress(OSError), mark.open("ab", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            file.truncate(0)
            file.write(b"%d" % size)
            os.utime(mark, (used, used))
    return size


def _file_sizes(entry: Path) -> Iterator[int]:
    """A file with several names, as pnpm's and conda's have, counts a share for each."""
    for parent, _, names in os.walk(entry):
        for name in names:
            with suppress(OSError):
                status = os.lstat(f"{parent}/{name}")
                yield status.st_blocks * 512 // status.st_nlink


def _evict(entry: Path, used: float) -> bool:
    """Unless it is in use, or has been since. It is renamed first, so nobody finds half of it."""
    mark, doomed = entry.with_suffix(".used"), entry.with_suffix(f".{os.urandom(4).hex()}.evicted")
    if _last_use(entry) > used + 1:
        return False
    with suppress(OSError):
        with mark.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.fstat(file.fileno()).st_nlink:
                return False
            if entry.exists():
                entry.rename(doomed)
            for suffix in _MARKS:
                entry.with_suffix(suffix).unlink(missing_ok=True)
        remove_tree(doomed)
        return True
    return False
