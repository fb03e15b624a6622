"""A folder, such as a network share or a web server's root."""

import os
from contextlib import suppress
from pathlib import Path

from builder._errors import BuilderError
from builder._files import write_atomically
from builder._folders import staged
from builder._publish.destination import DamagedCopyError, copy_release, file_names
from builder._records.releases import MANIFEST, Manifest, checksum

_MOUNT_TABLE = Path("/etc/fstab")


class Folder:
    def __init__(self, path: str) -> None:
        self.name = self.address = path
        self._root = Path(path)

    def published(self) -> dict[str, str]:
        """A folder that is not there is new only if the one above it is there, and is mounted."""
        if point := _unmounted_above(self._root):
            raise BuilderError(f"{point} is not mounted.")
        if not self._root.parent.is_dir():
            raise BuilderError(f"{self._root.parent} does not exist. Mount it, or create it.")
        if not os.path.lexists(self._root):
            return {}
        found = {}
        # Not `glob`, which takes a folder that it may not read for an empty one.
        for folder in self._root.iterdir():
            if folder.is_dir() and not folder.name.startswith((".", "lost+found")):
                names = {path.name for path in folder.iterdir()}
                if MANIFEST in names:
                    found[folder.name] = checksum(folder / MANIFEST)
                elif {"defects.jsonl", "ATTRIBUTION.md"} <= names:
                    found[folder.name] = ""
        return found

    def is_private(self) -> bool:
        return True  # Who may read it is its owner's choice.

    def upload(self, folder: Path, manifest: Manifest, latest: bool) -> None:
        target = self._root / manifest.version
        if target.exists():
            raise BuilderError(f"{target} exists, and is not a release. Move it away.")
        with staged(target) as staging:
            copy_release(lambda name: (folder / name).open("rb"), staging)

    def download(self, version: str, folder: Path) -> None:
        try:
            copy_release(lambda name: (self._root / version / name).open("rb"), folder)
        except FileNotFoundError as error:
            raise DamagedCopyError(f"{error.filename} has gone.") from error

    def looks_whole(self, folder: Path, manifest: Manifest) -> bool:
        return not self._damaged(folder, manifest)

    def repair(self, folder: Path, manifest: Manifest) -> None:
        for name in self._damaged(folder, manifest):
            with (folder / name).open("rb") as file:
                write_atomically(self._root / manifest.version / name, file)

    def _damaged(self, folder: Path, manifest: Manifest) -> list[str]:
        expected = manifest.files | {MANIFEST: checksum(folder / MANIFEST)}
        copies = {name: self._root / manifest.version / name for name in file_names(manifest)}
        return [
            name
            for name, copy in copies.items()
            if not copy.is_file() or checksum(copy) != expected[name]
        ]


def _unmounted_above(folder: Path) -> Path | None:
    """The mount point that the system lists for a folder, if nothing is mounted there."""
    with suppress(OSError):
        rows = [line.split() for line in os.fsdecode(_MOUNT_TABLE.read_bytes()).splitlines()]
        points = {row[1].replace("\\040", " ") for row in rows if row[1:] and row[0][0] != "#"}
        real = Path(os.path.realpath(folder))
        for point in (real, *real.parents):
            # A folder bound to another on the same disk does not count as a mount, but has files.
            if str(point) in points and not point.is_mount() and not any(point.glob("*")):
                return point
    return None
