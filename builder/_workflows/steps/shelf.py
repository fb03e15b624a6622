"""The releases that a store holds, and the dates and names that a new one may take."""

import re
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from builder._errors import BuilderError
from builder._records.releases import (
    VERSION_PATTERN,
    Manifest,
    current_releases,
    read_manifests,
)

_LONGEST_VERSION = 50


class Shelf:
    def __init__(self, store_folder: Path) -> None:
        self._public = store_folder / "releases"
        self._sealed = store_folder / "sealed"
        self.releases = read_manifests(self._public)
        self.next_sequence = max((each.sequence for each in self.releases.values()), default=0) + 1
        current = current_releases(self.releases.values())
        # The latest release, in its latest patch.
        self.latest = next(
            (pair for pair in self.releases.items() if pair[1] in current[-1:]), None
        )

    def folder_of(self, version: str) -> Path:
        return self._public / version

    def sealed_folder_of(self, version: str) -> Path:
        return self._sealed / version

    def sealed_splits(self) -> dict[Path, Manifest]:
        return read_manifests(self._sealed)

    def occupant(self, version: str) -> Path | None:
        """What has a version's name, in any case: some file systems cannot tell them apart."""
        paths = [*self._public.glob("*"), *self._sealed.glob("*")]
        names = {path.name.lower(): path for path in reversed(paths)}
        names |= {each.version.lower(): path for path, each in self.releases.items()}
        return names.get(version.lower())

    def require_free(self, version: str) -> None:
        if not is_version(version):
            raise BuilderError(
                f"{version!r} cannot be a version. Use up to {_LONGEST_VERSION} letters and "
                "digits, parted by dots or dashes, like 2026.1.0."
            )
        if path := self.occupant(version):
            raise BuilderError(f"{path} exists, and is never overwritten. Choose a new version.")


def is_version(text: str) -> bool:
    return len(text) <= _LONGEST_VERSION and bool(re.match(VERSION_PATTERN, text))


def release_window(days: int, since: str | None, as_of: str | date | None) -> tuple[str, str]:
    """The first and the last day on which a release's defects were fixed."""
    last = _day("--as-of", as_of) if as_of is not None else datetime.now(UTC).date()
    if since is None:
        return str(last - min(timedelta(days), last - date.min)), str(last)
    if (first := _day("--since", since)) > last:
        raise BuilderError(f"--since {first} is later than the release's date, {last}.")
    return str(first), str(last)


def _day(option: str, value: str | date) -> date:
    try:
        return datetime.fromisoformat(str(value).strip()).date()
    except ValueError:
        raise BuilderError(f"{option} {value!r} is not a date. Write it like 2026-01-31.") from None
