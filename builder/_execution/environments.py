"""Installed dependencies, built once and kept by a digest of what they were built from."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from builder._execution import sandbox
from builder._execution.failures import last_words
from builder._execution.scratch import remove_tree
from builder._limits import INSTALL_SECONDS
from builder._records import digest

_LAYOUT = 1


class InstallError(Exception):
    """An environment could not be built. A later run tries again."""


@dataclass(frozen=True)
class Environments:
    folder: Path
    # An installation that has failed since this time is not tried again.
    started: float = field(default_factory=time.time)

    def get(self, key: Sequence[object], build: Callable[[Path], None]) -> Path:
        """The folder that `build` filled, now or in an earlier run."""
        target = self.folder / digest(_LAYOUT, *key)
        complete, failed = target.with_suffix(".complete"), target.with_suffix(".failed")
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if complete.exists() and target.is_dir():
                return target
            if failed.exists() and failed.stat().st_mtime >= self.started:
                raise InstallError(failed.read_text(encoding="utf-8"))
            complete.unlink(missing_ok=True)
            remove_tree(target)
            target.mkdir()
            try:
                build(target)
            except InstallError as error:
                remove_tree(target)
                failed.write_text(str(error), encoding="utf-8")
                raise
            complete.touch()
        return target


def install(command: Sequence[str], view: sandbox.View, folder: str = "/tmp") -> None:
    ended = sandbox.run(command, view, seconds=INSTALL_SECONDS, folder=folder)
    if ended.exceeded:
        raise InstallError(f"it passed the limit on {ended.exceeded}")
    if ended.code:
        raise InstallError(last_words(ended.output) or f"exit status {ended.code}")
