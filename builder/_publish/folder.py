"""A folder, such as a network share or a web server's root."""

from pathlib import Path

from builder._errors import BuilderError
from builder._folders import staged
from builder._publish.destination import copy_release
from builder._records.releases import MANIFEST, Manifest, checksum


class Folder:
    def __init__(self, path: str) -> None:
        self.name = path
        self._root = Path(path)

    def published(self) -> dict[str, str]:
        return {path.parent.name: checksum(path) for path in self._root.glob(f"[!.]*/{MANIFEST}")}

    def upload(self, folder: Path, manifest: Manifest, latest: bool) -> None:
        target = self._root / manifest.version
        if target.exists():
            raise BuilderError(f"{target} exists, and is not a release.")
        with staged(target) as staging:
            copy_release(lambda name: (folder / name).open("rb"), staging)

    def download(self, version: str, folder: Path) -> None:
        copy_release(lambda name: (self._root / version / name).open("rb"), folder)
