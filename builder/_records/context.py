"""The code around a defect, as it stood before the fix."""

from builder._records.base import Record

CONSTRUCTORS = ("__init__", "__new__", "__construct", "constructor", "initialize")


class Definition(Record, frozen=True, kw_only=True):
    """A function near the defect."""

    path: str
    symbol: str
    name: str
    start_line: int
    text: str
    # As they stood before the fix: "callee" and "caller" of the faulty function; "sibling", called
    # by a caller; "tested", which a regression test also calls; and "neighbour" in the file.
    # As they stand in the fix: "added", which only the fixed code calls; a "constant" of the file;
    # and a whole regression "test" and its "helper", which have the test's name as their symbol.
    relation: str

    @property
    def lines(self) -> range:
        return range(self.start_line, self.start_line + self.text.count("\n") + 1)

    def overlaps(self, path: str, lines: range) -> bool:
        return path == self.path and lines.start < self.lines.stop and self.start_line < lines.stop


class Context(Record, frozen=True, kw_only=True):
    """What a question may show or draw on, besides the faulty functions."""

    schema_version: int = 1
    definitions: tuple[Definition, ...] = ()
