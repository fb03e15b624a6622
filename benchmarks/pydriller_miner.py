"""The yardstick: counts the fixes to a single Python function, as one would with PyDriller.

It does as little as it can. It asks for a diff only if the message sounds like a fix, and parses a
file only if that is the one source file that the commit changed.

Usage: python -m benchmarks.pydriller_miner CLONE
"""

import re
import sys

from pydriller import Commit, Repository

KEYWORD = re.compile(
    r"(?i)\b(?:bug|crash|defect|error|fault|fix|fixed|fixes|incorrect|regression|wrong)\b"
)
OTHER_FOLDERS = frozenset({"doc", "docs", "example", "examples", "test", "testing", "tests"})


def is_source(path: str) -> bool:
    *folders, name = path.split("/")
    is_support = "conftest" in path or "setup.py" in path or "/test_" in f"/{path}"
    return name.endswith(".py") and not is_support and OTHER_FOLDERS.isdisjoint(folders)


def fixes_one_function(commit: Commit) -> bool:
    if not KEYWORD.search(commit.msg):
        return False
    match [file for file in commit.modified_files if is_source(file.new_path or file.old_path)]:
        case [file] if file.source_code_before:
            return len(file.changed_methods) == 1
    return False


if __name__ == "__main__":
    commits = Repository(sys.argv[1], only_no_merge=True).traverse_commits()
    print(sum(map(fixes_one_function, commits)))
