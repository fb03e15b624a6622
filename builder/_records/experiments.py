"""How one test ended for several altered versions of the code that it runs."""

from builder._records.base import Record
from builder._records.defects import Edit, RegressionTest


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
    """One version, and the test's first failure with it, or "" if the test passed."""

    # Other texts for some of the passages, by their index.
    changes: dict[int, str]
    # In words, what those changes are.
    causes: tuple[str, ...]
    failure: str


class Experiment(Record, frozen=True, kw_only=True):
    test: RegressionTest
    # The case of the test that ran, as pytest names it.
    case: str
    # All the code that any version ran, with the harmless slips that every version has.
    passages: tuple[Passage, ...]
    observations: tuple[Observation, ...]
