"""Turn real bug fixes into multiple-choice questions about code.

`mine` fills a store, `Store` reads one, and `explain` judges a single commit.
"""

from typing import TYPE_CHECKING

__all__ = ["BuilderError", "Defect", "Item", "Report", "Store", "explain", "mine"]

if TYPE_CHECKING:
    from builder._api import BuilderError, Defect, Item, Report, Store, explain, mine
else:

    def __getattr__(name: str) -> object:
        """Import the stages on first use, so that `builder --help` stays quick."""
        if name not in __all__:
            raise AttributeError(f"module 'builder' has no attribute {name!r}")
        from builder import _api

        return getattr(_api, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
