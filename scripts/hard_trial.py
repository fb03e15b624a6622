"""Prepares and scores a trial in which a strong model reads whole groups of the hard tier.

Usage: python scripts/hard_trial.py write STORE FOLDER [--groups N]
       python scripts/hard_trial.py score STORE FOLDER

`write` makes a folder of prompts for each reader. No reader gets two twins, since comparing them
would show the harmful slips. Give each folder to a fresh reader that can see nothing else and run
nothing, and save its answers there as `replies`: a line for each prompt, its name and a letter.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from builder._records import Item
from builder._store import Store

_GROUPS_PER_READER = 7


def hard_groups(items: Iterable[Item]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        if item.tier == "hard":
            groups[item.group].append(item)
    return list(groups.values())


def write(groups: Sequence[Sequence[Item]], folder: Path) -> None:
    for index, group in enumerate(groups):
        # Shuffled, so that a reader's place in the team says nothing about the answers.
        for place, item in enumerate(random.Random(group[0].group).sample(group, len(group))):
            reader = folder / f"team{index // _GROUPS_PER_READER}-reader{place}"
            reader.mkdir(parents=True, exist_ok=True)
            (reader / f"{item.id}.txt").write_text(item.prompt, encoding="utf-8")


def score(groups: Sequence[Sequence[Item]], folder: Path) -> None:
    files = folder.glob("*/replies")
    rows = [line.split() for file in files for line in file.read_text("utf-8").splitlines()]
    replies = {row[0]: row[1:2] for row in rows if row}
    answered = [group for group in groups if all(item.id in replies for item in group)]
    wrong = [item for group in answered for item in group if replies[item.id] != [item.target]]
    for item in wrong:
        print(f"{item.id}: {item.rationales[item.answer]}")
    items, spoiled = sum(map(len, answered)), {item.group for item in wrong}
    print(f"{items - len(wrong)} of {items} items are right")
    print(f"{len(answered) - len(spoiled)} of {len(answered)} groups are wholly right")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "score"])
    parser.add_argument("store", type=Store)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--groups", type=int, default=60)
    given = parser.parse_args()
    found = hard_groups(given.store.items())
    if given.action == "write":
        write(random.Random(0).sample(found, min(given.groups, len(found))), given.folder)
    else:
        score(found, given.folder)
