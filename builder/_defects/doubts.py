"""Weighs the signs that a small fix is no plain bug, or holds more than the bug.

A wrong label makes a question that cannot be answered, so a defect has to clear a higher bar than
a commit that is merely called a fix. scripts/learn_doubts.py learns the weights.
"""

import math
import re
from functools import cache
from pathlib import Path

import msgspec

from builder._defects.drops import DroppedError
from builder._defects.files import ChangedFile
from builder._defects.places import Place
from builder._records import Commit, Record
from builder._syntax.languages import file_role

WEIGHTS_FILE = Path(__file__).with_name("doubts.json")
# The least estimated chance of a real bug with the right lines. A test pins down the behaviour
# that a question asks about, whatever the commit was meant as; without one, more is demanded.
CLEAR_WITH_TEST, CLEAR_WITHOUT_TEST = 0.5, 0.72
# The same from the message alone, for a fix that waits for its tests.
_CLEAR_ONCE_PROVED = 0.75

_CLAIMS_BUG = re.compile(r"(?i)\b(?:fix|bug|hotfix)")
# Under a subject that says nothing, such as "Paging (#12)", the body may make the claim.
_BODY_CLAIMS_BUG = re.compile(
    r"(?i)(?:\S+ ){0,3}\S+\r?\n(?s:.*?)\n[-* ]*fix\w*:? (?:#\d|(?:\S+ ){3})"
)
_OF_BUILD = re.compile(
    r"(?i)\b(?:workaround|work around|compil|warning|undefined (?:reference|symbol)|ambigu"
    r"|gcc|clang|msvc|miri|[almtu]b?san|sanitizer|constexpr|overload|lint\b|clippy|build|deprecat"
    r"|c\+\+\d)"
)
_OF_DESIGN = re.compile(
    r"(?i)\b(?:instead of|now\b|change|improve|adjust|polish|disallow|validat|consisten|default"
    r"|support|add|normali[sz]|perf|optimi[sz]|faster|message|log|better|stricter|require)|!:"
)
_OF_TIDYING = re.compile(
    r"(?i)\b(?:refactor|reformat|clean|simplif|tidy|rework|superfluous|redundant|unnecessary|fixup"
    r"|unused|no need|also)|\band (?:fix|add|remove|use|make|update)\b"
)
_NOTES_NEW_BEHAVIOUR = re.compile(r"versionchanged|versionadded|@since|@deprecated")

SIGNS = {
    "unsure": "the message only just reads like a fix",
    "no_claim": "the subject does not call it a fix",
    "no_test": "no test changed",
    "build": "the subject speaks of building or of a checker",
    "design": "the subject speaks of a change of design",
    "tidying": "the message speaks of other work too",
    "noted": "a comment marks the behaviour as new",
    "only_rejects": "it only raises another error",
    "heading": "it changes the function's heading or a directive",
    "many_lines": "it changes many lines",
    "scattered": "it changes several places",
}


class Weights(Record, frozen=True, kw_only=True):
    schema_version: int = 1
    bias: float
    signs: dict[str, float]


@cache
def _weights() -> Weights:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Weights)


def message_doubts(commit: Commit, certainty: float) -> dict[str, float]:
    """The signs that need no file. `certainty` is the probability that the commit is a fix."""
    message = commit.message[:2000]
    subject = message.partition("\n")[0]
    merged = commit.merge_message[:300] if commit.merge_size <= 2 else ""
    claims_bug = _CLAIMS_BUG.search(f"{subject} {merged}") or _BODY_CLAIMS_BUG.match(message)
    return {
        "unsure": math.sqrt(1 - certainty),
        "no_claim": not claims_bug,
        "no_test": not any(file_role(change.path) == "test" for change in commit.changes),
        "build": bool(_OF_BUILD.search(subject)),
        "design": bool(_OF_DESIGN.search(subject)),
        "tidying": bool(_OF_TIDYING.search(message[:300])),
    }


def least_doubts(files: list[ChangedFile], places: list[Place]) -> dict[str, float]:
    """The signs in the code that no further place can weaken."""
    added = "\n".join(line for file in files for hunk in file.hunks for line in hunk.added)
    changes = [change for place in places for change in place.changes]
    return {
        "noted": bool(_NOTES_NEW_BEHAVIOUR.search(added)),
        "heading": any(not c.parent.within("block") for c in changes) or "\n#if" in f"\n{added}",
        "many_lines": math.log2(sum(len(place.site.lines) for place in places)),
        "scattered": math.log2(sum(len(place.site.edits) for place in places)),
    }


def code_doubts(files: list[ChangedFile], places: list[Place]) -> dict[str, float]:
    new = [node for place in places for change in place.changes for node in change.new]
    only_rejects = bool(new) and all(n.within("throw") or n.find("throw") for n in new)
    return least_doubts(files, places) | {"only_rejects": only_rejects}


def is_worth_proving(commit: Commit, certainty: float) -> bool:
    """Runs answer every doubt but one: whether the behaviour that changed was a bug."""
    doubts = message_doubts(commit, certainty) | {"no_test": 0.0, "tidying": 0.0}
    return _chance(doubts) >= _CLEAR_ONCE_PROVED


def is_clear_bug(doubts: dict[str, float]) -> bool:
    return _chance(doubts) >= (CLEAR_WITHOUT_TEST if doubts["no_test"] else CLEAR_WITH_TEST)


def _chance(doubts: dict[str, float]) -> float:
    weights = _weights()
    weighed = sum(weights.signs[sign] * strength for sign, strength in doubts.items())
    return 1 / (1 + math.exp(-weights.bias - weighed))


def require_clear_bug(doubts: dict[str, float]) -> None:
    if not is_clear_bug(doubts):
        weighed = {sign: _weights().signs[sign] * strength for sign, strength in doubts.items()}
        worst = sorted(weighed, key=weighed.__getitem__)[:3]
        reasons = "; ".join(SIGNS[sign] for sign in worst if weighed[sign] < 0)
        raise DroppedError("doubtful", f"In doubt: {reasons}.")
