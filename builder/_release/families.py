"""What stays or goes as one: a twin set together with its disguised copy."""

from collections.abc import Iterable

from builder._records import Item


class Families:
    """Ties each disguised copy to the set that it disguises."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        # The unit of each item, by its id.
        self.units: dict[str, str] = {}
        self._originals: dict[str, str] = {}
        for item in items:
            self.add(item)

    def add(self, item: Item) -> None:
        self.units[item.id] = item.unit
        if item.disguise_of:
            self._originals[item.unit] = item.disguise_of

    def of(self, unit: str) -> str:
        """The unit of the original set."""
        return self.units.get(self._originals.get(unit, ""), unit)
