"""Whether two releases hold the same defects. Machines that cannot see each other's make such."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import msgspec

from builder._files import read_records
from builder._records import Defect
from builder._records.releases import Manifest
from builder._release.contents import DEFECTS
from builder._release.fingerprints import fingerprints
from builder._release.salt import Salt


class _Row(msgspec.Struct):
    group: str
    anchor: bool = False


class Footprint:
    """What a release has used up."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._folder = folder
        self.manifest = manifest
        self._sealed = set(manifest.sealed.fingerprints if manifest.sealed else ())

    def repeats(self, other: "Footprint", salt: Salt | None) -> bool:
        """Anchors are meant to be repeated. Without the salt, sealed meets only sealed."""
        anchors = self._anchors & other._anchors
        ours, theirs = self._marks_but(anchors), other._marks_but(anchors)
        if ours & theirs or self._sealed & other._sealed:
            return True
        pairs = ((ours, other._sealed), (theirs, self._sealed))
        return bool(salt and any(hid & set(map(salt.hide, marks)) for marks, hid in pairs if hid))

    def _marks_but(self, ids: set[str]) -> set[str]:
        return {mark for key, marks in self._marks.items() if key not in ids for mark in marks}

    @cached_property
    def _marks(self) -> dict[str, set[str]]:
        defects = read_records(self._folder / DEFECTS, Defect)
        return {defect.id: fingerprints(defect) for defect in defects}

    @cached_property
    def _anchors(self) -> set[str]:
        paths = (self._folder / name for name in self.manifest.data_files.values())
        return {row.group for path in paths for row in read_records(path, _Row) if row.anchor}


def first_version(manifest: Manifest, known: Mapping[str, Manifest]) -> str:
    """The version of which a release is a patch, however many patches lie between."""
    while (base := known.get(manifest.amends)) and base.sequence < manifest.sequence:
        manifest = base
    return manifest.amends or manifest.version
