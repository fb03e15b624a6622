"""What a release takes over from an earlier one: anchor items, and all that a patch keeps."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from builder._errors import BuilderError
from builder._files import read_records
from builder._records import Defect, Item
from builder._records.releases import Errata, Erratum, Manifest
from builder._release.checking import require_sound, twins_of
from builder._release.contents import DEFECTS, Contents, by_name, read_notices
from builder._release.selection import draw

Releases = Mapping[Path, Manifest]


def read_contents(folder: Path, manifest: Manifest) -> Contents:
    require_sound(folder, manifest)
    return Contents(
        {split: read_records(folder / path, Item) for split, path in manifest.data_files.items()},
        {defect.id: defect for defect in read_records(folder / DEFECTS, Defect)},
        read_notices(folder, manifest),
    )


def carried_anchors(
    latest: tuple[Path, Manifest] | None, count: int
) -> tuple[list[Item], Contents]:
    """The latest release's anchor items, for up to `count` defects, and what they come from."""
    if not latest or not count:
        return [], Contents({}, {}, {})
    contents = read_contents(*latest)
    anchors = [item for items in contents.splits.values() for item in items if item.anchor]
    groups = draw({item.group for item in anchors}, count)
    return [item for item in anchors if item.group in groups], contents


def release_to_amend(earlier: Releases, version: str, ids: set[str]) -> tuple[Path, Manifest]:
    """The latest patch of a version or, given none, of the last release with one of the ids."""
    if not version:
        for folder, manifest in reversed(list(earlier.items())):
            if any(item.id in ids for item in _items(folder, manifest)):
                version = manifest.version
                break
        else:
            raise BuilderError("No release holds any item of the errata.")
    found = None
    for folder, manifest in earlier.items():
        if version in (manifest.version, manifest.amends):
            found, version = (folder, manifest), manifest.version
    if not found:
        known = ", ".join(manifest.version for manifest in earlier.values()) or "none"
        raise BuilderError(f"There is no release {version}. The store has: {known}.")
    return found


def withdraw(
    folder: Path, base: Manifest, contents: Contents, errata: Errata
) -> tuple[Manifest, Contents]:
    """A release less the items of the errata and their twins, which ask the same question."""
    done = {erratum.id for erratum in base.withdrawn}
    reasons = {each.id: each.reason for each in errata.items if each.id not in done}
    if not reasons:
        raise BuilderError(f"The errata withdraw nothing more from {base.version}.")
    twins = {item.id: twins_of(item) for item in _items(folder, base)}
    if unknown := sorted(reasons.keys() - twins.keys()):
        raise BuilderError(f"{base.version} has no item {unknown[0]!r}.")
    named = {twins[item_id]: item_id for item_id in sorted(reasons)}
    withdrawn = {
        item_id: Erratum(id=item_id, reason=reasons.get(item_id, f"Twin of {named[key]}."))
        for item_id, key in twins.items()
        if key in named
    }

    def kept(items: Iterable[Item]) -> Iterator[Item]:
        return (item for item in items if item.id not in withdrawn)

    left_out = Counter(base.items_left_out) + Counter(withdrawn=len(withdrawn))
    manifest = replace(
        base, withdrawn=(*base.withdrawn, *withdrawn.values()), items_left_out=by_name(left_out)
    )
    splits = {split: kept(items) for split, items in contents.splits.items()}
    return manifest, Contents(splits, contents.defects, contents.notices)


def retire(base: Manifest, contents: Contents, sealed: Releases) -> Contents:
    """A release with its sealed split made public."""
    if not base.sealed or len(base.data_files) > 1:
        raise BuilderError(f"{base.version} has no sealed split left to retire.")
    for folder, manifest in sealed.items():
        if base.sealed.sha256 in manifest.files.values():
            hidden = read_contents(folder, manifest)
            return Contents(
                {**contents.splits, **hidden.splits},
                {**contents.defects, **hidden.defects},
                hidden.notices | contents.notices,
            )
    raise BuilderError(f"The sealed split of {base.version} is not in the store's `sealed` folder.")


def _items(folder: Path, manifest: Manifest) -> Iterator[Item]:
    for path in manifest.data_files.values():
        yield from read_records(folder / path, Item)
