"""Every reason for which a commit is dropped, in words."""

from builder import _defects

DROP_REASONS = {
    "merge": "It is a merge. The commits that it brought in are examined instead.",
    "no_parent": "It is a first commit, or the oldest in a shallow clone.",
    "revert": "It takes back another commit.",
    "not_a_fix": "Its message and its change do not point to a bug fix.",
    **_defects.DROP_REASONS,
    "reverted": "The fix was taken back later.",
    "duplicate": "It is a cherry-pick, a backport or a fork's copy of a fix that is kept.",
    "missing_object": "A file of it is absent from the repository, or corrupt.",
    "unreadable": "Git cannot list what it changed. The next run tries again.",
    "error": "Examining it failed or ran out of time. The next run tries again.",
}
