"""Measures how many proved defects give sets, and how many singles' keys runs refute.

Usage: python scripts/measure_distractors.py STORE [STORE ...]

For each defect that `builder verify` has proved, it builds the singles as if nothing had been run.
A `repair` key is refuted if a wrong patch passes the regression tests. A `locate` key is refuted if
they pass after a mutation of a wrong line. The stores are not changed.
"""

import re
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from builder import Store, _execution, _mutants
from builder._questions import build_items
from builder._questions.case import Case, open_case
from builder._questions.tasks import repair
from builder._records import Item, Proof, Version
from builder._records.runs import Mutant, Table
from builder._syntax.tree import Function
from builder._workflows.steps import proofs

MUTATIONS_AN_OPTION = 4


def best(case: Case, function: Function, made: Iterable[_mutants.Mutation]) -> Iterator[str]:
    ranked = _mutants.valid(function, _mutants.ranked(made, case.random("refute")))
    return (each.result for each in islice(ranked, MUTATIONS_AN_OPTION))


def wrong_versions(case: Case, item: Item, wrong: list[str]) -> Iterator[Version]:
    """What the faulty functions become under the wrong options of `repair` or `locate`."""
    if item.task == "repair":
        yield from islice(next(repair.unrun_options(case)), 1, None)
        return
    function = case.main.faulty
    moved = _mutants.transplants(function, case.main.fixed)
    for choice in wrong:
        line = int(re.findall(r"\d+", choice)[0]) - 1
        nodes = [node for node in _mutants.mutable_nodes(function) if node.line == line]
        made = [*_mutants.mutations(function, nodes=nodes), *(e for e in moved if e.node in nodes)]
        yield from zip(best(case, function, made))


def rivals(case: Case, bug: Mutant, item: Item) -> Iterator[Mutant]:
    """The bug, edited where an item says that no edit mends it."""
    wrong = [each for number, each in enumerate(item.choices) if number != item.answer]
    for version in wrong_versions(case, item, wrong):
        sites = (
            replace(own, new=text) for own, text in zip(bug.replacements, version, strict=False)
        )
        yield replace(bug, replacements=(*sites, *bug.replacements[len(version) :]))


def refuted(location: str, case: Case, proof: Proof, table: Table, item: Item) -> bool:
    defect = case.defect
    job = proofs.Job(location, defect, None, time.time(), None, proofs.setup_of(defect, None))
    environments = _execution.Environments(proofs.environments_folder(), job.started)
    with proofs.opened(job, environments) as (workspace, _):
        tests = _execution.baseline(workspace, proof, table).tests
        return any(
            all(run.outcome.status == "passed" for run in workspace.run([each], tests))
            for each in rivals(case, table.bug, item)
        )


def main(folders: list[str]) -> None:
    counts = Counter[str]()
    for store in map(Store, folders):
        seed = store.report().seed
        for defect in store.defects():
            context, proof = store.context(defect.id), store.proof(defect.id)
            table = store.table(defect.id)
            case = open_case(defect, context, None, seed) if context else None
            if not (case and proof and table and proof.status == "proved"):
                continue
            items = build_items(defect, case.context, proof, seed, table)
            tasks = {each.task for each in items if "options_run" in each.evidence} - {
                "detect",
                "extent",
            }
            counts.update(["proved", *(f"with a set of {task}" for task in tasks)])
            counts["with any set that rests on runs"] += bool(tasks)
            for item in build_items(defect, case.context, None, seed):
                if not item.twin_set:
                    is_refuted = refuted(store.location(defect.repo), case, proof, table, item)
                    counts[f"{item.task} singles"] += 1
                    counts[f"{item.task} singles refuted"] += is_refuted
                    if is_refuted:
                        print(f"Refuted: {item.task} of {defect.commit[:12]}", flush=True)
    for name, count in sorted(counts.items()):
        print(f"{count:6}  {name}")


if __name__ == "__main__":
    main(sys.argv[1:])
