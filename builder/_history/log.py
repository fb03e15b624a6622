"""Messages and changed files, for many commits from one `git diff-tree`."""

from collections.abc import Generator, Iterable
from itertools import islice
from pathlib import Path

from builder import _limits
from builder._history.graph import seconds
from builder._history.objects import path_text
from builder._history.process import stream
from builder._records import Commit, FileChange


def read_commits(
    git_dir: Path, ids: Iterable[str], diff_merges: bool = False
) -> Generator[Commit, None, None]:
    """The commits, in the order asked. The list of changes stops one past the limit on files."""
    fields = stream(
        *(f"--git-dir={git_dir}", "diff-tree", "--stdin", "--always", "-r", "-z", "--raw"),
        # Git's search for renames reads blobs, so one absent blob would end the whole stream.
        *("--no-renames", "--no-abbrev", "--ignore-submodules", "--no-notes"),
        f"--diff-merges={'first-parent' if diff_merges else 'off'}",
        "--format=%H%x00%P%x00%at%x00%ct%x00%B",
        separator=b"\0",
        lines=ids,
        # Git lists a whole commit before it prints any, and a few trees can spell a billion files.
        memory_bytes=_limits.DIFF_MEMORY_BYTES,
    )
    header: list[bytes] = []
    changes: list[FileChange] = []
    for field in fields:
        field = field.lstrip(b"\n")
        if field.startswith(b":"):
            path = next(fields)
            if len(changes) <= _limits.COMMIT_FILES and (change := _change(field, path)):
                changes.append(change)
        elif field:
            if header:
                yield _commit(header, changes)
            header, changes = [field, *islice(fields, 4)], []
    if header:
        yield _commit(header, changes)


def _change(status: bytes, raw_path: bytes) -> FileChange | None:
    """The change to a regular file's content. Links, submodules and modes do not count."""
    old_mode, mode, old_blob, blob, _ = status[1:].decode().split()
    old_blob = old_blob if old_mode.startswith("10") else ""
    blob = blob if mode.startswith("10") else ""
    if old_blob == blob:
        return None
    path = path_text(raw_path)
    return FileChange(old_path=path, path=path, old_blob=old_blob, blob=blob)


def _commit(header: list[bytes], changes: list[FileChange]) -> Commit:
    commit, parents, authored_at, committed_at, message = header
    return Commit(
        id=commit.decode(),
        parents=tuple(parents.decode().split()),
        authored_at=seconds(authored_at),
        committed_at=seconds(committed_at),
        message=message[: _limits.MESSAGE_BYTES].decode(errors="replace").strip(),
        changes=tuple(changes),
    )
