"""An exhibit: what `review` shows of one defect, ready to stand beside any three others."""

from builder._records.base import Record


class Profile(Record, frozen=True, kw_only=True):
    """All that is needed to choose an exhibit's companions."""

    heading: str
    # The titles of the functions that the fix changed, and of those shown for reference.
    functions: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    has_test: bool = False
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
    # What stands under either version: what it has to do, and the code that it rests on.
    beside: str = ""


class Exhibit(Record, frozen=True, kw_only=True):
    profile: Profile
    plain: Listing
    disguised: Listing
