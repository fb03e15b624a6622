"""Lets a tool that goes by file times keep its build from one checkout to the next."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from builder._execution.checkout import Checkout


class FileTimes:
    """A file keeps its time while it reads as it did at the last build, and is new otherwise."""

    def __init__(self, checkout: Checkout, record: Path) -> None:
        self._checkout, self._record = checkout, record
        self._known: dict[str, tuple[str, int]] = {}
        with suppress(OSError, msgspec.DecodeError):
            self._known = msgspec.json.decode(record.read_bytes(), type=dict[str, tuple[str, int]])
        self._touched = set(checkout.changes)
        self._stamp(checkout.paths())

    def update(self) -> None:
        """Called before each build."""
        self._touched.update(self._checkout.changes)
        self._stamp(self._touched)

    def _stamp(self, paths: Iterable[str]) -> None:
        now = time.time_ns()
        for path in paths:
            if (content := self._checkout.read(path)) is None:
                continue
            digest = sha256(content).hexdigest()[:20]
            if self._known.get(path, ("", 0))[0] != digest:
                self._known[path] = (digest, now)
            moment = self._known[path][1]
            os.utime(self._checkout.folder / path, ns=(moment, moment), follow_symlinks=False)
        self._record.write_bytes(msgspec.json.encode(self._known))
