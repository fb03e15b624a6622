"""Learns builder/_questions/balance.json from mined stores.

Usage: python scripts/learn_balance.py STORE [STORE ...]

For each task it finds the weights under which every cue averages zero over the questions that
would be asked, and prints the share of candidate defects that then get one.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from builder._questions.balance import SURE_WEIGHT, WEIGHTS_FILE, Weights
from builder._questions.case import Case, open_case
from builder._questions.cues import CUE_COUNT, TOKEN_BUCKETS, Cues
from builder._questions.drafts import Draft
from builder._questions.items import DRAFTS
from builder._store import Store

Vector = NDArray[np.float64]
# Penalties on the squared weights. Tokens are many and sparse, so they get the heavier one.
MEASURE_PENALTY, TOKEN_PENALTY = 0.5, 4.0


@dataclass
class Example:
    """One defect's designs: a row of cues for each, and its weight before balancing."""

    cues: sparse.csr_matrix
    priors: Vector


def example_of(case: Case, draft: Draft) -> Example | None:
    cues = Cues(case, draft)
    designs = [design for design in draft.designs if not cues.singles_out(design)]
    if not designs:
        return None
    rows = np.zeros((len(designs), CUE_COUNT), dtype=np.float32)
    for row, design in zip(rows, designs, strict=True):
        for number, value in cues.of_measures(design):
            row[number] = value
        row[cues.token_cues(design.options[0])] += 1
        for option in design.options:
            row[cues.token_cues(option)] -= 1 / len(design.options)
    priors = np.array([design.weight for design in designs])
    return Example(sparse.csr_matrix(rows), priors / priors.sum())


def fit(examples: list[Example]) -> tuple[Vector, float]:
    """The weights, and the share of defects kept.

    The loss is convex, and its gradient is the sum of the cues over the questions asked.
    """
    cues = sparse.vstack([each.cues for each in examples], format="csr", dtype=np.float64)
    priors = np.concatenate([each.priors for each in examples]) / SURE_WEIGHT
    owners = np.repeat(np.arange(len(examples)), [len(each.priors) for each in examples])
    penalties = np.full(CUE_COUNT, MEASURE_PENALTY)
    penalties[-TOKEN_BUCKETS:] = TOKEN_PENALTY

    def masses(weights: Vector) -> tuple[Vector, Vector]:
        each = priors * np.exp(np.clip(cues @ weights, -50, 50))
        return each, np.bincount(owners, each).astype(np.float64)

    def loss(weights: Vector) -> tuple[float, Vector]:
        each, totals = masses(weights)
        value = np.where(totals < 1, totals, 1 + np.log(totals)).sum()
        gradient = cues.T @ (each / np.maximum(totals, 1)[owners])
        return value + penalties @ weights**2 / 2, gradient + penalties * weights

    start = np.zeros(CUE_COUNT)
    weights = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}
    ).x
    return weights, float(np.minimum(masses(weights)[1], 1).mean())


def learn(cases: Iterable[Case]) -> Weights:
    examples = defaultdict(list)
    for case in cases:
        for task, make in DRAFTS.items():
            if (draft := make(case)) and (example := example_of(case, draft)):
                examples[task].append(example)
    learned = {}
    for task in DRAFTS:
        weights, kept = fit(examples[task])
        learned[task] = [round(1000 * weight) for weight in weights]
        print(f"{task}: {len(examples[task])} defects, {kept:.0%} kept")
    return Weights(tasks=learned)


def cases_in(folders: Iterable[Path]) -> Iterator[Case]:
    for store in map(Store, folders):
        for defect in store.defects():
            context = store.context(defect.id)
            if context and (case := open_case(defect, context, None, seed=0)):
                yield case


if __name__ == "__main__":
    WEIGHTS_FILE.write_bytes(msgspec.json.encode(learn(cases_in(map(Path, sys.argv[1:])))) + b"\n")
