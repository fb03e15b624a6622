"""Measures how many proved defects give sets, and how many singles' keys runs refute.

Usage: python scripts/measure_distractors.py STORE [STORE ...]

For each defect that `builder verify` has proved, it builds the singles as if nothing had been run.
A `repair` key is refuted if a wrong patch passes the regression tests. A `locate` key is refuted if
they pass after any mutation of a wrong line. The stores are not changed.
"""

import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from builder import Store, _execution, _mutants
from builder._questions import build_items
from builder._questions.case import Case, open_case
from builder._questions.tasks import repair
from builder._records import Item, Proof
from builder._records.runs import Table
from builder._workflows.steps import proofs

MUTATIONS_A_LINE = 6


def wrong_versions(case: Case, item: Item) -> Iterator[str]:
    """What the faulty function becomes under each wrong option."""
    if item.task == "repair":
        yield from islice(next(repair.unrun_options(case)), 1, None)
        return
    function = case.main.faulty
    for choice in set(item.choices) - {item.choices[item.answer]}:
        line = int(re.findall(r"\d+", choice)[0]) - 1
        nodes = [node for node in _mutants.mutable_nodes(function) if node.line == line]
        made = _mutants.mutations(function, nodes=nodes)
        made += [
            each for each in _mutants.transplants(function, case.main.fixed) if each.node in nodes
        ]
        best = _mutants.valid(function, _mutants.ranked(made, case.random("refute")))
        yield from (each.result for each in islice(best, MUTATIONS_A_LINE))


def refuted(store: Store, case: Case, proof: Proof, table: Table, item: Item) -> bool:
    defect, (own, *rest) = case.defect, table.bug.replacements
    mutants = [
        replace(table.bug, origin="edited bug", replacements=(replace(own, new=text), *rest))
        for text in wrong_versions(case, item)
    ]
    setup = proofs.setup_of(defect, None)
    job = proofs.Job(store.location(defect.repo), defect, None, time.time(), None, setup)
    environments = _execution.Environments(proofs.environments_folder(), job.started)
    with proofs.opened(job, environments) as (workspace, _):
        _execution.baseline(workspace, proof, table)
        return any(
            all(run.outcome.status == "passed" for run in workspace.run([each], table.tests))
            for each in mutants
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
                    is_refuted = refuted(store, case, proof, table, item)
                    counts[f"{item.task} singles"] += 1
                    counts[f"{item.task} singles refuted"] += is_refuted
                    if is_refuted:
                        print(f"Refuted: {item.task} of {defect.commit[:12]}", flush=True)
    for name, count in sorted(counts.items()):
        print(f"{count:6}  {name}")


if __name__ == "__main__":
    main(sys.argv[1:])
