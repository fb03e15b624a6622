"""Deals and scores a trial in which a strong model reads a sample of items.

Usage: python scripts/reading_trial.py deal FOLDER KEYS --release DIR... --store DIR...
       python scripts/reading_trial.py score FOLDER KEYS

`deal` writes files of numbered prompts into FOLDER, and their keys into the file KEYS, which no
reader may see. Give each file to a fresh reader, and save its replies beside it with the suffix
.replies. Each file says what a reply looks like. There are three conditions:

    options    the options alone, of whole sets of a release, each twin in another file
    released   items of a release, with the key and the real fix in view
    singles    the same, for the singles of a store
"""

import argparse
import difflib
import math
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from builder._audit import ablate
from builder._files import read_records
from builder._records import Defect, Item
from builder._store import Store

FILE_CHARACTERS = 60_000
GUESS = """\
Each prompt below is a multiple-choice question about a bug, with all but its options withheld. Use
whatever you notice or remember to pick the option most likely to be right. Always pick one.

Reply with one line for each prompt: its number and a letter, as in `7 B`."""
JUDGE = """\
Each entry below is a multiple-choice question about code, then its key and the real fix behind it.
Someone who answers it sees only what stands above "KEY". Judge each question on two points.

1. `unique` if the key is right, no other option is, and an expert who reads with care could tell so
   from the question. `unclear` if the key is wrong, another option is right too, or the answer
   rests on something that is not shown.
2. `giveaway` if the answer can be found with no understanding of the code, as by matching a word or
   by the look of an option. Otherwise `fair`.

Reply with one line for each entry: its number, the two words, and a short reason for `unclear` or
`giveaway`, as in `7 unique fair` or `8 unclear fair option C passes the test too`."""
REPLY = re.compile(r"(?im)^\W*(\d+)\W+(?:(unique|unclear)\W+(fair|give-?away)(.*)|([A-Z])\W*$)")


class Key(msgspec.Struct):
    condition: str
    id: str
    task: str
    target: str
    options: int


@dataclass
class Hand:
    """What one reader gets: never two items that rest on one defect."""

    entries: list[tuple[Item, str]] = field(default_factory=list)
    defects: set[str] = field(default_factory=set)

    def takes(self, text: str, defects: set[str]) -> bool:
        size = len(JUDGE) + len(text) + sum(len(each) + 25 for _, each in self.entries)
        return size <= FILE_CHARACTERS and self.defects.isdisjoint(defects)


def shuffled_units(items: Iterable[Item], source: random.Random) -> list[list[Item]]:
    units = defaultdict(list)
    for item in sorted(items, key=lambda item: item.id):
        units[item.unit].append(item)
    return source.sample(list(units.values()), len(units))


def whole_sets(units: Sequence[list[Item]], count: int, source: random.Random) -> Iterator[Item]:
    for twins in units:
        if count > 0:
            yield from source.sample(twins, len(twins))
        count -= len(twins)


def one_of_each(units: Sequence[list[Item]], count: int, source: random.Random) -> list[Item]:
    """Items drawn evenly, but no two of one task and one defect."""
    items = [item for twins in units for item in twins]
    source.shuffle(items)
    return list({(item.group, item.task): item for item in items}.values())[:count]


def with_key_and_fix(item: Item, defect: Defect) -> str:
    lines = [f"{item.prompt}\n\nKEY: {item.target}"]
    if item.task != "review":
        lines.append(item.rationales[item.answer])
    lines.append("THE REAL FIX (the code above may have been edited or disguised since):")
    for site in defect.sites:
        before, after = site.before.split("\n"), site.after.split("\n")
        lines += difflib.unified_diff(before, after, site.symbol, site.symbol, n=2, lineterm="")
    return "\n".join(lines)


def hands(entries: Iterable[tuple[Item, str]], rests_on: dict[str, set[str]]) -> list[Hand]:
    dealt: list[Hand] = []
    for item, text in entries:
        defects = rests_on[item.unit]
        hand = next((each for each in dealt if each.takes(text, defects)), None)
        if hand is None:
            dealt.append(hand := Hand())
        hand.entries.append((item, text))
        hand.defects |= defects
    return dealt


