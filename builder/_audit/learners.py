"""Models that score each fold of the questions from the others. A fold holds whole clusters."""

from array import array
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse
from sklearn.ensemble import HistGradientBoostingClassifier

from builder._audit.table import Array, Layout, Table

_FOLDS = 5
# A term that fewer clusters have teaches nothing about the others.
_CLUSTERS_A_TERM = 3


class Bag(NamedTuple):
    """Which rows hold which terms."""

    matrix: Any
    terms: list[str]

    @classmethod
    def of(cls, rows: Iterable[Iterable[str]], clusters: Array) -> "Bag":
        numbers: dict[str, int] = {}
        columns, ends = array("i"), array("i", [0])
        for row in rows:
            columns.extend([numbers.setdefault(term, len(numbers)) for term in sorted(set(row))])
            ends.append(len(columns))
        cells = np.ones(len(columns), np.float32), np.asarray(columns), np.asarray(ends)
        matrix = sparse.csr_array(cells, (len(ends) - 1, len(numbers)))
        bag = cls(matrix, list(numbers))
        return bag.only(np.flatnonzero(bag.spread(clusters) >= _CLUSTERS_A_TERM))

    def only(self, columns: Array) -> "Bag":
        return Bag(self.matrix[:, columns], [self.terms[column] for column in columns])

    def spread(self, clusters: Array) -> Array:
        """For each term, the number of clusters that hold it."""
        return np.asarray((_sums(self.matrix, clusters) > 0).sum(axis=0))

    def most_varied(self, groups: Array, count: int) -> "Bag":
        """The terms that the most groups have in some of their rows, but not in all."""
        sums = _sums(self.matrix, groups).tocoo()
        partial = sums.col[sums.data < np.bincount(groups)[sums.row]]
        varied = np.bincount(partial, minlength=len(self.terms))
        best = np.argsort(-varied, kind="stable")[:count]
        return self.only(best[varied[best] >= _CLUSTERS_A_TERM])

    def crossed(self, other: "Bag") -> "Bag":
        """A term for each pair of one of its terms and one of the other's."""
        left = self.matrix.tocoo()
        right = other.matrix[left.row].tocoo()
        cells = left.row[right.row], left.col[right.row] * len(other.terms) + right.col
        matrix = sparse.csr_array(
            (right.data, cells), (self.matrix.shape[0], len(self.terms) * len(other.terms))
        )
        return Bag(matrix, [f"{a[:20]}` with `{b}" for a in self.terms for b in other.terms])

    def telling(self, weights: Array) -> str:
        strongest = np.argsort(-np.abs(weights).round(6), kind="stable")[:3]
        return ", ".join(f"{'not ' * int(weights[n] < 0)}`{self.terms[n][:50]}`" for n in strongest)


def _sums(matrix: Any, groups: Array) -> Any:
    return sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ matrix


def _held_out(table: Table, learn: Callable[[Array], Callable[[Array], Array]]) -> Array:
    """Each fold's scores, from what `learn` makes of the questions in the other folds."""
    scores = np.zeros(len(table.texts))
    for fold in range(_FOLDS):
        held = table.clusters % _FOLDS == fold
        rows = np.flatnonzero(table.spread(held))
        scores[rows] = learn(~held)(rows)
    return scores


def linear(table: Table, features: Any, penalty: float) -> tuple[Array, Array]:
    """Held-out scores and mean weights of a softmax over each question's options."""
    learned = []

    def learn(chosen: Array) -> Callable[[Array], Array]:
        rows = np.flatnonzero(table.spread(chosen))
        layout, seen, right = Layout(table.sizes[chosen]), features[rows], table.right[rows]
        vote, across = layout.spread(table.votes[chosen]), seen.T

        def loss(weights: Array) -> tuple[float, Array]:
            scores = seen @ weights
            scores -= layout.peak(scores)
            scores -= layout.spread(np.log(layout.total(np.exp(scores))))
            value = penalty * weights @ weights / 2 - (vote * scores)[right].sum()
            return value, penalty * weights + across @ (vote * (np.exp(scores) - right))

        start = np.zeros(features.shape[1])
        limits = {"maxiter": 30, "ftol": 1e-5}
        fit = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=limits)
        learned.append(fit.x)
        return lambda held: features[held] @ fit.x

    return _held_out(table, learn), np.mean(learned, axis=0)


def trees(table: Table, features: Array) -> Array:
    features = np.unique(features.round(4), axis=1)
    features = features[:, np.ptp(features, axis=0) > 0]

    def learn(chosen: Array) -> Callable[[Array], Array]:
        rows = table.spread(chosen)
        model = HistGradientBoostingClassifier(
            max_iter=40,
            learning_rate=0.2,
            max_leaf_nodes=12,
            max_bins=32,
            min_samples_leaf=40,
            l2_regularization=10,
            early_stopping=False,
            random_state=0,
        ).fit(features[rows], table.right[rows])
        return lambda held: model.decision_function(features[held])

    return _held_out(table, learn)
