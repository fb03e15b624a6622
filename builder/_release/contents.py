"""What goes into a release, and how to read it back out of one."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from builder._files import read_records
from builder._records import Defect, Item
from builder._records.releases import Counts, Manifest

DEFECTS = "defects.jsonl"
PUBLIC_SPLIT = "test"
SEALED_SPLIT = "sealed"

# The licence and notice files of each defect, by its id, and then by name.
Notices = dict[str, dict[str, bytes]]
_FIRST_FIELDS = (
    "schema_version id group task variant tier language question choices answer target prompt "
    "rationales symptom_span code_span fixed_at repo commit path symbol kind license evidence "
    "canary anchor"
)


@dataclass(frozen=True)
class Contents:
    """The splits are read once. Defects and notices that no item needs are not written."""

    splits: Mapping[str, Iterable[Item]]
    defects: Mapping[str, Defect]
    notices: Notices


def split_path(split: str) -> str:
    return f"data/{split}.jsonl"


def item_fields(manifest: Manifest) -> tuple[str, ...]:
    """A patch keeps the format of its release, so that a retired split keeps its hash."""
    return tuple(_FIRST_FIELDS.split()) if manifest.schema_version == 1 else Item.__struct_fields__


def read_items(folder: Path, manifest: Manifest) -> Iterator[Item]:
    for path in manifest.data_files.values():
        yield from read_records(folder / path, Item)


def read_notices(folder: Path, manifest: Manifest, defects: Iterable[Defect]) -> Notices:
    texts = {
        (source.repo, source.license): {
            Path(path).name: (folder / path).read_bytes() for path in source.license_files
        }
        for source in manifest.sources
    }
    return {defect.id: texts[defect.repo, defect.license] for defect in defects}


def count(tasks: Counter[str], defects: Collection[Defect]) -> Counts:
    return Counts(
        items=tasks.total(),
        defects=len(defects),
        tasks=by_name(tasks),
        languages=by_name(Counter(defect.language for defect in defects)),
        years=by_name(Counter(defect.fixed_at[:4] for defect in defects)),
    )


def by_name(counts: Mapping[str, int]) -> dict[str, int]:
    return {name: number for name, number in sorted(counts.items()) if number}
