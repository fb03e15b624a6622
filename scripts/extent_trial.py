"""Prepares and scores a trial in which a strong model reads `extent` items.

Usage: python scripts/extent_trial.py write FOLDER KEY ITEMS.jsonl...
       python scripts/extent_trial.py score REPLIES KEY

`write` puts named prompts in the files of FOLDER, and the answers in KEY. A name starts with its
condition: `hard` (difficulty 64 or more) and `easy` (under 16) are read with at most 1,000 words of
thought each, and `top` (256 or more) with no limit. A later call fills up what an earlier one left
short. Give each file to a fresh reader that can run nothing.
REPLIES has a line for each prompt: its name, and a letter.
"""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from builder._records import Item

_PROMPTS_OF_FILE, _FILE_CHARACTERS = 5, 90_000
_CONDITIONS = {
    "hard": (range(64, 10**6), 40),
    "easy": (range(16), 20),
    "top": (range(256, 10**6), 20),
}


def one_twin_of_each_set(files: Sequence[Path], source: random.Random) -> list[Item]:
    """A reader who saw two twins could compare their grids."""
    sets = defaultdict(list)
    for file in files:
        for item in msgspec.json.Decoder(Item).decode_lines(file.read_bytes()):
            if item.task == "extent":
                sets[item.twin_set].append(item)
    return [source.choice(twins) for twins in source.sample(list(sets.values()), len(sets))]


def spread(items: Sequence[Item], dealt: Sequence[Item]) -> list[Item]:
    """Sets that are not dealt yet, in an order that takes each defect in turn."""
    seen, turns = Counter(item.group for item in dealt), {}
    fresh = [item for item in items if item.twin_set not in {each.twin_set for each in dealt}]
    for item in fresh:
        seen[item.group] += 1
        turns[item.id] = seen[item.group]
    return sorted(fresh, key=lambda item: turns[item.id])


def hands(named: Iterable[tuple[str, Item]], size: int) -> list[list[tuple[str, Item]]]:
    """No reader gets two grids of one defect."""
    dealt: list[list[tuple[str, Item]]] = []
    for name, item in named:
        for hand in dealt:
            items = [item, *(each for _, each in hand)]
            is_short = sum(len(each.prompt) for each in items) <= _FILE_CHARACTERS
            if is_short and len(items) == len({each.group for each in items}) <= size:
                hand.append((name, item))
                break
        else:
            dealt.append([(name, item)])
    return dealt


def write(folder: Path, key: Path, files: Sequence[Path], conditions: Iterable[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    answers = msgspec.json.decode(key.read_bytes(), type=dict[str, Item]) if key.exists() else {}
    items = one_twin_of_each_set(files, random.Random(0))
    for condition in conditions:
        difficulties, count = _CONDITIONS[condition]
        dealt = [item for name, item in answers.items() if name.startswith(condition)]
        fitting = spread([item for item in items if item.difficulty in difficulties], dealt)
        chosen = enumerate(fitting[: count - len(dealt)], len(dealt) + 1)
        named = [(f"{condition}-{number:02}", item) for number, item in chosen]
        answers.update(named)
        for batch in hands(named, 1 if condition == "top" else _PROMPTS_OF_FILE):
            text = "".join(f"===== {name} =====\n\n{item.prompt}\n\n" for name, item in batch)
            (folder / f"{batch[0][0]}.txt").write_text(text, encoding="utf-8")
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
    parser.add_argument("--only", action="append", choices=_CONDITIONS)
    arguments = parser.parse_args()
    if arguments.action == "write":
        write(arguments.place, arguments.key, arguments.items, arguments.only or _CONDITIONS)
    else:
        score(arguments.place, arguments.key)
