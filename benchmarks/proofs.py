"""The CPU time of a proof whose environment is warm.

Usage: python -m benchmarks.proofs STORE... [--fixes N]

Each store holds one repository. Its dependencies are installed if need be, which is not counted.
Caches of compiled code start empty, and are filled by proving the fix before the N newest tested
ones. Those are then proved in the order of their dates, so none meets its own builds. Each figure
has the checkout, the builds and every process. No verdict is read or stored.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from builder import _execution
from builder._execution.scratch import scratch_folder
from builder._records import Defect, digest
from builder._store import Store
from builder._workflows.steps.agenda import is_tested
from builder._workflows.steps.proofs import Job, environments_folder, opened, setup_of

DOWNLOADS = ("uv", "node packages", "go-modules", "maven", "gradle", "java-libraries")
ECOSYSTEMS = {"javascript": "node", "typescript": "node", "tsx": "node"}


@dataclass(frozen=True)
class WithNewBuilds(_execution.Environments):
    builds: Path = Path()

    def shared(self, *key: object) -> Path:
        if key[0] in DOWNLOADS:
            return super().shared(*key)
        (self.builds / digest(*key)).mkdir(exist_ok=True)
        return self.builds / digest(*key)


def timed_proof(defect: Defect, location: str, builds: Path) -> tuple[str, float]:
    environments = WithNewBuilds(environments_folder(), builds=builds)
    job = Job(location, defect, None, time.time(), None, setup_of(defect, None))
    started = _execution.cpu_seconds()
    try:
        with opened(job, environments) as (workspace, _):
            status: str = _execution.prove(defect, workspace, [])[0].status
    except _execution.SetupError:
        status = "unknown"
    return status, _execution.cpu_seconds() - started - sum(environments.seconds)


def warm_proofs(folder: Path, count: int, builds: Path) -> Iterator[tuple[Defect, float]]:
    with closing(Store(folder)) as store:
        tested = sorted(filter(is_tested, store.defects()), key=lambda d: (d.fixed_at, d.id))
        for index, defect in enumerate(tested[-count - 1 :]):
            status, seconds = timed_proof(defect, store.location(defect.repo), builds)
            note = "" if index else ", filling the caches"
            print(f"{folder.name} {defect.commit[:8]}: {status}, {seconds:.1f} s{note}", flush=True)
            if index and status == "proved":
                yield defect, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", type=Path, nargs="+")
    parser.add_argument("--fixes", type=int, default=3)
    options = parser.parse_args()
    figures = defaultdict(list)
    with scratch_folder() as builds:
        for store in options.stores:
            for defect, seconds in warm_proofs(store, options.fixes, builds):
                figures[ECOSYSTEMS.get(defect.language, defect.language)].append(seconds)
    for name, each in figures.items():
        spread = f"{min(each):.1f} to {max(each):.1f}"
        print(f"{name}: median {median(each):.1f} s of {len(each)} proofs, from {spread}")


if __name__ == "__main__":
    main()
