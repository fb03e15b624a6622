import hashlib
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder._fixes import judge
from builder._fixes.evidence import SIGNS, closer_look
from builder._fixes.message import squashed_subjects, topics
from builder._fixes.model import shipped_weights
from builder._records import Commit, FileChange

BEFORE = b"def paginate(items, page):\n    start = page * 10\n    return items[start:][:10]\n"
AFTER = BEFORE.replace(b"page * 10", b"(page - 1) * 10")
SOURCE = {"shop/paging.py": (BEFORE, AFTER)}
TEST = {"tests/test_paging.py": (b"", b"def test_first():\n    assert paginate([1], 1) == [1]\n")}


class Blobs:
    def __init__(self):
        self.stored, self.reads = {}, 0

    def add(self, data):
        if data == b"":
            return ""
        blob = hashlib.sha1(data or b"absent").hexdigest()
        self.stored[blob] = data
        return blob

    def read(self, blob):
        self.reads += 1
        return self.stored[blob]


def committed(message, files=SOURCE, **fields):
    blobs = Blobs()
    changes = tuple(
        FileChange(old_path=path, path=path, old_blob=blobs.add(old), blob=blobs.add(new))
        for path, (old, new) in files.items()
    )
    times = {"authored_at": 0, "committed_at": 0}
    return Commit(id="b", parents=("a",), message=message, changes=changes, **times | fields), blobs


def verdict(*arguments, **fields):
    return judge(*committed(*arguments, **fields))


@pytest.mark.parametrize(
    "message",
    [
        "Fix paginate skipping the first page",
        "fix(paging): start at the first page",
        "Fixed #12",
        "Correct the offset of a page",
        "SHOP-12. NullPointerException in Pager.next()",
        "[SHOP-12] Pager doesn't return the last item",
        "PR: SHOP-12\nAvoid a crash on an empty page",
        "Don't drop the last item when a page is full",
        "Fix comment parsing in nested lists",
        "Fix the wrong page offset and a typo",
        "Fix a false positive for `Lint/Typo`",
        "Merge pull request #7 from someone/paging\n\nFix wrong page offset",
        "\n\nFIX WRONG OFFSET\r\n",
    ],
)
def test_fixes_are_accepted_without_a_test(message):
    assert verdict(message).is_fix


@pytest.mark.parametrize("prefix", ["Fix ", "fix: ", "fix(paging): fix "])
@pytest.mark.parametrize(
    "what",
    [
        "typo in paginate",
        "lint errors",
        "broken link in the docs",
        "wrong javadoc",
        "type hints",
        "mypy errors",
        "the build on Windows",
        "compiler warnings",
        "comments",
        "performance of paginate",
        "error message",
        "flaky test",
    ],
)
def test_upkeep_is_rejected_even_when_called_a_fix(prefix, what):
    assert not verdict(prefix + what).is_fix


@pytest.mark.parametrize(
    "message",
    [
        "Fix: add support for page sizes",
        "Fix(parser): support OFFSET in subqueries",
        "fix: add an option to start from one",
        "fix(types): accept any sequence",
        "fix: speed up paginate",
        "feat: handle empty pages",
        "Add a page size, fixes #12",
        "fixes #12 - Add the date to each page",
        "Avoid -Wdangling-reference false positive",
        "Use a fixed page size",
        "Add a prefix to the fixture",
        "Refactor paginate",
        'Revert "Fix paginate skipping the first page"',
        "Update paging.py",
        "",
    ],
)
def test_other_work_is_rejected_even_with_a_test(message):
    assert not verdict(message, SOURCE | TEST).is_fix


def test_a_change_to_tests_and_prose_is_never_a_fix():
    found = verdict("Fix crash", TEST | {"README.md": (b"a", b"b")})
    assert found.reasons == ("Against: it changes only tests and documentation.",)
    assert not found.is_fix


def test_a_merge_speaks_for_its_commits_in_proportion():
    merge = "Merge pull request #7 from someone/patch-1\n\nFix crash on the first page"
    alone, among_four, among_many = (
        verdict("Start pages at one", merge_message=merge, merge_size=size) for size in (1, 4, 50)
    )
    assert alone.is_fix
    assert alone.probability > among_four.probability > among_many.probability
    assert among_many == verdict("Start pages at one")


def test_a_merge_of_one_commit_can_be_the_only_witness():
    merge = "Merge pull request #7 from someone/paging\n\nFix paginate skipping the first page"
    assert verdict("Update paging.py", merge_message=merge, merge_size=1).is_fix


def test_the_change_settles_a_vague_message():
    message = "Count pages from one when paginating"
    commented = {"shop/paging.py": (BEFORE, b"# Pages count from 1.\n" + BEFORE)}
    assert verdict(message, SOURCE | TEST).is_fix
    assert not verdict(message, commented | TEST).is_fix


