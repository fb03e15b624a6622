"""How a suite of tests ended for several altered versions of the code that it runs."""

from builder._records.base import Record
from builder._records.defects import Edit


class Slip(Record, frozen=True, kw_only=True):
    """A small mistake that can be made in a function."""

    # Counted from 0. The slip does nothing unless this line runs.
    line: int
    edits: tuple[Edit, ...]
    change: str


class Passage(Record, frozen=True, kw_only=True):
    """A function, a table or the heading of a class, without comments."""

    path: str
    text: str


class Observation(Record, frozen=True, kw_only=True):
    """One version, and what the tests made of it."""

    # Other texts for some of the passages, by their index.
    changes: dict[int, str]
    # In words, what those changes are.
    causes: tuple[str, ...]
    # The first failure of each case that failed.
    failures: dict[str, str]


class Experiment(Record, frozen=True, kw_only=True):
    # The file with the tests, and the cases that ran, in order and as pytest names them.
    test_path: str
    cases: tuple[str, ...]
    # All the code that any version ran, with the harmless slips that every version has.
    passages: tuple[Passage, ...]
    observations: tuple[Observation, ...]
