"""Stores that hold chosen defects and items, and releases made from them."""

from pathlib import Path

import msgspec
from click.testing import CliRunner
from msgspec.structs import replace

from builder._cli import main
from builder._config import ReleaseSettings
from builder._files import read_records, write_records
from builder._records import Edit, Item, seeded
from builder._workflows.mine import mine
from builder._workflows.release import make_release
from tests.support.records import make_defect, make_item
from tests.support.repos import Repository

TODAY = "2026-06-15"
SALT = "a secret of sufficient length"


def unlike_defect(number, **fields):
    """A defect that is no near duplicate of one with another number."""
    random = seeded("defect", number)

    def line(name):
        member, size, sign = random.randrange(999), random.randrange(999), random.choice("+-*%")
        return f"    {name} = order.part_{member}(total {sign} {size})"

    lines = [f"def price_{number}(order, total):", *map(line, "abcde"), "    return a + c"]
    fixed = line("c")
    defaults = {
        "symbol": f"price_{number}",
        "before": "\n".join(lines),
        "after": "\n".join([*lines[:3], fixed, *lines[4:]]),
        "edits": (Edit(3, 4, (fixed,)),),
        "lines": (13,),
    }
    return make_defect(number, **defaults | fields)


def twin_items(defect, tasks=("locate", "repair"), seed=0):
    """A base item and its rotated twin for each task, with no cue to the answer."""
    for task in tasks:
        random = seeded(defect.id, task, seed)
        choices = [f"option {number}" for number in random.sample(range(100, 999), 4)]
        answer = random.randrange(4)
        yield make_item(defect, choices, answer, task=task)
        rotated = [*choices[1:], choices[0]]
        yield make_item(defect, rotated, (answer - 1) % 4, task=task, variant="rotated")


class Stock:
    """A store mined from a real repository, whose rows a test then replaces with its own."""

    def __init__(self, folder):
        self.out = Path(folder) / "store"
        self.repository = Repository(Path(folder) / "shop")
        self.name = mine([self.repository.path], self.out, jobs=1, items=False).repositories[0].repo
        self.defects, self.items = [], []

    def add(self, *defects, items=None):
        """Add defects, by number or whole. Each gets a real commit, under its licence."""
        defects = [unlike_defect(each) if isinstance(each, int) else each for each in defects]
        defects = [replace(defect, repo=self.name) for defect in defects]
        defects = list(map(self._committed, defects))
        self.defects += defects
        self.items += [item for defect in defects for item in (items or twin_items)(defect)]
        write_records(self.out / "defects.jsonl", self.defects)
        write_records(self.out / "items.jsonl", self.items)
        return defects

    def _committed(self, defect):
        files = {}
        if defect.license != "MIT":
            path = f"other/{defect.id}.py"
            files[path] = f"# SPDX-License-Identifier: {defect.license or 'unknown'}\n"
            defect = replace(defect, path=path, after_path=path)
        commit = self.repository.commit("Change", files)
        return replace(defect, parent=commit, commit=commit)

    def release(self, version="1.0.0", as_of=TODAY, **settings):
        settings = ReleaseSettings(**{"min_defects": 1} | settings)
        return make_release(self.out, version, settings, as_of=as_of, jobs=1)

    def folder(self, version="1.0.0"):
        return self.out / "releases" / version

    def errata(self, *ids, release=""):
        path = self.out.parent / "errata.json"
        items = [{"id": item_id, "reason": "Two answers."} for item_id in ids]
        path.write_bytes(msgspec.json.encode({"release": release, "items": items}))
        return path


def items_in(folder, split="test"):
    return list(read_records(folder / "data" / f"{split}.jsonl", Item))


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
