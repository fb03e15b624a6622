"""Turn real bug fixes into multiple-choice questions about code.

import builder

builder.mine("path/or/url", out="output")
for item in builder.Store("output").items():
    print(item.prompt, item.target)
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from builder._api import BuilderError, Defect, Item, Report, Store, explain, mine

__all__ = ["BuilderError", "Defect", "Item", "Report", "Store", "explain", "mine"]


def __getattr__(name: str) -> object:
    """Import the stages on first use, so that `builder --help` stays quick."""
    if name not in __all__:
        raise AttributeError(f"module 'builder' has no attribute {name!r}")
    from builder import _api

    return getattr(_api, name)


def __dir__() -> list[str]:
    return __all__
