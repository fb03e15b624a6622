"""Makes variations and grids for the newest tested fixes of some repositories, and counts them.

Usage: python scripts/measure_extent.py FOLDER [REPOSITORY...] [--since DATE] [--limit N]

It runs what `builder verify` runs for the hard tier, and no mutants. Each defect's table is kept
in FOLDER, so a later call does only what is new. FOLDER/items.jsonl gets the `extent` items of
them all. CPU time leaves out installing and the proof.
"""

import argparse
import os
import re
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from statistics import median

import msgspec

from builder import _execution, _questions
from builder._errors import BuilderError
from builder._history import Repository, open_repository
from builder._records import Context, Defect, Item, Proof, Record
from builder._records.runs import Table
from builder._scenarios.dialects import dialect_of
from builder._scenarios.slices import slices
from builder._scenarios.templates import Template
from builder._store import Store
from builder._workflows.mine import mine
from builder._workflows.steps import proofs, scenario_runs
from builder._workflows.steps.agenda import is_tested


class Result(Record, frozen=True):
    defect: Defect
    proof: Proof | None = None
    table: Table | None = None
    variation_seconds: float = 0
    grid_seconds: float = 0
    # Of the search that made the grids.
    version: int = 0

    def items(self) -> list[Item]:
        if not (self.table and self.table.grids):
            return []
        built = _questions.build_items(self.defect, Context(), self.proof, 0, self.table)
        return [item for item in built if item.task == "extent"]


def cpu_seconds() -> float:
    """With that of the test runners that are kept warm, which nobody has waited for yet."""
    seconds, waiting = _execution.cpu_seconds(), [own := Path("/proc/self")]
    while waiting:
        process = waiting.pop()
        with suppress(OSError):
            ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:15]
            seconds += 0 if process is own else sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
            for children in process.glob("task/*/children"):
                waiting += [Path("/proc", each) for each in children.read_text().split()]
    return seconds


def measured(location: str, known: Result, options: argparse.Namespace) -> Result:
    defect, proof, table = known.defect, known.proof, known.table
    job = proofs.Job(location, defect, None, time.time(), None, proofs.setup_of(defect, None))
    environments = _execution.Environments(proofs.environments_folder(), job.started)
    with proofs.opened(job, environments) as (workspace, _):
        if not (proof and table):
            proof, table = _execution.prove(defect, workspace, [])
            if proof.status != "proved" or not table:
                return Result(defect, proof)
            table = _execution.with_code(workspace, _execution.baseline(workspace, proof, table))
        if options.proofs_only:
            return Result(defect, proof, table)
        given, started = (workspace, defect, Context(), proof), cpu_seconds()
        table = scenario_runs.with_variations(*given, table, options.seed)
        varied = cpu_seconds()
        table = scenario_runs.with_grids(*given, table, options.seed)
        costs = varied - started, cpu_seconds() - varied
        return Result(defect, proof, table, *costs, scenario_runs.VERSION)


def is_likely(repository: Repository, defect: Defect) -> bool:
    """Whether its test gives a few lines with a text, a list or three numbers to vary."""

    files = repository.files(defect.commit)

    def read(path: str) -> str:
        content = repository.read(files[path]) if path in files else None
        return (content or b"").decode(errors="replace")

    tests = [each for each in defect.tests if each.path == defect.tests[0].path]
    if not (dialect := tests and dialect_of(tests[0].path)):
        return False
    for each in islice(slices(dialect, tests, read), 4):
        slots = Template(dialect, each.imports, each.body, {}).slots
        is_rich = any(slot.kind != "number" and len("".join(slot.parts)) > 2 for slot in slots)
        if (is_rich or len(slots) > 2) and each.body.count("\n") < 5 and len(each.body) < 250:
            return True
    return False


def measure(location: str, folder: Path, options: argparse.Namespace) -> None:
    mine([location], folder / "store", since=options.since, jobs=1, items=False)
    with closing(Store(folder / "store")) as store:
        defects = sorted(filter(is_tested, store.defects()), key=lambda each: each.fixed_at)
    with open_repository(location) as repository:
        likely = (d for d in defects[::-1] if not options.screen or is_likely(repository, d))
        chosen = list(islice(likely, options.limit))
    for defect in chosen:
        result = Result(defect)
        if (file := folder / f"{defect.commit[:12]}.json").exists():
            result = msgspec.json.decode(file.read_bytes(), type=Result)
            if options.proofs_only or not result.table or result.version == scenario_runs.VERSION:
                continue
        try:
            result = measured(location, result, options)
        except (BuilderError, _execution.SetupError) as error:
            print(folder.name, file.stem, error, flush=True)
        file.write_bytes(msgspec.json.encode(result))


def row(name: str, results: Sequence[Result]) -> str:
    tables = [each.table for each in results if each.table]
    tops = [min(grid.difficulty for grid in t.grids[-1].grids) for t in tables if t.grids]
    costs = [r.variation_seconds + r.grid_seconds for r in results if r.table and r.table.grids]
    cells = [
        name,
        len(results),
        len(tables),
        sum(any(each.kind == "variation" for each in table.scenarios) for table in tables),
        *(sum(top >= least for top in tops) for least in (0, 64, 256)),
        f"{median(costs):.0f}" if costs else "",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("repositories", nargs="*")
    parser.add_argument("--since", help="mine only from this day on")
    parser.add_argument("--limit", type=int, default=15)
    parser.add_argument("--screen", action="store_true", help="only tests that look promising")
    parser.add_argument("--proofs-only", action="store_true", help="leave the rest to a later call")
    parser.add_argument("--seed", default="0")
    options = parser.parse_args()
    for location in options.repositories:
        # A clone may be called owner+name/repo.
        parts = re.split(r"[/+]", re.sub(r"(/repo|/?\.git)?/?$", "", location))[-2:]
        measure(location, options.folder / "+".join(parts), options)
    results = {
        folder.name.replace("+", "/"): [
            msgspec.json.decode(file.read_bytes(), type=Result) for file in folder.glob("*.json")
        ]
        for folder in sorted(options.folder.glob("*+*"))
    }
    everything = [each for found in results.values() for each in found]
    items = [item for each in everything for item in each.items()]
    (options.folder / "items.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(items))
    print("| Repository | Tested | Proved | Variations | A set | 64+ | 256+ | Median CPU, s |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, found in (*results.items(), ("All", everything)):
        print(row(name, found))


if __name__ == "__main__":
    main()
