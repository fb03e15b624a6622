"""A defect: the code as it stood before a fix, and what the fix changed."""

from builder._records.base import Record


class Edit(Record, frozen=True, order=True):
    """Replaces lines `start` up to `end` of a function, counted from 0, with `added`."""

    start: int
    end: int
    added: tuple[str, ...]


class Site(Record, frozen=True, kw_only=True):
    """One function that a fix changed. The fields mean what they do in Defect."""

    path: str
    symbol: str
    before: str
    after: str
    start_line: int
    lines: tuple[int, ...]
    edits: tuple[Edit, ...]
    after_path: str
    after_start_line: int

    @property
    def after_lines(self) -> range:
        return range(self.after_start_line, self.after_start_line + self.after.count("\n") + 1)


class RegressionTest(Record, frozen=True, kw_only=True):
    """A test that the fix added or changed, as it stood after the fix. Test data has no name."""

    path: str
    name: str
    text: str
    # The lines of `text` that the fix added, counted from 0.
    added: tuple[int, ...]
    # A long test is cut down to its new statements and what they need.
    is_whole: bool = False


class Defect(Record, frozen=True, kw_only=True):
    """One real bug. docs/formats.md describes each field."""

    schema_version: int = 1
    id: str
    language: str
    repo: str
    commit: str
    parent: str
    path: str
    symbol: str
    kind: str
    fixed_at: str
    license: str
    before: str
    after: str
    start_line: int
    lines: tuple[int, ...]
    evidence: tuple[str, ...]
    # The part of the change that alters behaviour; `after` also holds the clean-up beside it.
    edits: tuple[Edit, ...]
    after_path: str
    after_start_line: int
    other_sites: tuple[Site, ...]
    # Equal for a fix and its backports, whatever their context and file.
    fingerprint: str
    # What the commit message says went wrong, or "".
    symptom: str
    # Failing that, the behaviour that its subject is about, or "".
    topic: str = ""
    tests: tuple[RegressionTest, ...]

    @property
    def sites(self) -> tuple[Site, ...]:
        """Every function that the fix changed, the main one first."""
        main = Site(**{name: getattr(self, name) for name in Site.__struct_fields__})
        return (main, *self.other_sites)


class Isolation(Record, frozen=True, kw_only=True):
    """The defect in a commit, or the reason why none can be taken from it."""

    defect: Defect | None = None
    dropped: str = ""
    notes: tuple[str, ...] = ()
    # The change is known to leave behaviour alone, whatever its message says.
    harmless: bool = False
    # A part of the commit may be a defect, and its tests can show which.
    awaits_tests: bool = False
