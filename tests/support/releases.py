"""Stores that hold chosen defects and items, and releases made from them."""

from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import msgspec
from click.testing import CliRunner
from msgspec.structs import replace

from builder._cli import main
from builder._config import Config, ReleaseSettings
from builder._files import read_records, write_records
from builder._records import Context, Edit, Item, digest, seeded
from builder._records.items import twin_set_id
from builder._records.releases import read_manifests
from builder._workflows.mine import mine
from builder._workflows.release import make_release
from tests.support.records import make_defect, make_item
from tests.support.repos import DAY, Repository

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


def twin_set(defect, choices, task="locate", **fields):
    """A whole set: a twin for each choice, with no cue to the answer."""
    twins = []
    for answer in range(len(choices)):
        asked = replace(defect, symptom=f"{defect.symptom} ({digest(defect.id, choices, answer)})")
        variant = "counterpart" if answer else "base"
        twins.append(make_item(asked, choices, answer, task=task, **{"variant": variant} | fields))
    return [replace(item, twin_set=twin_set_id(each.id for each in twins)) for item in twins]


def twin_items(defect, tasks=("locate", "repair"), seed=0):
    """A set of two twins for each task."""
    for task in tasks:
        numbers = seeded(defect.id, task, seed).sample(range(100, 999), 2)
        yield from twin_set(defect, [f"option {number}" for number in numbers], task)


def build_sealed_items_with(monkeypatch, items):
    """Sealed items are built anew, which made-up defects cannot be. `items` takes the seed too."""
    monkeypatch.setenv("BUILDER_SALT", SALT)
    monkeypatch.setattr("builder._store.Store.context", lambda *_: Context())
    monkeypatch.setattr(
        "builder._questions.build_items",
        lambda defect, context, proof, seed, table=None: tuple(items(defect, seed=seed)),
    )


class Stock:
    """A store mined from a real repository, whose rows a test then replaces with its own."""

    def __init__(self, folder):
        self.out = Path(folder) / "store"
        self.repository = Repository(Path(folder) / "shop")
        self.name = mine([self.repository.path], self.out, jobs=1, items=False).repositories[0].repo
        self.defects, self.items = [], []

    def add(self, *defects, items=None):
        """Add defects, by number or whole. Each gets a real commit."""
        defects = [unlike_defect(each) if isinstance(each, int) else each for each in defects]
        commits = self._commits(2 * len(defects))
        defects = [
            replace(defect, repo=self.name, parent=parent, commit=commit)
            for defect, parent, commit in zip(defects, commits[::2], commits[1::2], strict=True)
        ]
        self.defects += defects
        self.items += [item for defect in defects for item in (items or twin_items)(defect)]
        write_records(self.out / "defects.jsonl", self.defects)
        write_records(self.out / "items.jsonl", self.items)
        return defects

    def _commits(self, count):
        """That many new empty commits, oldest first."""
        self.repository.clock += DAY
        committer = f"committer Test <test@example.com> {self.repository.clock} +0000"
        commit = f"commit refs/heads/main\n{committer}\ndata 6\nChange\n"
        script = f"{commit}from refs/heads/main^0\n" + commit * (count - 1)
        self.repository.git("fast-import", "--quiet", stdin=script.encode())
        return self.repository.git("rev-list", "--reverse", f"-{count}", "main").split()

    def release(self, version="1.0.0", as_of=TODAY, **settings):
        """The rows are taken as they are, and not built again from the store's facts."""
        config = Config(release=ReleaseSettings(**{"min_defects": 1} | settings))
        with patch("builder._workflows.release.rebuild_items", lambda store, **_: store.report()):
            return make_release(self.out, version, config, as_of=as_of, jobs=1)

    def folder(self, version="1.0.0"):
        return self.out / "releases" / version

    def errata(self, *ids, release=""):
        path = self.out.parent / "errata.json"
        items = [{"id": item_id, "reason": "Two answers."} for item_id in ids]
        path.write_bytes(msgspec.json.encode({"release": release, "items": items}))
        return path


class Team:
    """A repository, a builder.toml and a store, in the working directory."""

    def __init__(self, folder, name="shop"):
        self.repository = Repository(folder / name)
        self.out, self.public = folder / "output", folder / "public"
        self.config = folder / "builder.toml"
        self.configure()

    def configure(self, repos='"shop"', refresh="", release="", folder="public"):
        self.config.write_text(
            f"repos = [{repos}]\n[release]\nmin_defects = 2\n{release}\n"
            f'[refresh]\n{refresh}\n[publish]\nfolder = "{folder}"\n'
        )

    def another(self, name):
        """The same team's other repository."""
        return Team(self.out.parent, name)

    def fix(self, month, *numbers):
        self.repository.clock = int(datetime(2026, month, 2, tzinfo=UTC).timestamp())
        defects = {f"shop/price_{number}.py": unlike_defect(number) for number in numbers}
        self.repository.commit("Add prices", {p: d.before + "\n" for p, d in defects.items()})
        for path, defect in defects.items():
            self.repository.clock -= 80_000
            message = f"Fix the wrong total from {defect.symbol}\n\nOrders were charged too much."
            self.repository.commit(message, {path: defect.after + "\n"})

    def refresh(self, day, code=0):
        result = run("refresh", "--as-of", day, "--jobs", 1)
        assert result.exit_code == code, result.output
        return result

    def releases(self):
        found = read_manifests(self.out / "releases")
        return {m.version: {item.symbol for item in items_in(f)} for f, m in found.items()}


def prices(*numbers):
    return {f"price_{number}" for number in numbers}


def items_in(folder, split="test"):
    return list(read_records(folder / "data" / f"{split}.jsonl", Item))


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
