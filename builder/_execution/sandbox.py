"""Runs one command under bubblewrap. Nothing else in the project runs a mined project's code."""

import os
import select
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import psutil

from builder import _limits
from builder._errors import BuilderError
from builder._execution.watchdog import INTERVAL_SECONDS, Watchdog

HOME = "/home/sandbox"
_SYSTEM_PATH = "/usr/local/go/bin:/usr/local/bin:/usr/bin:/bin"
_VARIABLES = {"HOME": HOME, "USER": "sandbox", "LANG": "C.UTF-8", "TZ": "UTC"}
_ISOLATION = (
    "--unshare-all --unshare-user --disable-userns --cap-drop ALL --hostname localhost"
    " --new-session --die-with-parent --as-pid-1"
    # For a caller who is root, /proc/sys would otherwise be writable.
    " --proc /proc --remount-ro /proc --dev /dev"
)
# Named one by one, because /etc, /usr/etc and /usr/src can hold credentials.
_SYSTEM = {
    "/": "bin sbin lib lib32 lib64",
    "/usr": "bin sbin lib lib32 lib64 libexec include share",
    "/usr/local": "bin lib include share go",
    "/etc": "alternatives fonts group hosts java* ld.so.* maven/m2.conf maven/logging mime.types"
    " nsswitch.conf os-release passwd php pki/ca-trust pki/tls/certs protocols"
    " services ssl/certs ssl/openssl.cnf",
}
_SCRATCH_TMPFS_BYTES = 1_000_000_000
_CLOSING_LOOKS = 40
_TAIL_BYTES = 8000


@dataclass(frozen=True)
class View:
    """All that a command sees besides the system's programs. Keys are paths in the sandbox."""

    readable: Mapping[str, Path] = field(default_factory=dict)
    writable: Mapping[str, Path] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    programs: tuple[str, ...] = ()

    def __or__(self, other: "View") -> "View":
        return View(
            {**self.readable, **other.readable},
            {**self.writable, **other.writable},
            {**self.variables, **other.variables},
            other.programs + self.programs,
        )


@dataclass(frozen=True)
class Exit:
    code: int
    # The end of what the command printed.
    output: str
    # The limit that ended the command, or "".
    exceeded: str


def require_sandbox() -> None:
    if not shutil.which("bwrap"):
        raise BuilderError(
            "verify runs other people's code, and only in a sandbox. Install bubblewrap 0.8 or"
            " newer, on Linux: `sudo apt-get install bubblewrap`."
        )
    if (probe := run(["true"], View(), seconds=60)).code:
        raise BuilderError(
            "bubblewrap cannot make a sandbox here, and verify runs nothing without one. It needs"
            f" version 0.8 or newer, and user namespaces: {' '.join(probe.output.split())}"
        )


def shown(*paths: Path) -> View:
    """Files and folders of this machine, read-only and at their own paths."""
    for path in paths:
        if Path.home().resolve().is_relative_to(path.resolve()):
            raise BuilderError(f"{path} holds your home folder, which the sandbox never shows.")
    return View(readable={str(path): path for path in paths if path.exists()})


def toolchain(prefix: Path) -> View:
    """An interpreter's installation, without whatever else lies in the same folder."""
    parts = (prefix / name for name in ("bin", "lib", "lib64", "include"))
    return shown(*parts) | View(programs=(str(prefix / "bin"),))


def run(
    command: Sequence[str],
    view: View,
    *,
    seconds: float,
    folder: str = "/tmp",
    keep: int = _TAIL_BYTES,
    stdin: socket.socket | None = None,
) -> Exit:
    """Returns once all its processes have ended, with the last `keep` bytes that they printed."""
    with tempfile.TemporaryFile() as output:
        process = _start(command, view, folder, output, stdin)
        watchdog, exceeded = Watchdog(process.pid, output, seconds, is_new=True), ""
        try:
            while not exceeded and not _has_ended(process):
                exceeded = watchdog.exceeded()
        finally:
            with watchdog.ending(is_alive=process.returncode is None):
                _end(process)
        exceeded = exceeded or "output" * watchdog.overflowed()
        return Exit(process.returncode, _tail(output, keep), exceeded)


