"""Prepares and scores a trial in which a strong model reads a sample of items.

Usage: python scripts/reading_trial.py write STORE FOLDER [--since DATE] [--per-task N]
       python scripts/reading_trial.py score STORE FOLDER

`write` makes a file of numbered prompts for each condition. Give each file to a fresh reader that
can see nothing else, and save its replies beside it, with the suffix .replies: a line for each
prompt, its number and then a letter. In the review, which shows the key and the real fix, the
number is followed by `unique` or `unclear`, then by `fair` or `giveaway`, then by a reason.
"""

import argparse
import difflib
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from builder._audit import ablate
from builder._records import Defect, Item
from builder._store import Store

SAMPLE_FILE = "sample.ids"


def sample(store: Store, since: str, per_task: int, seed: int) -> list[Item]:
    """Items of as many different defects, the same number from each task."""
    items = [
        item
        for item in store.items()
        if item.fixed_at >= since and item.tier == "standard" and item.variant == "base"
    ]
    random.Random(seed).shuffle(items)
    chosen: dict[str, Item] = {}
    counts: dict[str, int] = defaultdict(int)
    for item in items:
        if item.group not in chosen and counts[item.task] < per_task:
            chosen[item.group] = item
            counts[item.task] += 1
    return random.Random(seed).sample(list(chosen.values()), len(chosen))


def with_key_and_fix(item: Item, defect: Defect) -> str:
    lines = [f"{item.prompt}\n\nKEY: {item.target}\nTHE REAL FIX:"]
    for site in defect.sites:
        before, after = site.before.split("\n"), site.after.split("\n")
        lines += difflib.unified_diff(before, after, site.symbol, site.symbol, n=2, lineterm="")
    return "\n".join(lines)


def write(store: Store, folder: Path, items: Sequence[Item]) -> None:
    groups = {item.group for item in items}
    defects = {defect.id: defect for defect in store.defects() if defect.id in groups}
    conditions: dict[str, Callable[[Item], str]] = {
        "options_only": lambda item: ablate(item, "options_only"),
        "whole": lambda item: item.prompt,
        "review": lambda item: with_key_and_fix(item, defects[item.group]),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SAMPLE_FILE).write_text("\n".join(item.id for item in items), encoding="utf-8")
    for name, prompt_of in conditions.items():
        prompts = (f"======== {n} ========\n{prompt_of(item)}\n" for n, item in enumerate(items, 1))
        (folder / f"{name}.txt").write_text("\n".join(prompts), encoding="utf-8")


def replies(folder: Path, condition: str) -> dict[int, list[str]]:
    files = sorted(folder.glob(f"{condition}*.replies"))
    rows = [line.split() for file in files for line in file.read_text("utf-8").splitlines()]
    return {int(row[0]): row[1:] for row in rows if row}


def score(store: Store, folder: Path) -> None:
    ids = (folder / SAMPLE_FILE).read_text(encoding="utf-8").split()
    items = {item.id: item for item in store.items() if item.id in ids}
    blind, whole, review = (replies(folder, name) for name in ("options_only", "whole", "review"))
    rows = defaultdict(list)
    for number, item in enumerate((items[each] for each in ids), 1):
        row = (
            1 / len(item.choices),
            blind.get(number, [])[:1] == [item.target],
            whole.get(number, [])[:1] == [item.target],
            review.get(number, [])[:1] == ["unique"],
            review.get(number, [])[1:2] != ["fair"],
        )
        rows[item.task].append(row)
        rows["~all"].append(row)
    print("| Task | Items | Chance | Options only | Whole prompt | One right answer | Give-away |")
    for task, table in sorted(rows.items()):
        shares = (f"{sum(column) / len(table):.0%}" for column in zip(*table, strict=True))
        print(f"| {task.lstrip('~')} | {len(table)} | {' | '.join(shares)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "score"])
    parser.add_argument("store", type=Store)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--since", default="")
    parser.add_argument("--per-task", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.action == "write":
        write(
            given.store, given.folder, sample(given.store, given.since, given.per_task, given.seed)
        )
    else:
        score(given.store, given.folder)
