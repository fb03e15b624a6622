"""Runs one command under bubblewrap. Nothing else in the project runs a mined project's code."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import psutil

from builder import _limits
from builder._errors import BuilderError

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
    " nsswitch.conf os-release passwd php pki/ca-trust pki/tls/certs protocols resolv.conf"
    " services ssl/certs ssl/openssl.cnf",
}
_SCRATCH_TMPFS_BYTES = 1_000_000_000
_WATCH_SECONDS = 0.25
_TAIL_BYTES = 8000


@dataclass(frozen=True)
class View:
    """All that a command sees besides the system's programs. Keys are paths in the sandbox."""

    readable: Mapping[str, Path] = field(default_factory=dict)
    writable: Mapping[str, Path] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)
    programs: tuple[str, ...] = ()
    network: bool = False

    def __or__(self, other: "View") -> "View":
        return View(
            {**self.readable, **other.readable},
            {**self.writable, **other.writable},
            {**self.variables, **other.variables},
            other.programs + self.programs,
            self.network or other.network,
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


def run(command: Sequence[str], view: View, *, seconds: float, folder: str = "/tmp") -> Exit:
    """Returns once every process that the command started has ended."""
    variables = {"PATH": ":".join((*view.programs, _SYSTEM_PATH)), **_VARIABLES, **view.variables}
    arguments = [shutil.which("bwrap") or "bwrap", *_ISOLATION.split(), *_mounts(view)]
    arguments += ["--share-net"] if view.network else []
    # The kernel's limits are a backstop for what happens between two looks at the processes.
    arguments += ["--chdir", folder, "--", "/usr/bin/prlimit", "--core=0"]
    arguments += [f"--data={4 * _limits.SANDBOX_MEMORY_BYTES}"]
    arguments += [f"--fsize={_limits.SANDBOX_DISK_BYTES}"]
    # The shell stays as process 1. When it ends, the kernel ends all the others first.
    arguments += ["/bin/sh", "-c", '"$@"; exit $?', "sh", *command]
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            arguments, env=variables, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        try:
            exceeded = _watch(process, output, time.monotonic() + seconds)
        finally:
            _end(process)
        output.seek(max(0, os.fstat(output.fileno()).st_size - _TAIL_BYTES))
        return Exit(process.returncode, output.read().decode(errors="replace"), exceeded)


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


def _watch(process: "subprocess.Popen[bytes]", output: IO[bytes], deadline: float) -> str:
    """Waits for the command to end, or to pass a limit, which it names."""
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_WATCH_SECONDS)
        if os.fstat(output.fileno()).st_size > _limits.SANDBOX_OUTPUT_BYTES:
            return "output"
        if process.returncode is not None:
            return ""
        if time.monotonic() > deadline:
            return "time"
        if exceeded := _overuse(psutil.Process(process.pid).children(recursive=True)):
            return exceeded


def _overuse(processes: Sequence[psutil.Process]) -> str:
    if len(processes) > _limits.SANDBOX_PROCESSES:
        return "processes"
    memory = written = 0
    for process in processes:
        with suppress(psutil.Error):
            memory += process.memory_info().rss
            if hasattr(process, "io_counters"):  # Not every kernel counts.
                written += process.io_counters().write_bytes
    if memory > _limits.SANDBOX_MEMORY_BYTES:
        return "memory"
    return "disk" if written > _limits.SANDBOX_DISK_BYTES else ""


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Kills process 1 of the sandbox, so that bubblewrap outlives everything inside it."""
    while process.poll() is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children():
                child.kill()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_WATCH_SECONDS)
