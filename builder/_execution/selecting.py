"""Chooses the tests that could show a defect, cheapest first."""

import re
from pathlib import PurePosixPath

from builder._execution.checkout import Checkout
from builder._execution.running import Selection
from builder._records import Commit, Defect
from builder._syntax import file_role, language_of

_READERS = 3
_SUPPORT = re.compile(
    r"(^|/)(conftest\.py|__init__\.py|_*(helpers?|utils?|setup|common)\.\w+)$"
    r"|(^|/)(fixtures?|test_?data|__mocks__|__snapshots__)/|\.(test-d|tst|d)\.ts$"
)


def selections(defect: Defect, commit: Commit, checkout: Checkout) -> list[Selection]:
    """The changed tests, then the whole of their files."""
    changed = [each.path for each in commit.changes if each.blob and file_role(each.path) == "test"]
    named = [test for test in defect.tests if test.name]  # The others are data.
    files = {path for path in changed if _is_runnable(path)} | {test.path for test in named}
    data = [path for path in changed if path not in files]
    mentions = sorted({_stem(path) for path in data} - {"__init__", "conftest", ""})
    readers = _readers(mentions, checkout)
    if not readers and not files:
        # A test may read a whole folder of cases.
        mentions = sorted({PurePosixPath(path).parent.name for path in data} - {""})
        readers = _readers(mentions, checkout)
    files.update(readers)
    whole = Selection(files=tuple(sorted(files)))
    names = sorted({re.split(r"\.|::", test.name)[-1] for test in named})
    if defect.language != "python" or not (names or mentions):
        return [whole]
    return [Selection(files=whole.files, names=tuple(names), mentions=tuple(mentions)), whole]


def _is_runnable(path: str) -> bool:
    return language_of(path) is not None and not _SUPPORT.search(path)


def _stem(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0]


def _readers(mentions: list[str], checkout: Checkout) -> list[str]:
    """The test files that name a changed data file in a string."""
    if not mentions:
        return []
    quoted = re.compile(rf"""["'`/]({"|".join(map(re.escape, mentions))})(\.[\w.]+)?["'`/]""")
    tests = [path for path in checkout.paths() if file_role(path) == "test" and _is_runnable(path)]
    return [path for path in tests if quoted.search(checkout.text(path))][:_READERS]
