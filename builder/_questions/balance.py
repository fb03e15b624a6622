"""Chooses a set of options so that, over many defects, no shallow cue points at the answer.

Each design is weighted by exp(score). scripts/learn_balance.py finds the scores under which right
and wrong options measure alike. A defect whose designs all give the answer away has little weight
in all, and is then likely to get no question of that task.
"""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from builder._questions.case import Case
from builder._questions.cues import Array, Cues, cues_of, leanings, standings
from builder._questions.drafts import Design, Draft
from builder._records import Record

WEIGHTS_FILE = Path(__file__).with_name("balance.json")
# A defect whose designs have at least this mean weight always gets its question.
SURE_WEIGHT = 0.01
# Weights are stored as whole thousandths.
UNIT = 1000


class Tree(Record, frozen=True, kw_only=True):
    """Puts the same tests to every option. Each test gives one bit of the number of its leaf."""

    columns: list[int]
    thresholds: list[float]
    leaves: list[int]


class TaskWeights(Record, frozen=True, kw_only=True):
    leanings: list[int]
    tokens: list[int]
    # For cues that tell only together, or only in some sorts of question.
    trees: list[Tree]


class Weights(Record, frozen=True, kw_only=True):
    schema_version: int = 1
    tasks: dict[str, TaskWeights]


@dataclass(frozen=True)
class Scorer:
    leanings: Array
    tokens: list[int]
    # By tree, and then by test or leaf.
    columns: Array
    thresholds: Array
    leaves: Array

    @classmethod
    def of(cls, weights: TaskWeights) -> "Scorer":
        trees = ((tree.columns, tree.thresholds, tree.leaves) for tree in weights.trees)
        return cls(
            np.array(weights.leanings), weights.tokens, *map(np.array, zip(*trees, strict=True))
        )

    def scores(self, cues: Cues) -> Array:
        """Tokens and trees score each option, and a design by the right one's lead on the mean."""
        passed = standings(cues.measures)[:, :, self.columns] > self.thresholds
        reached = passed @ (1 << np.arange(passed.shape[-1]))
        by_trees = self.leaves[np.arange(len(self.leaves)), reached].sum(axis=2)
        by_tokens = np.array([sum(self.tokens[n] for n in each) for each in cues.buckets])
        options = by_trees + by_tokens[cues.members]
        leaning = (leanings(cues.measures) * self.leanings).sum(axis=1)
        return np.asarray((options[:, 0] - options.mean(axis=1) + leaning) / UNIT)


@cache
def _scorers() -> dict[str, Scorer]:
    weights = msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Weights)
    return {task: Scorer.of(each) for task, each in weights.tasks.items()}


def preferred_designs(case: Case, draft: Draft) -> list[Design]:
    """The designs in the order in which to try them, or none if the defect is to be left out."""
    designs, masses = [], []
    for cues in cues_of(case, draft):
        scores = _scorers()[draft.task].scores(cues).clip(-50, 50).tolist()
        designs += cues.designs
        masses += [d.weight * math.exp(s) for d, s in zip(cues.designs, scores, strict=True)]
    source = case.random("balance", draft.task, "standard")
    if source.random() * SURE_WEIGHT * sum(design.weight for design in designs) >= sum(masses):
        return []
    waits = [source.expovariate(mass) for mass in masses]
    return [designs[index] for index in sorted(range(len(waits)), key=waits.__getitem__)]
