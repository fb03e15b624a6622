"""A small project, written for the demo, and a history of fixes to it."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

_FIRST_DAY = 1_767_258_000
_DAYS_APART = 9 * 86_400


def commits() -> Iterator[tuple[str, int, dict[str, str]]]:
    """Each commit's message, time and changed files."""
    history = tomllib.loads(Path(__file__).with_name("history.toml").read_text(encoding="utf-8"))
    files: dict[str, str] = {}
    for number, commit in enumerate(history["commits"]):
        changed = {
            path: files.get(path, "") + text for path, text in commit.get("append", {}).items()
        }
        for path, old, new in commit.get("replace", []):
            changed[path] = changed.get(path, files[path]).replace(old, new)
        files |= changed
        yield commit["message"], _FIRST_DAY + number * _DAYS_APART, changed
