"""Every key of builder.toml, with its default. docs/config.md describes each."""

from typing import Annotated, Literal

from msgspec import Meta, field

from builder._records import Record
from builder._records.licenses import PERMISSIVE_LICENSES
from builder._records.proofs import Recipe
from builder._records.releases import Name

_Count = Annotated[int, Meta(ge=0)]
_Positive = Annotated[int, Meta(ge=1, le=100_000)]
_Weight = Annotated[float, Meta(ge=0, le=1_000_000)]


class ReleaseSettings(Record, frozen=True, kw_only=True):
    name: Name = "fresh-defects"
    canary: Annotated[str, Meta(pattern=r"\A[ -~]*\Z")] = ""
    # For the dataset's metadata. By default they follow from [publish].
    url: Annotated[str, Meta(pattern=r"\A(https?://[^\s@?]+)?\Z")] = ""
    creator: str = ""
    private: bool = False
    window_days: _Positive = 365
    min_defects: _Positive = 50
    max_per_repo: _Count = 0
    licenses: tuple[str, ...] = PERMISSIVE_LICENSES
    # Hosts, beyond the well-known ones, whose addresses a release may give.
    public_hosts: tuple[str, ...] = ()
    singles: bool = False
    proved_only: bool = False
    # Names, to take every item of those tasks, or weights, to mix them in proportion.
    tasks: tuple[str, ...] | dict[str, _Weight] = ()
    exclude: tuple[str, ...] = ()
    sealed: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    anchors: _Count = 0


class RefreshSettings(Record, frozen=True, kw_only=True):
    every_months: _Positive = 1
    verify: bool = False
    # How long one run may verify. 0 sets no limit.
    verify_minutes: _Count = 0
    # The verdicts on the newest release that make the next one due at once.
    rotate_on: tuple[Literal["saturated", "contaminated"], ...] = ()


class PublishSettings(Record, frozen=True, kw_only=True):
    folder: str = ""
    huggingface: str = ""
    github: str = ""


class Config(Record, frozen=True, kw_only=True):
    """Local paths are absolute: they are resolved against the file's folder when it is read."""

    schema_version: Literal[1] = 1
    repos: tuple[str, ...] = ()
    seed: int = 0
    release: ReleaseSettings = field(default_factory=ReleaseSettings)
    refresh: RefreshSettings = field(default_factory=RefreshSettings)
    # How `verify` runs a repository's tests, by its entry in `repos`.
    verify: dict[str, Recipe] = field(default_factory=dict)
    publish: PublishSettings = field(default_factory=PublishSettings)
