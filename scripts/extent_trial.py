"""Prepares and scores a trial in which a strong model reads `extent` items.

Usage: python scripts/extent_trial.py write FOLDER KEY ITEMS.jsonl...
       python scripts/extent_trial.py score REPLIES KEY

`write` puts one prompt in each file of FOLDER, and the answers in KEY. A file's name starts with
its condition: `hard` (difficulty 64 or more) and `easy` (under 16) are read with at most 1,000
words of thought, and `top` (the highest rungs) with no limit. Give each prompt to a fresh reader
that can run nothing. REPLIES has a line for each: the file's name, and a letter.
"""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from builder._records import Item


def one_twin_of_each_set(files: Sequence[Path], source: random.Random) -> list[Item]:
    """A reader who saw two twins could compare their grids."""
    sets = defaultdict(list)
    for file in files:
        for item in msgspec.json.Decoder(Item).decode_lines(file.read_bytes()):
            if item.task == "extent":
                sets[item.twin_set].append(item)
    return [source.choice(twins) for twins in source.sample(list(sets.values()), len(sets))]


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """From as many defects as possible."""
    seen, turns = Counter[str](), {}
    for item in items:
        seen[item.group] += 1
        turns[item.id] = seen[item.group]
    return sorted(items, key=lambda item: turns[item.id])[:count]


def conditions(items: Sequence[Item]) -> Iterator[tuple[str, list[Item]]]:
    yield "hard", spread([item for item in items if item.difficulty >= 64], 40)
    yield "easy", spread([item for item in items if item.difficulty < 16], 20)
    yield "top", spread(sorted(items, key=lambda item: -item.rung), 20)


def write(folder: Path, key: Path, files: Sequence[Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    answers = {}
    for condition, items in conditions(one_twin_of_each_set(files, random.Random(0))):
        for number, item in enumerate(items, 1):
            answers[name := f"{condition}-{number:02}"] = item
            (folder / f"{name}.txt").write_text(item.prompt + "\n", encoding="utf-8")
    key.write_bytes(msgspec.json.encode(answers))


def score(replies: Path, key: Path) -> None:
    items = msgspec.json.decode(key.read_bytes(), type=dict[str, Item])
    given = dict(re.findall(r"([a-z]+-\d+)\S*\s+([A-E])\b", replies.read_text(encoding="utf-8")))
    tallies = defaultdict(list)
    for name, item in items.items():
        if name in given:
            condition, is_right = name.partition("-")[0], given[name] == item.target
            tallies[condition].append(is_right)
            tallies[f"{condition}, rung {item.rung:>4}"].append(is_right)
            if not is_right:
                facts = [item.repo, item.commit[:8], item.difficulty, item.choices[item.answer]]
                print(f"{name}: {given[name]} for {item.target}", json.dumps(facts))
    for label, marks in sorted(tallies.items()):
        print(f"{label}: {sum(marks)} of {len(marks)} right")
    print(f"{len(items.keys() - given.keys())} prompts have no reply")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "score"])
    parser.add_argument("place", type=Path)
    parser.add_argument("key", type=Path)
    parser.add_argument("items", type=Path, nargs="*")
    arguments = parser.parse_args()
    if arguments.action == "write":
        write(arguments.place, arguments.key, arguments.items)
    else:
        score(arguments.place, arguments.key)
