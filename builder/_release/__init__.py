"""Chooses what a release holds, freezes it, and checks it."""

from builder._release.carrying import (
    carried_anchors,
    read_contents,
    release_to_amend,
    retire,
    withdraw,
)
from builder._release.checking import release_faults, require_sound
from builder._release.contents import PUBLIC_SPLIT, SEALED_SPLIT, Contents, Notices, by_name
from builder._release.corpora import found_in_corpora
from builder._release.freezing import write_release
from builder._release.pool import Pool
from builder._release.sealing import Salt, load_salt
from builder._release.selection import REASONS, Selection, draw, is_allowed, select_fresh
from builder._release.sensitive import sensitive

__all__ = [
    "PUBLIC_SPLIT",
    "REASONS",
    "SEALED_SPLIT",
    "Contents",
    "Notices",
    "Pool",
    "Salt",
    "Selection",
    "by_name",
    "carried_anchors",
    "draw",
    "found_in_corpora",
    "is_allowed",
    "load_salt",
    "read_contents",
    "release_faults",
    "release_to_amend",
    "require_sound",
    "retire",
    "select_fresh",
    "sensitive",
    "withdraw",
    "write_release",
]
