"""Installed dependencies, built once and kept by a digest of what they were built from."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from builder import _limits
from builder._execution import eviction, sandbox
from builder._execution.errors import InstallError
from builder._execution.failures import last_words
from builder._execution.network import run_online
from builder._execution.scratch import remove_tree, require_room
from builder._execution.watchdog import cpu_seconds
from builder._records import digest

_LAYOUT = 2


@dataclass(frozen=True)
class Environments:
    folder: Path
    # An installation that has failed since this time is not tried again.
    started: float = field(default_factory=time.time)
    # The CPU time of each installation made through this object.
    seconds: list[float] = field(default_factory=list)
    _held: dict[Path, int] = field(default_factory=dict)

    def get(self, key: Sequence[object], build: Callable[[Path], None]) -> Path:
        """The folder that `build` filled, now or in an earlier run."""
        target = self._hold(digest(_LAYOUT, *key))
        complete, failed = target.with_suffix(".complete"), target.with_suffix(".failed")
        with FileLock(target.with_suffix(".lock")):
            if complete.exists() and target.is_dir():
                return target
            if failed.exists() and failed.stat().st_mtime >= self.started:
                detail, _, output = failed.read_text(encoding="utf-8").partition("\n")
                raise InstallError(detail, output)
            complete.unlink(missing_ok=True)
            remove_tree(target)
            target.mkdir()
            before = cpu_seconds() - sum(self.seconds)
            try:
                try:
                    build(target)
                finally:
                    self.seconds.append(cpu_seconds() - sum(self.seconds) - before)
                    require_room(target)
            except BaseException as error:
                remove_tree(target)
                if isinstance(error, InstallError):
                    failed.write_text(f"{error.detail}\n{error.output}", encoding="utf-8")
                raise
            complete.touch()
        return target

    def shared(self, *key: object) -> Path:
        """A lasting folder that several workers may write to at once.

        A project's code can write to it too, so the key should name the repository.
        """
        target = self._hold(f"cache-{digest(_LAYOUT, *key)}")
        target.mkdir(exist_ok=True)
        return target

    @contextmanager
    def cache(self, *key: object) -> Iterator[Path]:
        """The same, for one worker at a time."""
        target = self.shared(*key)
        with FileLock(target.with_suffix(".lock")):
            yield target

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Makes room first. No folder that is asked for within is removed before the end."""
        eviction.sweep(self.folder)
        try:
            yield
        finally:
            while self._held:
                os.close(self._held.popitem()[1])

    def _hold(self, name: str) -> Path:
        target = self.folder / name
        if target not in self._held:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._held[target] = eviction.hold(target)
        return target


def install(
    command: Sequence[str], view: sandbox.View, folder: str = "/tmp", indexes: Iterable[str] = ()
) -> str:
    """Runs an installer that can reach the hosts of these addresses, and returns its output."""
    seconds = _limits.INSTALL_SECONDS
    ended, refused = run_online(command, view, indexes, seconds=seconds, folder=folder)
    if ended.exceeded:
        raise InstallError(f"it passed the limit on {ended.exceeded}", ended.output)
    if ended.code:
        cause = last_words(ended.output) or f"exit status {ended.code}"
        if refused:
            cause += f" (refused, as no package index: {', '.join(sorted(refused)[:3])})"
        raise InstallError(cause, ended.output)
    return ended.output
