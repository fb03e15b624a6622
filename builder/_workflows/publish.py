"""`builder publish`: a store's releases to their destinations, and back to a new machine."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from builder._config import PublishSettings
from builder._errors import BuilderError
from builder._folders import staged
from builder._publish import (
    DamagedCopyError,
    Destination,
    MissingTokenError,
    destinations,
    persistently,
)
from builder._records import digest
from builder._records.releases import MANIFEST, Manifest, checksum, read_manifest
from builder._release import Footprint, first_version, release_faults, require_sound, salt_if_set
from builder._store import Store
from builder._tokens import hide_in_message
from builder._workflows.steps.shelf import Shelf, is_version

Say = Callable[[str], None]


class RefusalError(BuilderError):
    """One release must not go to a destination. Others still may."""


def publish(
    out: Path,
    settings: PublishSettings,
    say: Say,
    version: str = "",
    dry_run: bool = False,
    afresh: bool = False,
) -> list[str]:
    """Publish one version, or all, wherever it is not yet. Returns what failed, a line each."""
    with closing(Store(out)) as store:
        if not Shelf(store.folder).releases:
            raise BuilderError(f"{store.folder} holds no release. `builder release` makes one.")
        with store.lock():
            shelf = Shelf(store.folder)
            wanted = [
                folder for folder, each in shelf.releases.items() if version in ("", each.version)
            ]
            if not wanted:
                raise BuilderError(f"{store.folder} holds no release {version}.")
            failures: list[str] = []
            for destination in destinations(settings):
                with _noting(failures, destination), tempfile.TemporaryDirectory() as scratch:
                    delivery = _Delivery(destination, shelf, Path(scratch), dry_run)
                    delivery.look(say, afresh)
                    for folder in wanted:
                        with _noting(failures, destination, (RefusalError,)):
                            say(delivery.bring(folder))
            return failures


def restore(out: Path, settings: PublishSettings, say: Say) -> list[str]:
    """Download the published releases that a store lacks. Returns what failed, a line each."""
    failures: list[str] = []
    with closing(Store(out)) as store, store.lock():
        for destination in destinations(settings):
            with _noting(failures, destination):
                shelf = Shelf(store.folder)
                held = {each.version: folder for folder, each in shelf.releases.items()}
                there = _published(destination, shelf)
                if there:
                    _remember(destination, shelf)
                for version in sorted(there.keys() - held.keys()):
                    with staged(shelf.folder_of(version)) as staging:
                        _download(destination, version, staging)
                    say(f"Restored {version} from {destination.name}.")
                for version in sorted(there.keys() & held.keys()):
                    if there[version] not in ("", checksum(held[version] / MANIFEST)):
                        raise _different(version)
    return failures


class _Delivery:
    """One run's dealings with one destination."""

    def __init__(
        self, destination: Destination, shelf: Shelf, scratch: Path, dry_run: bool
    ) -> None:
        self._destination, self._shelf = destination, shelf
        self._scratch, self._dry_run = scratch, dry_run
        self._local = {each.version: Footprint(path, each) for path, each in shelf.releases.items()}
        self._ours = {
            checksum(path / MANIFEST): self._local[each.version]
            for path, each in shelf.releases.items()
        }
        self._foreign: dict[str, Footprint] = {}
        self._there: dict[str, str] = {}
        self._is_known = True

    def look(self, say: Say, afresh: bool) -> None:
        try:
            self._there = _published(self._destination, self._shelf, afresh)
        except MissingTokenError as error:
            if not self._dry_run:
                raise
            self._is_known = False
            name = self._destination.name
            say(f"{error} What {name} already holds, and whether it is private, is unknown.")

    def bring(self, folder: Path) -> str:
        destination, manifest = self._destination, self._shelf.releases[folder]
        version, expected = manifest.version, checksum(folder / MANIFEST)
        if manifest.is_sealed_split:
            raise RefusalError(f"{folder} is a sealed split. Retire it to publish it.")
        if manifest.private and self._is_known and not persistently(destination.is_private):
            raise RefusalError(
                f"it is public, and {version} is a private release. "
                "Publish it to a folder or to a private repository."
            )
        if self._there.get(version) == expected:
            return self._inspect(folder, manifest)
        if self._there.get(version) == "":
            raise RefusalError(
                f"its {version} has lost {MANIFEST}. Move it away, and publish with --afresh."
            )
        if version in self._there:
            raise _different(version)
        require_sound(folder, manifest)
        self._refuse_repeats(folder, manifest)
        if self._dry_run:
            size = sum((folder / name).stat().st_size for name in manifest.files) / 1e6
            files = f"{len(manifest.files) + 1:,} files, {size:,.1f} MB"
            self._there[version] = expected
            return f"Would publish {version} to {destination.name}: {files}."
        self._upload(folder, manifest, expected)
        self._there[version] = expected
        _remember(destination, self._shelf)
        return f"Published {version} to {destination.name}."

    def _upload(self, folder: Path, manifest: Manifest, expected: str) -> None:
        latest = self._shelf.latest_for(manifest.private)
        is_latest = bool(latest and latest[0] == folder)
        # An attempt may have succeeded although its answer was lost, so each retry looks first.
        is_retry = False

        def attempt() -> None:
            nonlocal is_retry
            if not is_retry or self._destination.published().get(manifest.version) != expected:
                is_retry = True
                self._destination.upload(folder, manifest, is_latest)

        persistently(attempt)

    def _inspect(self, folder: Path, manifest: Manifest) -> str:
        """Repair the copy if it is damaged. A whole one can differ in how it was packed."""
        destination, version = self._destination, manifest.version
        if persistently(partial(destination.looks_whole, folder, manifest)) or self._is_whole(
            version
        ):
            return f"{version} is already on {destination.name}."
        require_sound(folder, manifest)
        if self._dry_run:
            return f"The copy of {version} on {destination.name} is damaged."
        persistently(partial(destination.repair, folder, manifest))
        return f"Repaired the damaged copy of {version} on {destination.name}."

    def _is_whole(self, version: str) -> bool:
        with tempfile.TemporaryDirectory(dir=self._scratch) as copy:
            try:
                _download(self._destination, version, Path(copy))
            except DamagedCopyError:
                return False
        return True

    def _refuse_repeats(self, folder: Path, manifest: Manifest) -> None:
        held = [self._held(version, mark) for version, mark in self._there.items()]
        known = {each.manifest.version: each.manifest for each in (*self._local.values(), *held)}
        ours, salt = self._local[manifest.version], salt_if_set()
        for other in held:
            is_kin = first_version(manifest, known) == first_version(other.manifest, known)
            if not is_kin and ours.repeats(other, salt):
                raise RefusalError(
                    f"{manifest.version} repeats defects of {other.manifest.version}, which is "
                    f"already there. Move {folder} out of the store, and run `builder refresh`: "
                    "the next release takes its other defects."
                )

    def _held(self, version: str, mark: str) -> Footprint:
        if mark in self._ours:
            return self._ours[mark]
        if version not in self._foreign:
            copy = self._scratch / version
            self._foreign[version] = Footprint(copy, _download(self._destination, version, copy))
        return self._foreign[version]


