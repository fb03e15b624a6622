"""`builder publish`: a store's releases to their destinations, and back to a new machine."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from builder._config import PublishSettings
from builder._errors import BuilderError
from builder._folders import staged
from builder._publish import Destination, MissingTokenError, destinations, persistently
from builder._records.releases import MANIFEST, Manifest, checksum, read_manifest
from builder._release import require_sound
from builder._store import Store
from builder._workflows.steps.shelf import Shelf, is_version

Say = Callable[[str], None]


def publish(
    out: Path, settings: PublishSettings, say: Say, version: str = "", dry_run: bool = False
) -> list[str]:
    """Publish one version, or all, wherever it is not yet. Returns what failed, a line each."""
    with closing(Store(out)) as store:
        if not Shelf(store.folder).releases:
            raise BuilderError(f"{store.folder} holds no release. `builder release` makes one.")
        with store.lock():
            shelf = Shelf(store.folder)
            wanted = {
                folder: manifest
                for folder, manifest in shelf.releases.items()
                if version in ("", manifest.version)
            }
            if not wanted:
                raise BuilderError(f"{store.folder} holds no release {version}.")
            latest = shelf.latest and shelf.latest[0]
            failures: list[str] = []
            for destination in destinations(settings):
                with _noting(failures, destination):
                    there = _published(destination, say, dry_run)
                    for folder, manifest in wanted.items():
                        is_latest = folder == latest
                        say(_bring(destination, there, folder, manifest, is_latest, dry_run))
            return failures


def restore(out: Path, settings: PublishSettings, say: Say) -> list[str]:
    """Download the published releases that a store lacks. Returns what failed, a line each."""
    failures: list[str] = []
    with closing(Store(out)) as store, store.lock():
        for destination in destinations(settings):
            with _noting(failures, destination):
                shelf = Shelf(store.folder)
                held = {manifest.version for manifest in shelf.releases.values()}
                there = filter(is_version, persistently(destination.published))
                for version in sorted(set(there) - held):
                    persistently(partial(_download, destination, version, shelf))
                    say(f"Restored {version} from {destination.name}.")
    return failures


@contextmanager
def _noting(failures: list[str], destination: Destination) -> Iterator[None]:
    """One destination's failure does not hold back the others."""
    try:
        yield
    except (BuilderError, OSError) as error:
        failures.append(f"{destination.name}: {error}")


def _published(destination: Destination, say: Say, dry_run: bool) -> dict[str, str]:
    try:
        return persistently(destination.published)
    except MissingTokenError as error:
        if not dry_run:
            raise
        say(f"{error} What {destination.name} already holds is unknown.")
        return {}


def _bring(
    destination: Destination,
    there: dict[str, str],
    folder: Path,
    manifest: Manifest,
    latest: bool,
    dry_run: bool,
) -> str:
    version, expected = manifest.version, checksum(folder / MANIFEST)
    if manifest.private:
        raise BuilderError(f"{folder} is a sealed split. Retire it to publish it.")
    if there.get(version) == expected:
        return f"{version} is already on {destination.name}."
    if version in there:
        raise BuilderError(f"it holds a different release {version}, which is never overwritten.")
    require_sound(folder, manifest)
    if dry_run:
        size = sum((folder / name).stat().st_size for name in manifest.files) / 1e6
        files = f"{len(manifest.files) + 1:,} files, {size:,.1f} MB"
        return f"Would publish {version} to {destination.name}: {files}."
    # An attempt may have succeeded although its answer was lost, so each retry looks first.
    is_retry = False

    def attempt() -> None:
        nonlocal is_retry
        if not is_retry or destination.published().get(version) != expected:
            is_retry = True
            destination.upload(folder, manifest, latest)

    persistently(attempt)
    return f"Published {version} to {destination.name}."


def _download(destination: Destination, version: str, shelf: Shelf) -> None:
    with staged(shelf.folder_of(version)) as staging:
        destination.download(version, staging)
        manifest = read_manifest(staging)
        if manifest.version != version:
            raise BuilderError(f"its {version} holds release {manifest.version}.")
        require_sound(staging, manifest)
