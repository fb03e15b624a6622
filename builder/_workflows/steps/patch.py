"""`builder release --errata` and `--retire`: a new version of a release that is already out."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from msgspec.structs import replace

from builder import _release as release
from builder._errors import BuilderError
from builder._folders import staged
from builder._records import Item
from builder._records.releases import SEALED_SUFFIX, Errata, Flaw, Manifest
from builder._store import Store
from builder._workflows.steps.shelf import Shelf


def retire_split(out: Path, version: str, retired: str) -> Manifest:
    """Make public the sealed split of version `retired`."""
    with _opened(out, version) as (_, shelf):
        folder, base = release.latest_patch(shelf.releases, retired)
        draft, contents = release.retire(folder, base, shelf.sealed_splits())
        with staged(shelf.folder_of(version)) as staging:
            return release.write_release(staging, _patched(draft, version, shelf), contents, base)


def apply_errata(
    out: Path, version: str, errata: Errata, say: Callable[[str], None]
) -> Manifest | None:
    """Keep the errata's items out of later releases, and patch one release that holds some."""
    reasons = {erratum.id: erratum.reason for erratum in errata.items}
    with _opened(out, version) as (store, shelf):
        named = errata.release.removesuffix(SEALED_SUFFIX)
        amended = release.latest_patch(shelf.releases, named)[1].version if named else ""
        items, holders = _find(store, shelf, reasons)
        remembered = {flaw.id for flaw in shelf.flaws()}
        if unknown := sorted(reasons.keys() - items.keys() - remembered):
            raise BuilderError(f"Neither the store nor any release in it has item {unknown[0]!r}.")
        amended = amended or next(reversed(holders), "")
        if not holders.get(amended) and items.keys() <= remembered:
            others = f" These still hold some: {', '.join(holders)}." if holders else ""
            raise BuilderError(
                f"The errata withdraw nothing more from {amended or 'the store'}.{others}"
            )
        patch = _withdraw(shelf, amended, version, reasons) if holders.get(amended) else None
        shelf.add_flaws(
            Flaw(id=item.id, group=item.group, task=item.task, reason=reasons[item.id])
            for item in items.values()
        )
    say("No later release will take the items of these errata, or their twins.")
    for other, ids in holders.items():
        if other != amended:
            say(f'{other} holds {", ".join(ids)}. To patch it too, set "release": "{other}".')
    if not patch:
        say(f"No patch was made, as {amended or 'every release'} is free of them.")
    return patch


@contextmanager
def _opened(out: Path, version: str) -> Iterator[tuple[Store, Shelf]]:
    with closing(Store(out)) as store:
        if not store.exists() and not Shelf(store.folder).releases:
            raise BuilderError(f"{store.folder} holds no release to patch.")
        with store.lock():
            shelf = Shelf(store.folder)
            shelf.require_free(version)
            yield store, shelf


def _find(
    store: Store, shelf: Shelf, ids: Collection[str]
) -> tuple[dict[str, Item], dict[str, list[str]]]:
    """The items, and which of them each release still holds, sealed or not, oldest first."""
    splits = shelf.sealed_splits()
    found = {
        folder: [item for item in release.read_items(folder, manifest) if item.id in ids]
        for folder, manifest in (shelf.releases | splits).items()
    }
    holders = defaultdict(list)
    for folder, manifest in shelf.current:
        split = release.sealed_split_of(manifest, splits)
        for item in found[folder] + (found[split[0]] if split else []):
            holders[manifest.version].append(item.id)
    items = {item.id: item for each in found.values() for item in each}
    if len(items) < len(ids) and store.exists():
        items |= {item.id: item for item in store.items() if item.id in ids}
    return items, dict(holders)


def _withdraw(shelf: Shelf, amended: str, version: str, reasons: dict[str, str]) -> Manifest:
    folder, base = release.latest_patch(shelf.releases, amended)
    draft, contents = release.withdraw(folder, base, reasons)
    with staged(shelf.folder_of(version)) as staging, ExitStack() as sealing:
        if base.sealed and (split := release.sealed_split_of(base, shelf.sealed_splits())):
            sealed, hidden = release.withdraw(*split, reasons)
            # The public files get the new hash and counts, but no id and no reason.
            if sealed.withdrawn != split[1].withdrawn:
                target = sealing.enter_context(staged(shelf.sealed_folder_of(version)))
                sealed = _patched(sealed, version + SEALED_SUFFIX, shelf)
                sealed = release.write_release(target, sealed, hidden, split[1])
                seal = replace(
                    base.sealed,
                    sha256=sealed.files[sealed.data_files[release.SEALED_SPLIT]],
                    items=sealed.counts.items,
                    defects=sealed.counts.defects,
                )
                draft = replace(draft, sealed=seal)
        return release.write_release(staging, _patched(draft, version, shelf), contents, base)


def _patched(base: Manifest, version: str, shelf: Shelf) -> Manifest:
    return replace(
        base,
        version=version,
        sequence=shelf.next_sequence,
        previous=base.version,
        amends=base.version,
    )