def deal(given: argparse.Namespace) -> None:
    source = random.Random(given.seed)
    splits = [folder / "data" / "test.jsonl" for folder in given.release]
    released = shuffled_units((i for path in splits for i in read_records(path, Item)), source)
    stored = (item for store in given.store for item in store.items())
    singles = shuffled_units(
        (i for i in stored if not i.twin_set and i.fixed_at >= given.since), source
    )
    defects = {each.id: each for store in given.store for each in store.defects()}
    rests_on = {twins[0].unit: {item.group for item in twins} for twins in (*released, *singles)}
    # A disguised copy offers much the same options again.
    plain = [twins for twins in released if twins[0].variant != "disguised"]
    conditions = {
        "options": [
            (i, ablate(i, "options_only")) for i in whole_sets(plain, given.options, source)
        ],
        **{
            name: [
                (item, with_key_and_fix(item, defects[item.group]))
                for item in one_of_each(units, given.judged, source)
            ]
            for name, units in (("released", released), ("singles", singles))
        },
    }
    given.folder.mkdir(parents=True)
    keys: dict[int, Key] = {}
    for name, entries in conditions.items():
        dealt = hands(entries, rests_on)
        for number, hand in enumerate(dealt, 1):
            parts = [GUESS if name == "options" else JUDGE]
            for item, text in source.sample(hand.entries, len(hand.entries)):
                keys[len(keys) + 1] = Key(name, item.id, item.task, item.target, len(item.choices))
                parts.append(f"======== {len(keys)} ========\n{text}")
            path = given.folder / f"{name}-{number:02}.txt"
            path.write_text("\n\n".join(parts) + "\n", encoding="utf-8")
        print(f"{name}: {len(entries)} items in {len(dealt)} files")
    given.keys.write_bytes(msgspec.json.encode(keys))


def share(hits: int, total: int) -> str:
    """With Wilson's 95% interval."""
    middle, spread = hits + 1.92, 1.96 * math.sqrt(hits * (total - hits) / total + 0.96)
    low, high = (max(middle + sign * spread, 0) / (total + 3.84) for sign in (-1, 1))
    return f"{hits / total:.1%} ({low:.0%} to {high:.0%})"


def score(given: argparse.Namespace) -> None:
    keys = msgspec.json.decode(given.keys.read_bytes(), type=dict[int, Key])
    texts = (path.read_text("utf-8-sig") for path in sorted(given.folder.glob("*.replies")))
    replies = {int(reply[1]): reply for text in texts for reply in REPLY.finditer(text)}
    rows, remarks, missing = defaultdict(list), [], []
    for number, key in keys.items():
        reply = replies.get(number)
        if not reply or bool(reply[5]) != (key.condition == "options"):
            missing.append(number)
            continue
        if key.condition == "options":
            row = (reply[5].upper() == key.target, 1 / key.options)
        else:
            row = (reply[2].lower() == "unique", reply[3].lower() != "fair")
            if row != (True, False):
                remarks.append(f"{key.condition} {key.task} {key.id}: {reply[0].strip()}")
        rows[key.condition, key.task].append(row)
        rows[key.condition, "~all"].append(row)
    for (condition, task), table in sorted(rows.items()):
        first, second = (sum(column) for column in zip(*table, strict=True))
        total = len(table)
        figures = (
            f"right {share(first, total)}, chance {second / total:.1%}"
            if condition == "options"
            else f"one right answer {share(first, total)}, give-away {share(second, total)}"
        )
        print(f"{condition:<9} {task.lstrip('~'):<9} {total:>4} items: {figures}")
    print(f"No reply to {len(missing)}: {missing}" if missing else "Every prompt has a reply.")
    print(*remarks, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["deal", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("keys", type=Path)
    parser.add_argument("--release", type=Path, nargs="+", default=[])
    parser.add_argument("--store", type=Store, nargs="+", default=[])
    parser.add_argument("--since", default="", help="the first day of the singles' fixes")
    parser.add_argument("--options", type=int, default=200, help="items with their options alone")
    parser.add_argument("--judged", type=int, default=100, help="items in each other condition")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.keys.resolve().is_relative_to(arguments.folder.resolve()):
        parser.error("KEYS has to be outside FOLDER, which the readers see")
    if arguments.action == "deal" and not arguments.store:
        parser.error("deal needs the --store that holds the real fixes")
    if arguments.action == "deal" and arguments.folder.exists():
        parser.error("FOLDER exists, and may hold the replies to another deal")
    (deal if arguments.action == "deal" else score)(arguments)
