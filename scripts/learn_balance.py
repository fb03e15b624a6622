"""Learns builder/_questions/balance.json from mined stores.

Usage: python scripts/learn_balance.py STORE [STORE ...]

For each task it finds the scores under which right and wrong options measure alike over the
questions that would be asked, and prints the share of candidate defects that then get one.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
from scipy import optimize, sparse

from builder._questions.balance import SURE_WEIGHT, UNIT, WEIGHTS_FILE, TaskWeights, Tree, Weights
from builder._questions.case import Case, open_case
from builder._questions.cues import Array, Cues, cues_of, leanings, standings
from builder._questions.profiles import TOKEN_BUCKETS
from builder._questions.unported import DRAFTS
from builder._store import Store

# Penalties on the squared weights.
LEANING_PENALTY, TOKEN_PENALTY, LEAF_PENALTY = 3.0, 8.0, 20.0
TREES, DEPTH, BINS, LEARNING_RATE = 100, 4, 16, 0.4
# Each tree is grown on this many designs of each defect, drawn as the weights then stand.
DRAWS = 3


class Examples:
    """The designs of one task, defect by defect."""

    def __init__(self, defects: Sequence[Cues]) -> None:
        counts = [len(cues.designs) for cues in defects]
        self.owners = np.repeat(np.arange(len(defects)), counts)
        priors = np.array([design.weight for cues in defects for design in cues.designs])
        self.priors = priors / np.bincount(self.owners, priors)[self.owners]
        self.leanings = np.vstack([leanings(cues.measures).astype(np.float32) for cues in defects])
        # By option: its design, and its share in the right option's lead on the mean.
        sizes = np.repeat([cues.members.shape[1] for cues in defects], counts)
        self.designs = np.repeat(np.arange(len(sizes)), sizes)
        self.shares = (np.diff(self.designs, prepend=-1) > 0) - 1 / sizes[self.designs]
        self.standings = np.vstack(
            [np.vstack(list(standings(cues.measures).astype(np.float32))) for cues in defects]
        )
        firsts = np.cumsum([0, *(len(cues.buckets) for cues in defects)])
        members = [cues.members.ravel() + n for cues, n in zip(defects, firsts, strict=False)]
        shape = (len(sizes), firsts[-1])
        self.leads = sparse.csr_array((self.shares, (self.designs, np.hstack(members))), shape)
        buckets = [sorted(each) for cues in defects for each in cues.buckets]
        ends = np.cumsum([0, *map(len, buckets)])
        self.tokens = sparse.csr_array(
            (np.ones(ends[-1]), np.hstack(buckets), ends), (len(buckets), TOKEN_BUCKETS)
        )

    def masses(self, scores: Array) -> tuple[Array, Array]:
        """Each design's chance of being asked, and each defect's total weight."""
        each = self.priors / SURE_WEIGHT * np.exp(scores.clip(-50, 50))
        totals = np.bincount(self.owners, each)
        return each / np.maximum(totals, 1)[self.owners], totals

    def linear_scores(self, weights: Array) -> Array:
        by_leanings = self.leanings @ weights[:-TOKEN_BUCKETS].astype(np.float32)
        return np.asarray(by_leanings + self.leads @ (self.tokens @ weights[-TOKEN_BUCKETS:]))


def fit_linear(examples: Examples, offsets: Array) -> Array:
    """The loss is convex, and its gradient is the sum of the cues over the questions asked."""
    counts = examples.leanings.shape[1], TOKEN_BUCKETS
    penalties = np.repeat([LEANING_PENALTY, TOKEN_PENALTY], counts)

    def loss(weights: Array) -> tuple[float, Array]:
        chances, totals = examples.masses(offsets + examples.linear_scores(weights))
        value = np.where(totals < 1, totals, 1 + np.log(totals)).sum()
        gradient = np.hstack(
            [
                chances.astype(np.float32) @ examples.leanings,
                (chances @ examples.leads) @ examples.tokens,
            ]
        )
        return value + penalties @ weights**2 / 2, gradient + penalties * weights

    start, options = np.zeros(len(penalties)), {"maxiter": 80}
    return np.asarray(
        optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    )


def fit_trees(examples: Examples, offsets: Array) -> tuple[list[Tree], Array]:
    """Boosts the same loss. Returns the trees and their score for each design."""
    random = np.random.default_rng(0)
    quantiles = np.quantile(examples.standings[::7], np.arange(1, BINS) / BINS, axis=0)
    # Measures have four decimals, so no value lies on an edge.
    edges = quantiles.T.astype(np.float64).round(4) + 5e-5
    bins = np.array(list(map(np.searchsorted, edges, examples.standings.T)), dtype=np.uint8)
    trees, scores = [], np.zeros(len(offsets))
    for _ in range(TREES):
        chances = examples.masses(offsets + scores)[0]
        drawn = np.flatnonzero((random.random(len(chances)) < DRAWS * chances)[examples.designs])
        slopes = np.maximum(chances, 1 / DRAWS)[examples.designs[drawn]] * examples.shares[drawn]
        tests = _best_tests(bins[:, drawn], slopes, slopes * examples.shares[drawn])
        reached = sum((bins[column] > cut) << bit for bit, (column, cut) in enumerate(tests))
        slopes = chances[examples.designs] * examples.shares
        slope, curve = (
            np.bincount(reached, each, 2**DEPTH) for each in (slopes, slopes * examples.shares)
        )
        leaves = np.round(-UNIT * LEARNING_RATE * slope / (curve + LEAF_PENALTY))
        scores += np.bincount(examples.designs, leaves[reached] * examples.shares) / UNIT
        columns, thresholds = [c for c, _ in tests], [round(float(edges[t]), 5) for t in tests]
        trees.append(Tree(columns=columns, thresholds=thresholds, leaves=[*map(int, leaves)]))
    return trees, scores


def _best_tests(bins: Array, slopes: Array, curves: Array) -> list[tuple[int, int]]:
    """Level by level, the column and bin that best part right options from wrong ones."""
    tests, reached = [], np.zeros(len(slopes), dtype=np.intp)
    for bit in range(DEPTH):
        cells, shape = reached * BINS + bins, (len(bins), 2**bit, BINS)
        slope, curve = (
            np.reshape([np.bincount(row, each, BINS << bit) for row in cells], shape).cumsum(axis=2)
            for each in (slopes, curves)
        )
        gains = slope**2 / (curve + LEAF_PENALTY)
        gains += (slope[..., -1:] - slope) ** 2 / (curve[..., -1:] - curve + LEAF_PENALTY)
        column, cut = divmod(int(gains.sum(axis=1)[:, :-1].argmax()), BINS - 1)
        tests.append((column, cut))
        reached += (bins[column] > cut) << bit
    return tests


def fit(defects: Sequence[Cues]) -> tuple[TaskWeights, float]:
    """The weights, and the share of defects kept."""
    examples = Examples(defects)
    first = fit_linear(examples, np.zeros(len(examples.priors)))
    trees, by_trees = fit_trees(examples, examples.linear_scores(first))
    weights = fit_linear(examples, by_trees)
    totals = examples.masses(by_trees + examples.linear_scores(weights))[1]
    whole = [round(UNIT * weight) for weight in weights]
    learned = TaskWeights(
        leanings=whole[:-TOKEN_BUCKETS], tokens=whole[-TOKEN_BUCKETS:], trees=trees
    )
    return learned, float(np.minimum(totals, 1).mean())


def learn(cases: Iterable[Case]) -> Weights:
    defects: dict[str, list[Cues]] = defaultdict(list)
    for case in cases:
        for task, make in DRAFTS.items():
            if draft := make(case):
                defects[task] += cues_of(case, draft)
    learned = {}
    for task in DRAFTS:
        learned[task], kept = fit(defects[task])
        print(f"{task}: {len(defects[task])} defects, {kept:.0%} kept")
    return Weights(tasks=learned)


def cases_in(folders: Iterable[Path]) -> Iterator[Case]:
    for store in map(Store, folders):
        for defect in store.defects():
            context = store.context(defect.id)
            if context and (case := open_case(defect, context, None, seed=0)):
                yield case


if __name__ == "__main__":
    WEIGHTS_FILE.write_bytes(msgspec.json.encode(learn(cases_in(map(Path, sys.argv[1:])))) + b"\n")