class Server:
    """A command that stays. For each line on its standard input, a socket, it sends a line back."""

    def __init__(self, command: Sequence[str], view: View, folder: str) -> None:
        self._arguments = (command, view, folder)
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def ask(self, seconds: float) -> Exit:
        """Starts the command if need be. One that passes a limit is ended."""
        is_new = self._process is None
        if self._process is None:
            self._output = tempfile.TemporaryFile()  # noqa: SIM115
            self._socket, theirs = socket.socketpair()
            with theirs:
                self._process = _start(*self._arguments, self._output, theirs)
        process = self._process
        self._output.truncate(0)
        os.lseek(self._output.fileno(), 0, os.SEEK_SET)
        watchdog = Watchdog(process.pid, self._output, seconds, is_new=is_new)
        exceeded, reply = "", b""
        with suppress(ConnectionError):
            self._socket.sendall(b"\n")
            while not exceeded and not _is_ready(self._socket.fileno()):
                exceeded = watchdog.exceeded()
            reply = b"" if exceeded else self._socket.recv(4096)
        output = _tail(self._output, _TAIL_BYTES)
        if reply:
            return Exit(0, output, "output" * watchdog.overflowed())
        self.close(at_once=bool(exceeded))
        return Exit(process.returncode, output, exceeded)

    def close(self, *, at_once: bool = False) -> None:
        if process := self._process:
            self._process = None
            with Watchdog(process.pid, self._output, 0, is_new=True).ending(is_alive=True):
                self._socket.close()
                # It may have a cache to save. A busy machine is slow.
                any(_has_ended(process) for _ in range(0 if at_once else _CLOSING_LOOKS))
                _end(process)
            self._output.close()


def _start(
    command: Sequence[str], view: View, folder: str, output: IO[bytes], stdin: socket.socket | None
) -> "subprocess.Popen[bytes]":
    variables = {"PATH": ":".join((*view.programs, _SYSTEM_PATH)), **_VARIABLES, **view.variables}
    arguments = [shutil.which("bwrap") or "bwrap", *_ISOLATION.split(), *_mounts(view)]
    # Passed as arguments, since a variable such as LD_PRELOAD must not reach bubblewrap itself.
    arguments += [word for pair in variables.items() for word in ("--setenv", *pair)]
    # The kernel's limits are a backstop for what happens between two looks at the processes.
    arguments += ["--chdir", folder, "--", "/usr/bin/prlimit", "--core=0"]
    arguments += [f"--data={4 * _limits.SANDBOX_MEMORY_BYTES}"]
    arguments += [f"--fsize={_limits.SANDBOX_DISK_BYTES}"]
    # The shell stays as process 1. When it ends, the kernel ends all the others first.
    arguments += ["/bin/sh", "-c", '"$@"; exit $?', "sh", *command]
    source = stdin.fileno() if stdin else subprocess.DEVNULL
    return subprocess.Popen(arguments, env={}, stdin=source, stdout=output, stderr=output)


def _mounts(view: View) -> Iterator[str]:
    for folder, patterns in _SYSTEM.items():
        for pattern in patterns.split():
            for path in Path(folder).glob(pattern):
                if folder == "/" and path.is_symlink():
                    yield from ("--symlink", str(path.readlink()), str(path))
                else:
                    yield from ("--ro-bind-try", str(path), str(path))
    for folder in ("/tmp", "/dev/shm", HOME):
        yield from ("--size", str(_SCRATCH_TMPFS_BYTES), "--tmpfs", folder)
    mounts = [(inside, "--ro-bind", path) for inside, path in view.readable.items()]
    mounts += [(inside, "--bind", path) for inside, path in view.writable.items()]
    for inside, flag, path in sorted(mounts):
        yield from (flag, str(path), inside)
    yield from ("--remount-ro", "/dev", "--remount-ro", "/")


def _is_ready(descriptor: int) -> bool:
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    return bool(poll.poll(1000 * INTERVAL_SECONDS))


def _has_ended(process: "subprocess.Popen[bytes]") -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(INTERVAL_SECONDS)
    return process.returncode is not None


def _tail(output: IO[bytes], size: int) -> str:
    start = max(0, os.fstat(output.fileno()).st_size - size)
    return os.pread(output.fileno(), size, start).decode(errors="replace")


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Kills process 1 of the sandbox, so that bubblewrap outlives everything inside it."""
    while process.poll() is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children():
                child.kill()
        _has_ended(process)