@pytest.mark.parametrize(
    ("path", "old", "new", "sign"),
    [
        ("a.py", b"if a:\n  f()\n  g()", b"if a:\n  f()\ng()", None),
        ("a.py", b"f()\ng()", b"g()\nf()", None),
        ("a.py", b"f()", b"import os\n\nf()", "no_code"),
        ("a.py", b'fail("no page")', b'fail("no such page")', "only_prose"),
        ("a.py", b"f()", b"if a:\n  f()", "new_condition"),
        ("a.py", b"f()", b"if a < 0:\n  raise ValueError(a)\nf()", "only_refuses"),
        ("a.go", b"f()", b"f()\nfunc g() {}", "new_definition"),
        ("CHANGES.md", b"## Fixed\n", b"## Fixed\n- The first page.\n", "fix in changelog"),
        ("changes/12.feature.rst", b"", b"Pages.", "feature in changelog"),
        ("tests/test_a.py", b"", b"def test_issue_12(): pass", "regression_test"),
    ],
)
def test_signs_in_the_changed_lines(path, old, new, sign):
    found = closer_look(*committed("", {path: (old, new)}))
    assert sign in found if sign else not found


@pytest.mark.parametrize("message", ["Fix crash when a page is empty", "Add page sizes"])
def test_no_file_is_read_when_the_message_is_plain(message):
    commit, blobs = committed(message, SOURCE | TEST)
    judge(commit, blobs)
    assert blobs.reads == 0


def test_reasons_quote_the_message_and_give_both_sides():
    first, *rest = verdict("Fix typo in paginate").reasons
    assert first == 'Against: the subject speaks of spelling ("typo").'
    assert 'For: the subject speaks of a fix ("Fix").' in rest


contents = st.none() | st.binary(max_size=40)
pieces = [
    "fix",
    "Merge branch '",
    "AB-1",
    ": ",
    "(",
    "[",
    "`",
    "\n",
    " ",
    "\0",
    "\udcff",
    "İ",
    "test",
]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(pieces) | st.text(max_size=3)).map("".join),
    st.dictionaries(
        st.sampled_from([*SOURCE, *TEST, "NEWS", "\udcff.c"]), st.tuples(contents, contents)
    ),
)
def test_any_bytes_get_a_verdict_with_a_reason(message, files):
    commit, blobs = committed(message, files, merge_message=message[::-1], merge_size=1)
    found = judge(commit, blobs)
    assert 0 <= found.probability <= 1
    assert found.reasons
    assert closer_look(commit, blobs).keys() <= shipped_weights().evidence.keys()


def test_the_weights_cover_every_sign_and_hold_only_plain_words():
    weights = shipped_weights()
    named = {name.partition(" in ")[0] for name in weights.evidence}
    assert named == {*topics(), *SIGNS}
    for term in [*weights.subject_terms, *weights.body_terms]:
        assert re.fullmatch(r"(?:(?:\^|<[a-z]+>|[a-z'\d]+) ?){1,2}", term)


def test_judging_imports_no_numerical_library():
    code = "import sys, builder._fixes; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    "message",
    [
        "Paging (#12)\n\n* Fix the wrong offset of the first page\n\n* Add a test",
        "Update paging.py (#12)\r\n\r\n* wip\r\n\r\n* fix: crash on an empty page",
        "Sam/paging (#12)\n\n* Add a test for page one\n* Fix paginate skipping the first page",
        "Changes from review (#12)\n\nFix the wrong offset of the first page.",
        "Merged PR 12: Paging\n\nFix the wrong offset of the first page",
        "Paging work\n\n- Fix the wrong offset of the first page",
        "Squashed commit of the following:\n\ncommit 1a2b\nAuthor: A <a@example.com>\n"
        "Date:   Mon Jan 5 2026\n\n    Fix the wrong offset of the first page",
    ],
)
def test_the_body_of_a_squashed_merge_can_name_the_fix(message):
    assert verdict(message).is_fix


@pytest.mark.parametrize(
    "message",
    [
        "Improve paging (#12)\n\n* Improve paging\n\n* Paging fix",
        "Add paging (#12)\n\n* First draft\n\n* Fix the wrong offset",
        "Paging (#12)\n\n* Add support for pages\n\n* Fix the wrong offset",
        "Paging (#12)\n\n* Count from one\n\n* Fix typo\n\n* fix lint",
    ],
)
def test_a_branch_that_mends_its_own_mistakes_is_no_fix(message):
    assert not verdict(message).is_fix


def test_a_fault_that_a_description_mentions_in_passing_is_not_its_subject():
    assert squashed_subjects("Scan in bulk (#12)\n\nWrong offsets still stop the scan.") == []


def test_a_change_to_a_query_is_not_one_of_prose():
    old = b'def heavy(db):\n    return db.run("select id from orders where weight > ?")\n'
    files = {"orders.py": (old, old.replace(b" > ", b" >= "))}
    assert "only_prose" not in closer_look(*committed("Orders", files))
