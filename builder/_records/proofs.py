"""What running a project's tests showed about a defect."""

from typing import Literal

from builder._records.base import Record

# The whole text of each of a defect's sites, in order.
Version = tuple[str, ...]


class CaseResult(Record, frozen=True, kw_only=True):
    """How one test ended."""

    test: str
    passed: bool
    # The error's type and message, without traceback, addresses or scratch paths.
    failure: str = ""


class Proof(Record, frozen=True, kw_only=True):
    """The evidence for one defect."""

    schema_version: int = 2
    defect_id: str
    status: Literal["proved", "unproved", "unknown"]
    reason: str = ""
    # The tests that fail before the fix and pass after it, each with its failure.
    fail_to_pass: tuple[CaseResult, ...] = ()
    # Only in proofs of the first format: the edits that those tests need, as (site, edit).
    needed_edits: tuple[tuple[int, int], ...] = ()
    # The files that hold the `fail_to_pass` tests.
    test_files: tuple[str, ...] = ()
    # Whether they run only with all the other tests of those files.
    whole_files: bool = False
    # A digest of how the tests were run. "" after a failure that may pass, such as a download.
    setup: str = ""


class Recipe(Record, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to run one repository's tests. docs/verify.md describes each field."""

    test: str
    install: str = ""
    results: str = "junit.xml"
    tools: tuple[str, ...] = ()
    indexes: tuple[str, ...] = ()
