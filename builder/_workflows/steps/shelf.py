"""The releases that a store holds, and the dates and names that a new one may take."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from builder._errors import BuilderError
from builder._files import read_records, write_records
from builder._records.releases import (
    SEALED_SUFFIX,
    VERSION_PATTERN,
    Flaw,
    Manifest,
    current_releases,
    read_manifests,
)

_LONGEST_VERSION = 50


class Shelf:
    def __init__(self, store_folder: Path) -> None:
        self.store_folder = store_folder
        self._public = store_folder / "releases"
        self._sealed = store_folder / "sealed"
        self._flaws = store_folder / "errata.jsonl"
        self.releases = read_manifests(self._public)
        self.next_sequence = max((each.sequence for each in self.releases.values()), default=0) + 1
        folders = {manifest.version: folder for folder, manifest in self.releases.items()}
        # Each release in its latest patch, oldest first.
        self.current = [
            (folders[each.version], each) for each in current_releases(self.releases.values())
        ]
        self.latest = self.latest_for(private=True)

    def latest_for(self, private: bool) -> tuple[Path, Manifest] | None:
        """The release that the next one follows. A public one says nothing of a private one."""
        return next((pair for pair in self.current[::-1] if private or not pair[1].private), None)

    def flaws(self) -> list[Flaw]:
        return list(read_records(self._flaws, Flaw)) if self._flaws.exists() else []

    def add_flaws(self, flaws: Iterable[Flaw]) -> None:
        write_records(self._flaws, {each.id: each for each in (*self.flaws(), *flaws)}.values())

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
        if version.endswith(SEALED_SUFFIX):
            raise BuilderError(
                f"Only a sealed split ends in {SEALED_SUFFIX}. Choose another version."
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
