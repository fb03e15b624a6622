"""Decides whether a commit fixes a bug."""

import re

from builder._records import Commit, Objects, Verdict
from builder._syntax import file_role

__all__ = ["VERSION", "judge"]

VERSION = 1

_FIX = re.compile(
    r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|crash\w*|regression|incorrect\w*|wrong\w*|npe"
    r"|broken|panics?|segfault|deadlock|off.by.one)\b"
)
_UPKEEP = re.compile(
    r"\b(?:typos?|spelling|lint\w*|docs?|documentation|javadocs?|docstrings?|comments?|typing"
    r"|mypy|warnings?|build|tests?|style|perf|performance|refactor\w*|add support)\b"
    r"|^(?:feat|chore|ci|revert)\b"
)


def judge(commit: Commit, objects: Objects) -> Verdict:
    """Whether the commit repairs wrong behaviour, and why we think so."""
    if not any(file_role(change.path) == "source" for change in commit.changes):
        return Verdict(is_fix=False, probability=0.0, reasons=("It changes no source file.",))
    subject = commit.message.strip().partition("\n")[0].lower()
    if upkeep := _UPKEEP.search(subject):
        reason = f'The subject speaks of upkeep: "{upkeep[0]}".'
        return Verdict(is_fix=False, probability=0.1, reasons=(reason,))
    merge = commit.merge_message.lower() if commit.merge_size == 1 else ""
    if fix := _FIX.search(f"{commit.message.lower()}\n{merge}"):
        return Verdict(is_fix=True, probability=0.8, reasons=(f'The message says "{fix[0]}".',))
    return Verdict(is_fix=False, probability=0.2, reasons=("The message speaks of no bug.",))
