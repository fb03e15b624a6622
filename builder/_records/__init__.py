"""The frozen records that pass between stages."""

from builder._records.base import Record, digest, seeded, timestamp
from builder._records.commits import Commit, FileChange, Objects, Verdict
from builder._records.context import Context, Definition
from builder._records.defects import Defect, Edit, Isolation, RegressionTest, Site
from builder._records.items import (
    LETTERS,
    NONE_OF_THESE,
    TASKS,
    Item,
    is_whole_set,
    item_id,
    render_prompt,
    twin_set_id,
)
from builder._records.proofs import CaseResult, Proof, Recipe, Version

__all__ = [
    "LETTERS",
    "NONE_OF_THESE",
    "TASKS",
    "CaseResult",
    "Commit",
    "Context",
    "Defect",
    "Definition",
    "Edit",
    "FileChange",
    "Isolation",
    "Item",
    "Objects",
    "Proof",
    "Recipe",
    "Record",
    "RegressionTest",
    "Site",
    "Verdict",
    "Version",
    "digest",
    "is_whole_set",
    "item_id",
    "render_prompt",
    "seeded",
    "timestamp",
    "twin_set_id",
]
