"""Starts git so that no user setting changes its output, and no process outlives its use."""

import os
import resource
import shutil
import subprocess
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any, cast

from builder._errors import BuilderError

# Overridden one by one, since the user's configuration also holds credentials and safe.directory.
_SETTINGS = (
    "color.ui=false",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
    "core.warnAmbiguousRefs=false",
    # By default git maps whole packs and keeps 96 MB of deltas, for each process.
    "core.packedGitWindowSize=8m",
    "core.packedGitLimit=128m",
    "core.deltaBaseCacheLimit=48m",
)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "LANGUAGE": "C",
    "LC_ALL": "C",
}
# Set within git's hooks, where they would point every command at the hook's repository.
_REDIRECTIONS = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_WORK_TREE",
)
# Kills git and its helpers as soon as our end of stdin closes, even if we were killed ourselves.
_TETHER = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null'


class GitError(BuilderError):
    """Git failed. The message is its reason."""


class GitTimeoutError(GitError):
    """A server kept git waiting."""


def require_git() -> None:
    if shutil.which("git") is None:
        raise BuilderError("git was not found on PATH. Install it, then run this again.")


@contextmanager
def running(
    arguments: Sequence[str],
    stdin: IO[bytes] | int | None = None,
    tethered: bool = False,
    variables: Mapping[str, str] | None = None,
) -> Iterator["subprocess.Popen[bytes]"]:
    """A git process, which is killed on leaving if it has not ended."""
    require_git()
    command = ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]
    if unset := [word for name in _REDIRECTIONS if name in os.environ for word in ("-u", name)]:
        command = ["/usr/bin/env", *unset, *command]
    environment = {**_ENVIRONMENT, **(variables or {})}
    if tethered:
        from git import Git  # Its import costs as much as a hundred commits, so reading avoids it.

        command = ["/bin/sh", "-c", _TETHER, "sh", *command]
        options: dict[str, Any] = {"istream": stdin, "start_new_session": True}
        handle = Git().execute(command, as_process=True, env=environment, **options)
        process = cast("subprocess.Popen[bytes]", handle.proc)
    else:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL if stdin is None else stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | environment,
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
            with suppress(BrokenPipeError):
                pipe.close()


def run(*arguments: str) -> str:
    """What a short command prints."""
    with running(arguments) as process:
        output, errors = process.communicate()
    _check(process.returncode, errors)
    return os.fsdecode(output).removesuffix("\n")


def run_remote(*arguments: str, seconds: float, variables: Mapping[str, str] | None = None) -> None:
    """Run a command that uses the network. It has no terminal, so it cannot ask for a password."""
    theirs, ours = os.pipe()
    try:
        with running(arguments, stdin=theirs, tethered=True, variables=variables) as process:
            errors = process.communicate(timeout=seconds)[1]
    except subprocess.TimeoutExpired:
        raise GitTimeoutError(f"git did not finish in {seconds:g} seconds") from None
    finally:
        os.close(ours)
        os.close(theirs)
    _check(process.returncode, errors)


def stream(
    *arguments: str, separator: bytes, lines: Iterable[str] = (), memory_bytes: int = 0
) -> Iterator[bytes]:
    """A long output, piece by piece. `lines` are the command's input."""
    with tempfile.TemporaryFile() as stdin:
        stdin.writelines(f"{line}\n".encode() for line in lines)
        stdin.seek(0)
        with running(arguments, stdin=stdin) as process:
            if memory_bytes and hasattr(resource, "prlimit"):
                with suppress(ProcessLookupError, PermissionError):  # Ended, or capped lower.
                    resource.prlimit(process.pid, resource.RLIMIT_DATA, (memory_bytes,) * 2)
            output, rest = cast(IO[bytes], process.stdout), b""
            last_errors = drain_errors(process)
            while chunk := output.read(65536):
                *pieces, rest = (rest + chunk).split(separator)
                yield from pieces
            _check(process.wait(), last_errors())
    if rest:
        yield rest


def drain_errors(process: "subprocess.Popen[bytes]") -> Callable[[], bytes]:
    """Keep reading stderr, lest it fill up and stall git. Returns a wait for its last lines."""
    lines: deque[bytes] = deque(maxlen=20)
    pipe = os.fdopen(os.dup(cast(IO[bytes], process.stderr).fileno()), "rb")

    def drain() -> None:
        with pipe:
            lines.extend(pipe)

    def last_errors() -> bytes:
        reader.join()
        return b"".join(lines)

    reader = threading.Thread(target=drain, daemon=True)
    reader.start()
    return last_errors


def _check(status: int, errors: bytes) -> None:
    if status:
        lines = errors.decode(errors="replace").strip().splitlines()
        causes = [line for line in lines if line.startswith(("fatal:", "ssh:"))] or lines
        cause = causes[0] if causes else f"git ended with status {status}"
        raise GitError(cause.removeprefix("fatal: ").rstrip(". "))
