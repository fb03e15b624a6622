"""The code around a defect, as it stood before the fix."""

from builder._records.base import Record


class Definition(Record, frozen=True, kw_only=True):
    """A function near the defect in the call graph."""

    path: str
    symbol: str
    start_line: int
    text: str
    # "callee", "caller", "sibling" (called by a caller), or "added" (written by the fix).
    relation: str


class Context(Record, frozen=True, kw_only=True):
    """What a question may show or draw on, besides the faulty functions."""

    schema_version: int = 1
    definitions: tuple[Definition, ...] = ()
    # The members that the faulty file uses, by receiver and number of arguments:
    # "self.size", "path.join/2", "len/1".
    usages: tuple[str, ...] = ()
