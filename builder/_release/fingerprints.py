"""What a defect has in common with its copies. Two defects that share a fingerprint are one.

Manifests hold these for sealed defects, and cannot be recomputed. So a later version may add
kinds of fingerprint, but must keep these as they are.
"""

import re
import zlib

import numpy as np

from builder._records import Defect, digest
from builder._release.shingles import bands, shingles, tokens

# Shorter functions look alike by chance once their names are ignored.
_DISTINCTIVE_TOKENS = 40


def fingerprints(defect: Defect) -> set[str]:
    lines = defect.before.split("\n")
    removed = tokens(" ".join(" ".join(lines[edit.start : edit.end]) for edit in defect.edits))
    added = tokens(" ".join(" ".join(edit.added) for edit in defect.edits))
    function = tokens(defect.before)
    found = {
        digest("id", defect.id),
        digest("commit", defect.commit),
        digest("change", defect.fingerprint),
        digest("text", function, added),
    }
    if len(function) >= _DISTINCTIVE_TOKENS:
        # The same edit to a like function, whatever the names: a vendored or renamed copy.
        change = [*removed, "→", *added]
        shape = shingles(change, len(change)).tolist()
        similar = bands(shingles(function), count=8, rows=3)
        found |= {digest("copy", shape, band) for band in similar}
    # A like edit to a function of the same name: a backport, adapted to its branch.
    name = re.split(r"\.|::", defect.symbol)[-1]
    old, new = _triples(removed), _triples(added)
    difference = [f"-{each}" for each in old - new] + [f"+{each}" for each in new - old]
    hashes = np.array([zlib.crc32(each.encode()) for each in difference], np.uint64)
    return found | {digest("backport", name, band) for band in bands(hashes, count=4, rows=6)}


def _triples(words: list[str]) -> set[str]:
    return {" ".join(triple) for triple in zip(words, words[1:], words[2:], strict=False)}
