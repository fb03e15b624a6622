"""Keeps a store's sealed defects out of the page that people share."""

from collections.abc import Callable, Collection

from builder._files import read_records
from builder._records import Defect, Item
from builder._release import DEFECTS, SEALED_SPLIT, salt_if_set
from builder._workflows.steps.shelf import Shelf

SHARED_PAGE = "report.html"
UNRELEASED_PAGE = "report-unreleased.html"


def has_seals(shelf: Shelf) -> bool:
    return bool(shelf.sealed_splits()) or any(each.sealed for each in shelf.releases.values())


def without_sealed(shelf: Shelf, items: Collection[Item]) -> tuple[Item, ...]:
    """The items that show no defect of a sealed split, as far as its folder or the salt tells."""
    sealed = {
        defect.id
        for folder in shelf.sealed_splits()
        for defect in read_records(folder / DEFECTS, Defect)
    }
    if salt := salt_if_set():
        marks = {
            mark for _, each in shelf.current if each.sealed for mark in each.sealed.fingerprints
        }
        sealed |= {item.group for item in items if salt.has_sealed(item.group, marks)}
    for folder, manifest in shelf.current:
        if SEALED_SPLIT in manifest.data_files:
            sealed -= {defect.id for defect in read_records(folder / DEFECTS, Defect)}
    units = {item.unit for item in items if item.group in sealed}
    return tuple(item for item in items if item.unit not in units)


def set_page_aside(earlier: Shelf, tell: Callable[[str], None]) -> None:
    """Until a store's first sealed split, the shared page may have shown all that was mined."""
    page = earlier.store_folder / SHARED_PAGE
    if page.is_file() and not any(each.sealed for each in earlier.releases.values()):
        aside = page.replace(page.with_name(UNRELEASED_PAGE))
        tell(f"{page} may show defects that are now sealed, so it was moved to {aside}.")
