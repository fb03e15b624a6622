"""Writes schemas/ from the record types. Run it after changing one; a test checks that you did."""

from pathlib import Path

import msgspec

from builder._records import Defect, Item
from builder._records.releases import Errata, Manifest
from builder._records.reports import Report
from builder._workflows.explain import Explanation

FOLDER = Path(__file__).parents[1] / "schemas"


def schemas() -> dict[str, bytes]:
    """The content of each file, by name."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{record.__name__.lower()}.schema.json": msgspec.json.format(
            msgspec.json.encode(dialect | msgspec.json.schema(record))
        )
        + b"\n"
        for record in (Defect, Item, Report, Explanation, Manifest, Errata)
    }


if __name__ == "__main__":
    for name, content in schemas().items():
        (FOLDER / name).write_bytes(content)