@contextmanager
def _noting(
    failures: list[str],
    destination: Destination,
    kinds: tuple[type[Exception], ...] = (BuilderError, OSError),
) -> Iterator[None]:
    """One failure does not hold back the rest."""
    try:
        yield
    except kinds as error:
        failures.append(hide_in_message(f"{destination.name}: {error}"))


def _published(destination: Destination, shelf: Shelf, afresh: bool = False) -> dict[str, str]:
    there = persistently(destination.published)
    there = {version: mark for version, mark in there.items() if is_version(version)}
    if not there and not afresh and _receipt(destination, shelf).exists():
        raise BuilderError(
            "it held releases, and now shows none. Mount it, or check the token. "
            "If it was emptied on purpose, run `builder publish --afresh`."
        )
    return there


def _receipt(destination: Destination, shelf: Shelf) -> Path:
    """An empty file, which says that a destination has been seen to hold releases."""
    return shelf.store_folder / "published" / digest(destination.address)


def _remember(destination: Destination, shelf: Shelf) -> None:
    receipt = _receipt(destination, shelf)
    receipt.parent.mkdir(exist_ok=True)
    receipt.touch()


def _different(version: str) -> RefusalError:
    return RefusalError(
        f"it holds a different release {version}, or a damaged manifest, which is never "
        "overwritten. Move one of the two away."
    )


def _download(destination: Destination, version: str, folder: Path) -> Manifest:
    advice = "Publish again from a store that holds it, or move it away."
    try:
        persistently(partial(destination.download, version, folder))
    except DamagedCopyError as error:
        raise DamagedCopyError(f"its {version} is damaged. {error} {advice}") from error
    manifest = read_manifest(folder)
    if manifest.version != version:
        raise BuilderError(f"its {version} holds release {manifest.version}.")
    for fault in release_faults(folder, manifest):
        raise DamagedCopyError(f"its {version} is damaged. {fault}. {advice}")
    return manifest
