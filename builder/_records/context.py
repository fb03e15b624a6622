"""The code around a defect, as it stood before the fix."""

from builder._records.base import Record


class Definition(Record, frozen=True, kw_only=True):
    """A function near the defect."""

    path: str
    symbol: str
    name: str
    start_line: int
    text: str
    # "callee" and "caller" of the faulty function; "sibling", called by a caller; "neighbour" in
    # the file; or "added", which only the fixed code calls. These stand as they do in the fix:
    # a "constant" of the file, and a whole regression "test" and its "helper", which both have the
    # test's name as their symbol.
    relation: str


class Context(Record, frozen=True, kw_only=True):
    """What a question may show or draw on, besides the faulty functions."""

    schema_version: int = 1
    definitions: tuple[Definition, ...] = ()
