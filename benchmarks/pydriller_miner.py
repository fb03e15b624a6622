"""The baseline: finds fixes to a single Python function, as one would with PyDriller.

Usage: python -m benchmarks.pydriller_miner CLONE
"""

import json
import re
import sys

from pydriller import Repository

FIX_KEYWORD = re.compile(r"\b(fix(e[sd]|ing)?|bugs?|crash|regression|incorrect|wrong)\b", re.I)


def main(clone: str) -> None:
    for commit in Repository(clone, only_no_merge=True).traverse_commits():
        # The message is free, while a diff costs a process, so it is looked at first.
        if not FIX_KEYWORD.search(commit.msg):
            continue
        sources = [
            file
            for file in commit.modified_files
            if file.old_path and file.new_path and is_source(file.new_path)
        ]
        changed = [(file, method) for file in sources for method in file.changed_methods]
        if len(changed) == 1:
            file, method = changed[0]
            row = {"commit": commit.hash, "path": file.old_path, "function": method.name}
            print(json.dumps(row))


def is_source(path: str) -> bool:
    return path.endswith(".py") and "test" not in path


if __name__ == "__main__":
    main(sys.argv[1])
