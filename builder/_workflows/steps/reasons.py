"""Every reason for which a commit is dropped, in words that follow "the commit"."""

from builder import _defects

DROP_REASONS = {
    "merge": "is a merge; what it brought in is examined instead",
    "no_parent": "is a first commit, or the oldest in a shallow clone",
    "revert": "takes back another commit",
    "not_a_fix": "does not read like a bug fix",
    **_defects.DROP_REASONS,
    "reverted": "was taken back later",
    "duplicate": "is a cherry-pick, backport or fork's copy of a fix that is kept",
    "missing_object": "needs a file that is absent from the repository, or corrupt",
    "unreadable": "cannot be read by git; the next run tries again",
    "error": "caused an error or ran out of time; the next run tries again",
}
