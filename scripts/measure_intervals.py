"""How often the scores' 95% intervals hold the truth, when the truth is known.

Usage: python -m scripts.measure_intervals
"""

import math
import random
from importlib import import_module
from typing import Any

from builder._intervals import Estimate, Observation, difference, paired, share
from builder._scoring.horizon import horizon

TRIALS = 2000
# The tests' simulated models, which have no annotations.
models: Any = import_module("tests.support.models")


def simulate(source: random.Random, defects: int, skill: float) -> list[Observation]:
    """Defects differ in difficulty, and have 1 to 12 items. The true accuracy is `skill`."""
    rows: list[Observation] = []
    for defect in range(defects):
        ease = source.betavariate(1.5 * skill, 1.5 * (1 - skill))
        rows += [(str(defect), source.random() < ease) for _ in range(source.randint(1, 12))]
    return rows


def coverage(defects: int, skill: float, trials: int) -> dict[str, float]:
    source = random.Random(f"{defects} {skill}")
    held = dict.fromkeys(("accuracy", "paired gap", "unpaired gap", "unclustered"), 0)
    for _ in range(trials):
        rows = simulate(source, defects, skill)
        accuracy, other = share(rows), share(simulate(source, defects, skill - 0.1))
        assert accuracy and other
        # A second model that fails on a fifth of the defects, and is otherwise the same.
        lost = {str(defect) for defect in range(defects) if source.random() < 0.2}
        figures: dict[str, tuple[Estimate | None, float]] = {
            "accuracy": (accuracy, skill),
            "paired gap": (paired((d, right * (d in lost)) for d, right in rows), skill * 0.2),
            "unpaired gap": (difference(accuracy, other), 0.1),
            "unclustered": (share((str(n), row[1]) for n, row in enumerate(rows)), skill),
        }
        for name, (figure, truth) in figures.items():
            held[name] += bool(figure and figure.low <= truth <= figure.high)
    return {name: count / trials for name, count in held.items()}


def horizon_coverage(defects: int, true: float, slope: float, trials: int) -> float:
    """A bound that lies outside the rungs rules nothing out on its side."""
    items, held = models.make_extent_exam(defects), 0
    for seed in range(trials):
        run = models.simulate(models.with_horizon(true, slope), items, seed=seed)
        found = horizon(items, run.picks)
        assert found
        is_bounded = {"beyond": found.low, "below": found.high}.get(found.place, True)
        held += bool(is_bounded) and (found.low or 0) <= true <= (found.high or math.inf)
    return held / trials


if __name__ == "__main__":
    for size in (30, 100, 300):
        for true_accuracy in (0.25, 0.6, 0.9):
            found = coverage(size, true_accuracy, TRIALS)
            cells = ", ".join(f"{name} {rate:.1%}" for name, rate in found.items())
            print(f"{size} defects, accuracy {true_accuracy:.0%}: {cells}")
    for size in (30, 100):
        rates = [horizon_coverage(size, h, slope, 200) for h in (20, 64, 200) for slope in (1, 3)]
        mean = sum(rates) / len(rates)
        print(f"{size} defects: horizon {mean:.1%}, from {min(rates):.1%} to {max(rates):.1%}")
