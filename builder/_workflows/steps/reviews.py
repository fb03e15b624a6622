"""Forms `review` sets, each of which rests on four defects of a store."""

from collections.abc import Container, Iterator
from functools import partial

from builder._records import Item
from builder._store import Database, exhibit_of, standing_profiles


def review_items(
    database: Database, seed: int, among: Container[str] | None = None
) -> Iterator[Item]:
    """The sets of all kept defects, or of those whose ids are `among` the given."""
    rows = [row for row in standing_profiles(database) if among is None or row[3] in among]
    if rows:
        from builder import _questions  # Slow to import, so left out of a run without items.

        entrants = map(_questions.Entrant._make, rows)
        yield from _questions.review_items(entrants, partial(exhibit_of, database), seed)
