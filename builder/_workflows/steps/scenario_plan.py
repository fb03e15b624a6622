"""What seeds each defect's scenarios, and how hard `verify` looks for high rungs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from builder._config import Config
from builder._records import Defect
from builder._release import Salt, load_salt
from builder._store import Store
from builder._workflows.steps.shelf import Shelf

_MOST_EFFORT = 8


@dataclass(frozen=True)
class ScenarioPlan:
    store: Store
    # How many releases so far have had their top rung beaten.
    saturations: int
    salt: Salt | None
    sealed_share: float

    @cached_property
    def seed(self) -> int:
        return self.store.report().seed

    @property
    def effort(self) -> int:
        return min(1 << self.saturations, _MOST_EFFORT)

    def seals(self, defect: Defect) -> bool:
        return bool(self.salt and self.salt.seals(defect, self.sealed_share))

    def seed_for(self, defect: Defect) -> str:
        return self.seeds_for(defect)[-1]

    def seeds_for(self, defect: Defect) -> list[str]:
        """Each seed that it has had, oldest first. A sealed defect's come from the salt."""
        seeds = [str(self.seed), *(f"{self.seed}/{n + 1}" for n in range(self.saturations))]
        if self.salt and self.seals(defect):
            return [self.salt.hide(f"scenarios {seed}") for seed in seeds]
        return seeds


def scenario_plan(out: Path, config: Config) -> ScenarioPlan:
    saturations = 0
    if latest := Shelf(out).latest:
        folder, manifest = latest
        saturations = manifest.saturations
        if "extent" in manifest.counts.tasks:
            from builder._workflows.steps.results import judge_release

            saturations += judge_release(out, folder).verdict == "saturated"
    share = config.release.sealed
    return ScenarioPlan(Store(out), saturations, load_salt(share, ()), share)
