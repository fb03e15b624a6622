"""An exhibit: what `review` shows of one defect, ready to stand beside any three others."""

from builder._records.base import Record


class Profile(Record, frozen=True, kw_only=True):
    """All that is needed to choose an exhibit's companions."""

    heading: str
    # The titles of the functions that the fix changed, and of those shown for reference.
    functions: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    # The same by their bare names, and those of the functions and classes around them.
    names: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    # Whether its tests alone say what it has to do, and whether its report stands beside them.
    has_enough_tests: bool = False
    shows_report: bool = True
    # The most characters that it adds to a prompt.
    characters: int
    # Each measure is a pair: for the faulty function, and for the fixed one.
    sizes: tuple[tuple[float, float], ...]
    traits: tuple[tuple[float, float], ...]


class Listing(Record, frozen=True, kw_only=True):
    """An exhibit's code, as written or in disguise."""

    faulty: str
    fixed: str
    patch: str
    # What stands under either version: its tests, and the code that it rests on.
    beside: str = ""


class Exhibit(Record, frozen=True, kw_only=True):
    profile: Profile
    # What was said of the bug, or "". A later fix of the function may show that it still holds.
    report: str = ""
    plain: Listing
    disguised: Listing
