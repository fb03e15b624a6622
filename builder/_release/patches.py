"""What a patch keeps of the release that it amends."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from builder._errors import BuilderError
from builder._files import read_records
from builder._records import Defect, Item
from builder._records.releases import Erratum, Manifest
from builder._release.contents import (
    DEFECTS,
    SEALED_SPLIT,
    Contents,
    by_name,
    read_items,
    read_notices,
    split_path,
)
from builder._release.families import Families
from builder._release.faults import require_sound

Releases = Mapping[Path, Manifest]


def read_contents(folder: Path, manifest: Manifest) -> Contents:
    require_sound(folder, manifest)
    defects = {defect.id: defect for defect in read_records(folder / DEFECTS, Defect)}
    return Contents(
        {split: read_records(folder / path, Item) for split, path in manifest.data_files.items()},
        defects,
        read_notices(folder, manifest, defects.values()),
    )


def latest_patch(earlier: Releases, version: str) -> tuple[Path, Manifest]:
    found = None
    for folder, manifest in earlier.items():
        if version in (manifest.version, manifest.amends):
            found, version = (folder, manifest), manifest.version
    if not found:
        known = ", ".join(manifest.version for manifest in earlier.values()) or "none"
        raise BuilderError(f"There is no release {version}. The store has: {known}.")
    return found


def sealed_split_of(manifest: Manifest, sealed: Releases) -> tuple[Path, Manifest] | None:
    """The folder of a release's sealed split, if it has one that is not retired, and it is here."""
    if manifest.sealed and SEALED_SPLIT not in manifest.data_files:
        for folder, split in reversed(list(sealed.items())):
            if split.files.get(split_path(SEALED_SPLIT)) == manifest.sealed.sha256:
                return folder, split
    return None


def withdraw(folder: Path, base: Manifest, reasons: Mapping[str, str]) -> tuple[Manifest, Contents]:
    """A release less those of these items that it holds, their twins and their disguised copies."""
    contents = read_contents(folder, base)
    families = Families(read_items(folder, base))
    family_of = {item_id: families.of(unit) for item_id, unit in families.units.items()}
    named = {family_of[item_id]: item_id for item_id in sorted(reasons.keys() & family_of.keys())}
    withdrawn = {
        item_id: Erratum(id=item_id, reason=reasons.get(item_id, f"Twin of {named[family]}."))
        for item_id, family in family_of.items()
        if family in named
    }

    def kept(items: Iterable[Item]) -> Iterator[Item]:
        return (item for item in items if item.id not in withdrawn)

    left_out = Counter(base.items_left_out) + Counter(withdrawn=len(withdrawn))
    manifest = replace(
        base, withdrawn=(*base.withdrawn, *withdrawn.values()), items_left_out=by_name(left_out)
    )
    splits = {split: kept(items) for split, items in contents.splits.items()}
    return manifest, Contents(splits, contents.defects, contents.notices)


def retire(folder: Path, base: Manifest, sealed: Releases) -> tuple[Manifest, Contents]:
    """A release with its sealed split made public."""
    if not base.sealed or SEALED_SPLIT in base.data_files:
        raise BuilderError(f"{base.version} has no sealed split left to retire.")
    if not (split := sealed_split_of(base, sealed)):
        raise BuilderError(
            f"The sealed split of {base.version} is not in the store's `sealed` folder. "
            "Put your copy of it back there."
        )
    contents, hidden = read_contents(folder, base), read_contents(*split)
    return replace(base, withdrawn=(*base.withdrawn, *split[1].withdrawn)), Contents(
        {**contents.splits, **hidden.splits},
        {**contents.defects, **hidden.defects},
        hidden.notices | contents.notices,
    )
