"""Measures how often a wrong `repair` option, chosen without a run, passes the regression tests.

Usage: python scripts/measure_distractors.py STORE

For each defect that `builder verify` has proved, it builds the question as if there were no proof,
and runs the wrong options in the sandbox. Those that pass are printed. The store is not changed.
"""

import sys
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

from builder import _execution
from builder._files import cache_folder
from builder._history import open_repository
from builder._questions.case import open_case
from builder._questions.tasks import repair
from builder._questions.twins import twins
from builder._records import Defect, Proof, Version
from builder._store import Store


def wrong_options(store: Store, defect: Defect) -> list[Version]:
    context = store.context(defect.id)
    case = open_case(defect, context, None, store.report().seed) if context else None
    if case is None:
        return []
    versions = [each for base in twins(case, repair.draft(case))[:1] for each in base.versions]
    return [each for each in versions if case.behaviour_of(each) != case.behaviour_of(case.fixed)]


def statuses(store: Store, defect: Defect, proof: Proof, versions: list[Version]) -> list[str]:
    with open_repository(store.location(defect.repo)) as repository:
        completed = _execution.prove(
            defect,
            proof,
            history=lambda: repository,
            recipe=None,
            environments=_execution.Environments(
                cache_folder() / "environments", datetime.now().timestamp()
            ),
            wanted=lambda _: versions,
        )
    return [trial.status for trial in completed.trials if trial.version in versions]


def main(store: Store) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for defect in store.defects():
        proof = store.proof(defect.id)
        if proof and proof.status == "proved" and (versions := wrong_options(store, defect)):
            ended = statuses(store, defect, proof, versions)
            counts[defect.repo].update(ended)
            if "passes" in ended:
                print(f"{ended.count('passes')} pass in {defect.id}, {defect.commit[:12]}")
    for name, count in (*counts.items(), ("all", sum(counts.values(), Counter[str]()))):
        print(f"{name}: {count['passes']} of {count.total()} pass; {dict(count)}")


if __name__ == "__main__":
    main(Store(Path(sys.argv[1])))
