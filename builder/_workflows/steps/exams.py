"""An exam is whatever a model can be scored on: a release, a store's items, or a file of items."""

import re
from dataclasses import dataclass
from pathlib import Path

from builder._errors import BuilderError
from builder._files import read_records, write_records
from builder._records import Item, digest
from builder._records.releases import MANIFEST, Manifest, read_manifest, read_manifests
from builder._scoring import Sheet

UNRELEASED = "unreleased"


@dataclass(frozen=True)
class Exam:
    """Items, and the store that keeps their scores, if there is one."""

    name: str
    folder: Path
    items: tuple[Item, ...]
    store: Path | None
    manifest: Manifest | None = None

    def kept_sheets(self) -> list[Sheet]:
        """The latest sheet of each model, on these items or on the versions that they patch."""
        if not self.store:
            return []
        sheets = {
            sheet.model: sheet
            for version in reversed(self.lineage())
            for path in sorted((self.store / "scores" / version).glob("*.json"))
            for sheet in read_records(path, Sheet)
        }
        return [sheets[model] for model in sorted(sheets)]

    def keep(self, sheet: Sheet) -> Path:
        assert self.store
        path = self.store / "scores" / self.name / f"{file_name(sheet.model)}.json"
        write_records(path, [sheet])
        return path

    def lineage(self) -> list[str]:
        """This version, then the one that it patches, and so on."""
        if not (self.manifest and self.store):
            return [self.name]
        shelf = "sealed" if self.manifest.is_sealed_split else "releases"
        siblings = read_manifests(self.store / shelf).values()
        amends = {each.version: each.amends for each in (*siblings, self.manifest)}
        versions = [self.name]
        while (base := amends.get(versions[-1])) and base not in versions:
            versions.append(base)
        return versions


def file_name(model: str) -> str:
    """Readable, and distinct for distinct names even where case is ignored."""
    readable = re.sub(r"[^A-Za-z0-9.-]+", "_", model)
    return f"{readable[:80].strip('._-')}-{digest(model)[:6]}"


def open_exam(path: Path, store: Path | None = None) -> Exam:
    """Without `store`, scores are kept in the store that `path` is, or lies in."""
    if path.name == "items.jsonl" and _is_store(path.parent):
        path = path.parent
    if (path / MANIFEST).is_file():
        manifest = read_manifest(path)
        files = [path / name for name in manifest.data_files.values()]
        if not store and path.resolve().parent.name in ("releases", "sealed"):
            here = path.parent.name == path.resolve().parent.name
            store = path.parents[1] if here else path.resolve().parents[1]
        return Exam(manifest.version, path, _read_items(files), store, manifest)
    if _is_store(path):
        return Exam(UNRELEASED, path, _read_items([path / "items.jsonl"]), store or path)
    if path.is_dir():
        raise BuilderError(f"{path} is neither a release nor a store that `builder mine` made.")
    return Exam(UNRELEASED, path.parent, _read_items([path]), store)


def _is_store(folder: Path) -> bool:
    return (folder / "items.jsonl").is_file() and (folder / "defects.jsonl").is_file()


def _read_items(files: list[Path]) -> tuple[Item, ...]:
    items = {item.id: item for file in files for item in read_records(file, Item)}
    for item in items.values():
        if len(item.choices) < 2 or not 0 <= item.answer < len(item.choices):
            raise BuilderError(f"Item {item.id} needs two or more choices, and one as its answer.")
    return tuple(items.values())
