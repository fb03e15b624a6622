"""A release's manifest, and the errata that amend it. docs/releases.md describes both."""

import datetime
import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from builder._errors import BuilderError
from builder._records.base import Record

MANIFEST = "manifest.json"
# Ends the version in a sealed split's own manifest.
SEALED_SUFFIX = "-sealed"
# Both become file names and git tags, so they can neither leave a folder nor start an option.
VERSION_PATTERN = r"\A[A-Za-z0-9]+([._-][A-Za-z0-9]+)*\Z"
_INSIDE_PATTERN = r"\A[\w+-][\w.+-]*(/[\w+-][\w.+-]*)*\Z"

Name = Annotated[str, msgspec.Meta(pattern=VERSION_PATTERN, max_length=64)]
Day = Annotated[str, msgspec.Meta(pattern=r"\A\d{4}-\d\d-\d\d\Z")]
_R = TypeVar("_R", bound=Record)


class Erratum(Record, frozen=True, kw_only=True):
    """An item to withdraw. Its twins go with it."""

    id: str
    reason: str = ""


class Errata(Record, frozen=True, kw_only=True):
    """An errata file. Without `release`, it amends the newest release that holds its items."""

    schema_version: Literal[1] = 1
    release: str = ""
    items: tuple[Erratum, ...]


class Flaw(Record, frozen=True, kw_only=True):
    """A row of a store's errata.jsonl. No later release asks this task of this defect."""

    schema_version: Literal[1] = 1
    id: str
    group: str
    task: str
    reason: str


class Source(Record, frozen=True, kw_only=True):
    """The fixes taken from one repository under one licence."""

    repo: str
    license: str
    license_files: tuple[str, ...]
    commits: tuple[str, ...]


class Counts(Record, frozen=True, kw_only=True):
    """What a release holds. `tasks` counts items; `languages` and `years` count defects."""

    items: int
    defects: int
    tasks: dict[str, int]
    languages: dict[str, int]
    years: dict[str, int]


class Seal(Record, frozen=True, kw_only=True):
    """All that is public about a sealed split."""

    sha256: str
    items: int
    defects: int
    # Tells a later release whether it was given the same salt.
    salt_id: str
    fingerprints: tuple[str, ...]


class Manifest(Record, frozen=True, kw_only=True):
    """What a release holds, how it was made, and the checksum of each of its other files."""

    # The items of a release of format 1 have fewer fields, and so have those of its patches.
    schema_version: Literal[1, 2] = 2
    name: Name
    version: Name
    # Orders the releases of one dataset, from 1.
    sequence: int
    # The freshness window, both days included. A patch keeps those of the release it amends.
    since: Day
    date: Day
    canary: str
    # The release before this one, and the release that this one is a patch of, or "".
    previous: str = ""
    amends: str = ""
    # Not for the public: a private release, or the folder of a sealed split.
    private: bool = False
    # How many releases before this one had their top rung beaten. Each brought new scenarios.
    saturations: int = 0
    versions: dict[str, str]
    options: dict[str, Any]
    counts: Counts
    # By reason: defects that were not taken, and items left out of the defects that were.
    defects_left_out: dict[str, int]
    items_left_out: dict[str, int]
    # Every item that this patch, or one before it, withdrew.
    withdrawn: tuple[Erratum, ...] = ()
    audit: dict[str, Any]
    sources: tuple[Source, ...]
    sealed: Seal | None = None
    files: dict[Annotated[str, msgspec.Meta(pattern=_INSIDE_PATTERN)], str]

    def __post_init__(self) -> None:
        for day in (self.since, self.date):
            try:
                datetime.date.fromisoformat(day)
            except ValueError:
                raise ValueError(f"{day} is not a date") from None

    @property
    def is_sealed_split(self) -> bool:
        return self.private and self.version.endswith(SEALED_SUFFIX)

    @property
    def data_files(self) -> dict[str, str]:
        """The path of each split's items, by split."""
        return {Path(path).stem: path for path in self.files if path.startswith("data/")}


def read_manifest(release: Path) -> Manifest:
    if not (release / MANIFEST).is_file():
        raise BuilderError(f"{release} is not a release: it has no {MANIFEST}.")
    return _read(release / MANIFEST, Manifest)


def read_manifests(folder: Path) -> dict[Path, Manifest]:
    """Every release in a store's `releases` folder, oldest first."""
    found = {
        path.parent: read_manifest(path.parent) for path in sorted(folder.glob(f"[!.]*/{MANIFEST}"))
    }
    return dict(sorted(found.items(), key=lambda pair: pair[1].sequence))


def current_releases(manifests: Iterable[Manifest]) -> list[Manifest]:
    """The releases that no patch has replaced, oldest first."""
    manifests = list(manifests)
    by_version = {manifest.version: manifest for manifest in manifests}
    amended = {manifest.amends for manifest in manifests}

    def age(manifest: Manifest) -> tuple[str, int]:
        while (base := by_version.get(manifest.amends)) and base.sequence < manifest.sequence:
            manifest = base
        return manifest.date, manifest.sequence

    return sorted((each for each in manifests if each.version not in amended), key=age)


def read_errata(path: Path) -> Errata:
    return _read(path, Errata)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read(path: Path, kind: type[_R]) -> _R:
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BuilderError(
            f"{path} is not a valid {kind.__name__.lower()} file: {error}"
        ) from error
