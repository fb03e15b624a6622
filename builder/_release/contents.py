"""What goes into a release, and how to read it back out of one."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from builder._records import Defect, Item
from builder._records.releases import Counts, Manifest

DEFECTS = "defects.jsonl"
PUBLIC_SPLIT = "test"
SEALED_SPLIT = "sealed"

# The licence and notice files of each source, by repository and licence, and then by name.
Notices = dict[tuple[str, str], dict[str, bytes]]


@dataclass(frozen=True)
class Contents:
    """The splits are read once. Defects and notices that no item needs are not written."""

    splits: Mapping[str, Iterable[Item]]
    defects: Mapping[str, Defect]
    notices: Notices


def split_path(split: str) -> str:
    return f"data/{split}.jsonl"


def read_notices(folder: Path, manifest: Manifest) -> Notices:
    return {
        (source.repo, source.license): {
            Path(path).name: (folder / path).read_bytes() for path in source.license_files
        }
        for source in manifest.sources
    }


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
