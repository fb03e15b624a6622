"""Writes a history into a repository of our own, for the demo."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from builder._history.process import GitError, run, running

# A commit's message, its time, and the files that it writes.
NewCommit = tuple[str, int, Mapping[str, str]]


def write_repository(folder: Path, commits: Iterable[NewCommit]) -> None:
    """Make a bare repository in an empty folder. Its commit ids are the same on every machine."""
    run(
        "init",
        "--bare",
        "--template=",
        "--initial-branch=main",
        "--object-format=sha1",
        "--",
        str(folder),
    )
    with tempfile.TemporaryFile() as script:
        for message, time, files in commits:
            script.write(b"commit refs/heads/main\ncommitter builder demo <> %d +0000\n" % time)
            script.write(_data(message))
            script.writelines(
                b"M 644 inline %s\n%s" % (p.encode(), _data(t)) for p, t in files.items()
            )
        script.seek(0)
        with running([f"--git-dir={folder}", "fast-import", "--quiet"], stdin=script) as process:
            errors = process.communicate()[1]
    if process.returncode:
        raise GitError(errors.decode(errors="replace").partition("\n")[0])


def _data(text: str) -> bytes:
    return b"data %d\n%s\n" % (len(text.encode()), text.encode())
