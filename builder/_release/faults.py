"""Verifies a release: checksums, schema and invariants."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from builder._errors import BuilderError
from builder._records import LETTERS, TASKS, Defect, Item, Record, digest, item_id, render_prompt
from builder._records.items import is_whole_set
from builder._records.releases import MANIFEST, Manifest, checksum
from builder._release.contents import DEFECTS, PUBLIC_SPLIT, SEALED_SPLIT, count, split_path

_R = TypeVar("_R", bound=Record)
# Left by Python, git, the Hub and file managers when a release is used or moved.
_LITTER = {"__pycache__", ".git", ".gitattributes", ".cache", ".DS_Store"}
_PROVENANCE = ("language", "fixed_at", "repo", "commit", "license")


def is_single(item: Item) -> bool:
    """The first format had no twin sets, and so no singles."""
    return item.schema_version > 1 and not item.twin_set


def item_fault(item: Item) -> str:
    """The first rule of the format that an item breaks, or ""."""
    if item.schema_version not in (1, 2) or item.task not in TASKS:
        return "its schema version or task is unknown"
    if not 2 <= len(item.choices) <= len(LETTERS) or len(set(item.choices)) < len(item.choices):
        return "it needs from 2 to 26 different choices"
    if not 0 <= item.answer < len(item.choices) or item.target != LETTERS[item.answer]:
        return "its answer and target do not name one of its choices"
    if item.prompt != render_prompt(item.question, item.choices):
        return "its prompt is not its question and choices"
    is_keyed = item.schema_version == 1  # The first format made ids of the key too.
    if item.id != (digest(item.prompt, item.answer) if is_keyed else item_id(item.prompt)):
        return "its id is not the hash of its prompt"
    return ""


def release_faults(folder: Path, manifest: Manifest) -> Iterator[str]:
    """Everything that is wrong with a release, a line each."""
    damaged = list(_file_faults(folder, manifest))
    yield from damaged
    if not damaged:
        try:
            yield from _data_faults(folder, manifest)
        except _BadRowError as error:
            yield str(error)


def require_sound(folder: Path, manifest: Manifest) -> None:
    for fault in release_faults(folder, manifest):
        raise BuilderError(f"Release {manifest.version} is damaged. {fault}.")


class _BadRowError(Exception):
    """A row that does not fit its schema."""


class _TwinSets:
    """Holds the twins of a set only until it is whole, so that a release can be streamed."""

    def __init__(self) -> None:
        self._open: dict[str, list[Item]] = defaultdict(list)
        self._sizes: Counter[str] = Counter()
        self._whole: dict[str, int] = {}
        self._ids: set[str] = set()
        self._disguised: set[str] = set()

    def add(self, item: Item) -> None:
        self._ids.add(item.id)
        if item.disguise_of:
            self._disguised.add(item.disguise_of)
        if key := item.twin_set:
            self._sizes[key] += 1
            self._open[key].append(item)
            if len(self._open[key]) == len(item.choices) and is_whole_set(self._open.pop(key)):
                self._whole[key] = len(item.choices)

    def faults(self) -> Iterator[str]:
        for key, size in self._sizes.items():
            if self._whole.get(key) != size:
                yield (
                    f"twin set {key} is not whole: its twins must have the same options, "
                    "each right in exactly one"
                )
        for missing in sorted(self._disguised - self._ids):
            yield f"it holds a disguise of item {missing}, but not that item"


def _file_faults(folder: Path, manifest: Manifest) -> Iterator[str]:
    present = {path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir()}
    for path in sorted(present):
        if _LITTER.isdisjoint(path.parts) and path.as_posix() not in (MANIFEST, *manifest.files):
            yield f"{path.as_posix()}: not in the manifest"
    for name, expected in manifest.files.items():
        if not (folder / name).is_file():
            yield f"{name}: missing"
        elif checksum(folder / name) != expected:
            yield f"{name}: its checksum differs from the manifest's"
    licenses = [path for source in manifest.sources for path in source.license_files]
    for name in (DEFECTS, "README.md", "croissant.json", *licenses):
        if name not in manifest.files:
            yield f"{name}: has no checksum in the manifest"
    if not manifest.data_files:
        yield f"{split_path(PUBLIC_SPLIT)}: has no checksum in the manifest"


def _data_faults(folder: Path, manifest: Manifest) -> Iterator[str]:
    defects = {each.id: each for _, each in _rows(folder, DEFECTS, Defect, manifest.canary)}
    taken = {erratum.id: "was withdrawn" for erratum in manifest.withdrawn}
    splits = defaultdict(set)
    tasks: Counter[str] = Counter()
    for split, name in manifest.data_files.items():
        sets = _TwinSets()
        for place, item in _rows(folder, name, Item, manifest.canary):
            sets.add(item)
            fault = item_fault(item) or _misfit(item, defects.get(item.group), manifest)
            if fault or item.id in taken:
                yield f"{place}: {fault or f'its id {taken[item.id]}'}"
            taken[item.id] = f"is also at {place}"
            splits[item.group].add(split)
            tasks[item.task] += 1
        yield from (f"{name}: {fault}" for fault in sets.faults())
    for group in defects:
        if len(splits[group]) != 1:
            yield f"defect {group}: has items in {len(splits[group])} splits"
    if count(tasks, defects.values()) != manifest.counts:
        yield f"{MANIFEST}: its counts differ from the data's"
    credited = {
        (source.repo, source.license, commit)
        for source in manifest.sources
        for commit in source.commits
        if source.license_files or manifest.options.get("private")
    }
    if credited != {(each.repo, each.license, each.commit) for each in defects.values()}:
        yield f"{MANIFEST}: its sources differ from the data's, or one has no licence text"
    retired = manifest.files.get(split_path(SEALED_SPLIT))
    # Errata may change a sealed split once it is retired.
    if retired and manifest.sealed and not manifest.withdrawn and retired != manifest.sealed.sha256:
        yield f"{split_path(SEALED_SPLIT)}: is not the split that was sealed"


def _misfit(item: Item, defect: Defect | None, manifest: Manifest) -> str:
    if not defect or any(getattr(item, key) != getattr(defect, key) for key in _PROVENANCE):
        return f"it matches no defect in {DEFECTS}"
    if is_single(item) and not manifest.options.get("singles"):
        return "it has no twin set, and the release admits no singles"
    if manifest.options.get("proved_only") and "fail_to_pass" not in defect.evidence:
        return "its defect is not proved"
    if not item.anchor and not manifest.since <= item.fixed_at[:10] <= manifest.date:
        return "it was fixed outside the release's window"
    return ""


def _rows(folder: Path, name: str, kind: type[_R], canary: str) -> Iterator[tuple[str, _R]]:
    """Each row and its place. All must have the same keys, and the canary."""
    keys = None
    with (folder / name).open("rb") as file:
        for number, line in enumerate(file, 1):
            place = f"{name}:{number}"
            try:
                fields = msgspec.json.decode(line, type=dict)
                record = msgspec.convert(fields, kind)
            except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
                raise _BadRowError(f"{place}: {error}") from error
            keys = keys or fields.keys()
            if fields.keys() != keys:
                raise _BadRowError(f"{place}: its keys differ from the first row's")
            if not canary or fields.get("canary") != canary:
                raise _BadRowError(f"{place}: lacks the dataset's canary")
            yield place, record
