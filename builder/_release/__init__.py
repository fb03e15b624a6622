"""Chooses what a release holds, freezes it, and checks it."""

from builder._release.anchors import draw_anchors
from builder._release.contents import (
    DEFECTS,
    PUBLIC_SPLIT,
    SEALED_SPLIT,
    Contents,
    Notices,
    by_name,
    read_items,
)
from builder._release.corpora import found_in_corpora
from builder._release.faults import release_faults, require_sound
from builder._release.patches import latest_patch, read_contents, retire, sealed_split_of, withdraw
from builder._release.pool import Pool, Question
from builder._release.repeats import Footprint, first_version
from builder._release.salt import Salt, load_salt, salt_if_set
from builder._release.selection import ADVICE, REASONS, Selection, is_allowed, select_fresh
from builder._release.sensitive import sensitive
from builder._release.writer import write_release

__all__ = [
    "ADVICE",
    "DEFECTS",
    "PUBLIC_SPLIT",
    "REASONS",
    "SEALED_SPLIT",
    "Contents",
    "Footprint",
    "Notices",
    "Pool",
    "Question",
    "Salt",
    "Selection",
    "by_name",
    "draw_anchors",
    "first_version",
    "found_in_corpora",
    "is_allowed",
    "latest_patch",
    "load_salt",
    "read_contents",
    "read_items",
    "release_faults",
    "require_sound",
    "retire",
    "salt_if_set",
    "sealed_split_of",
    "select_fresh",
    "sensitive",
    "withdraw",
    "write_release",
]
