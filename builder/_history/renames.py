"""Pairs the files that a commit deleted with those that it added."""

from collections.abc import Callable

from builder._records import FileChange

_LEAST_SHARED = 0.5
# Past this many pairs the commit is a reorganisation, and only unchanged files are paired.
_MOST_PAIRS = 100


def with_renames(
    changes: tuple[FileChange, ...], read: Callable[[str], bytes | None]
) -> tuple[FileChange, ...]:
    """The changes, with each deletion and addition of much the same lines joined into one."""
    deleted = [change for change in changes if not change.blob]
    added = [change for change in changes if not change.old_blob]
    if not deleted or not added:
        return changes
    pairs = [(2.0, old, new) for old in deleted for new in added if old.old_blob == new.blob]
    unchanged = {new.blob for _, _, new in pairs}
    deleted = [old for old in deleted if old.old_blob not in unchanged]
    added = [new for new in added if new.blob not in unchanged]
    if 0 < len(deleted) * len(added) <= _MOST_PAIRS:
        lines = {change: _lines(read(change.blob or change.old_blob)) for change in deleted + added}
        pairs += [(_shared(lines[old], lines[new]), old, new) for old in deleted for new in added]
    remaining = {change.path: change for change in changes}
    for share, old, new in sorted(pairs, key=lambda pair: -pair[0]):
        if share >= _LEAST_SHARED and old.path in remaining and remaining[new.path] is new:
            del remaining[old.path]
            remaining[new.path] = FileChange(
                old_path=old.path, path=new.path, old_blob=old.old_blob, blob=new.blob
            )
    return tuple(remaining.values())


def _lines(content: bytes | None) -> set[bytes]:
    return set((content or b"").splitlines())


def _shared(old: set[bytes], new: set[bytes]) -> float:
    return len(old & new) / max(len(old), len(new), 1)
