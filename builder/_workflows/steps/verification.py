"""What a run of `verify` reports."""

from collections import Counter
from collections.abc import Iterable

from builder._records import Defect, Record

NO_TEST = "the fix changed no test"
NO_TIME = "the time was up"


class Shortfall(Record, frozen=True, kw_only=True):
    """Defects that are not proved, all for one reason."""

    # "unproved", "unknown" or "not run".
    status: str
    reason: str
    count: int
    example: str


class Verification(Record, frozen=True, kw_only=True):
    """Where the defects that were asked for stand."""

    defects: int
    # Those for which this run has added to the evidence.
    updated: int
    proved: int
    shortfalls: tuple[Shortfall, ...]
    # The runs that this run has added to the tables.
    runs: int
    # Proved defects whose tables a later run has to finish.
    unfinished: int
    items: int
    # Tangled fixes whose tests this run has tried, and those of them that became defects.
    tangled: int = 0
    untangled: int = 0


def shortfalls(missed: Iterable[tuple[Defect, str, str]]) -> tuple[Shortfall, ...]:
    """Groups defects, each given with its status and reason. The commonest comes first."""
    counts = Counter[tuple[str, str]]()
    examples: dict[tuple[str, str], str] = {}
    for defect, status, whole in missed:
        reason, _, detail = whole.partition(": ")
        counts[status, reason] += 1
        where = f"{defect.commit[:12]} of {defect.repo}"
        examples.setdefault((status, reason), f"{where}: {detail}" if detail else where)
    return tuple(
        Shortfall(status=status, reason=reason, count=count, example=examples[status, reason])
        for (status, reason), count in counts.most_common()
    )
