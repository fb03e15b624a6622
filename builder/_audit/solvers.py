"""The solvers. Each scores every option; those that learn never score a defect they learned."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction import DictVectorizer

from builder._audit.cues import CUES, QUESTION_CUES
from builder._audit.surface import read_passage
from builder._audit.table import Array, Layout, Table, option_terms, question_terms
from builder._records import LETTERS

_FOLDS = 5
_GROUPS_TO_LEARN = 20
# A term that fewer defects have teaches nothing about the others.
_GROUPS_A_TERM = 3


class Attempt(NamedTuple):
    family: str
    cue: str
    scores: Array
    learned: bool = False


def attempts(table: Table) -> Iterator[Attempt]:
    """Every solver's scores. The simplest come first, and so win ties."""
    yield from _positions(table)
    yield from _extremes(table)
    if table.groups.max() + 1 >= _GROUPS_TO_LEARN:
        fixed = len(set(table.texts)) <= len(LETTERS)
        for attempt in _from_questions(table) if fixed else _from_options(table):
            yield attempt._replace(learned=True)


def _positions(table: Table) -> Iterator[Attempt]:
    for position in range(table.sizes.max()):
        yield Attempt("options", f"always {LETTERS[position]}", 1.0 * (table.position == position))
    if table.sizes.min() < table.sizes.max():
        last = table.position == table.spread(table.sizes - 1)
        yield Attempt("options", "always the last option", 1.0 * last)
    if table.is_none.any():
        yield Attempt("options", 'always "none of these"', 1.0 * table.is_none)
        yield Attempt("options", 'never "none of these"', -1.0 * table.is_none)


def _extremes(table: Table) -> Iterator[Attempt]:
    relative = table.centred(table.measures).round(9) + 0.0  # The sum turns -0.0 into 0.0.
    # A cue that never varies, or repeats an earlier one, would only widen the intervals.
    seen = {np.zeros(len(relative)).tobytes()}
    for cue, values, pattern in zip(CUES, table.measures.T, relative.T, strict=True):
        if pattern.tobytes() not in seen:
            seen.add(pattern.tobytes())
            yield Attempt(cue.family, cue.most, np.where(table.is_none, -np.inf, values))
            yield Attempt(cue.family, cue.least, np.where(table.is_none, -np.inf, -values))


def _from_options(table: Table) -> Iterator[Attempt]:
    relative = table.centred(table.measures)
    # Within its question, so that a long function's large differences do not drown the rest.
    relative /= np.sqrt(table.spread(table.total(relative**2) / table.sizes[:, None])) + 1e-6
    blend = np.column_stack([relative, table.is_none])
    for family in ("options", "code", "symptom", "everything"):
        columns = [n for n, cue in enumerate(CUES) if family in (cue.family, "everything")]
        scores, weights = _linear(table, blend[:, [*columns, -1]], penalty=10)
        strongest = np.abs(weights[:-1]).argmax()
        cue = CUES[columns[strongest]]
        leader = cue.most if weights[strongest] > 0 else cue.least
        yield Attempt(family, f"a learned blend ({family}), led by {leader}", scores)

    bag, terms = _bag(map(option_terms, table.texts), table.spread(table.groups))
    if terms:
        scores, weights = _linear(table, bag, penalty=5)
        yield Attempt("options", f"a learned bag of tokens: {_telling(terms, weights)}", scores)

    layout = np.column_stack([table.position, table.spread(table.sizes), table.is_none])
    everything = np.column_stack([table.measures, relative, layout])
    yield Attempt("everything", "learned trees over every cue", _trees(table, everything))


def _from_questions(table: Table) -> Iterator[Attempt]:
    """The options are always the same few, so learn which of them each question calls for."""
    texts, identity = np.unique(table.texts, return_inverse=True)
    owner = table.spread(np.arange(len(table.questions)))

    def crossed(by_question: Any) -> Any:
        """One copy of the columns for each distinct option, filled in that option's rows."""
        rows = sparse.csr_array(by_question)[owner]
        return sparse.hstack([rows * (identity == n)[:, None] for n in range(len(texts))]).tocsr()

    constant = np.ones((len(table.questions), 1))
    scores, _ = _linear(table, crossed(constant), penalty=1)
    yield Attempt("options", "the option that is most often right", scores)

    passages = ((read_passage(q.code), read_passage(q.symptom)) for q in table.questions)
    measures = np.array([[cue(*both) for cue in QUESTION_CUES.values()] for both in passages])
    measures = (measures - measures.mean(axis=0)) / (measures.std(axis=0) + 1e-6)
    for name, values in zip(QUESTION_CUES, measures.T, strict=True):
        scores, _ = _linear(table, crossed(np.column_stack([constant, values])), penalty=1)
        yield Attempt("question", name, scores)

    bag, terms = _bag(map(question_terms, table.questions), table.groups)
    if terms:
        scores, weights = _linear(table, crossed(bag), penalty=10)
        telling = _telling(terms, weights.reshape(len(texts), -1).max(axis=0))
        yield Attempt("question", f"a learned bag of the question's tokens: {telling}", scores)

    everything = np.column_stack([measures[owner], table.measures, identity, table.position])
    yield Attempt("everything", "learned trees over every cue", _trees(table, everything))


def _bag(rows: Iterable[list[str]], groups: Array) -> tuple[Any, list[str]]:
    """Which rows hold which terms, for the terms that several defects have."""
    vectorizer = DictVectorizer()
    bag = sparse.csr_array(vectorizer.fit_transform(dict.fromkeys(row, 1) for row in rows))
    members = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    kept = np.flatnonzero(((members @ bag) > 0).sum(axis=0) >= _GROUPS_A_TERM)
    return bag[:, kept], [vectorizer.feature_names_[column] for column in kept]


def _telling(terms: list[str], weights: Array) -> str:
    strongest = np.argsort(-np.abs(weights).round(6), kind="stable")[:3]
    return ", ".join(f"{'' if weights[n] > 0 else 'not '}`{terms[n][:30]}`" for n in strongest)


def _held_out(table: Table, learn: Callable[[Array], Callable[[Array], Array]]) -> Array:
    """Each fold's scores, from what `learn` makes of the questions in the other folds."""
    scores = np.zeros(len(table.texts))
    for fold in range(_FOLDS):
        held = table.groups % _FOLDS == fold
        rows = np.flatnonzero(table.spread(held))
        scores[rows] = learn(~held)(rows)
    return scores


def _linear(table: Table, features: Any, penalty: float) -> tuple[Array, Array]:
    """Held-out scores and mean weights of a softmax over each question's options."""
    learned = []

    def learn(chosen: Array) -> Callable[[Array], Array]:
        rows = np.flatnonzero(table.spread(chosen))
        layout, seen, right = Layout(table.sizes[chosen]), features[rows], table.right[rows]
        # Twins repeat their evidence, so each defect gets one vote in all.
        vote = layout.spread(1 / np.bincount(table.groups)[table.groups[chosen]])

        def loss(weights: Array) -> tuple[float, Array]:
            scores = seen @ weights
            scores -= layout.peak(scores)
            scores -= layout.spread(np.log(layout.total(np.exp(scores))))
            value = penalty * weights @ weights / 2 - (vote * scores)[right].sum()
            return value, penalty * weights + seen.T @ (vote * (np.exp(scores) - right))

        start = np.zeros(features.shape[1])
        fit = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40})
        learned.append(fit.x)
        return lambda held: features[held] @ fit.x

    return _held_out(table, learn), np.mean(learned, axis=0)


def _trees(table: Table, features: Array) -> Array:
    features = features[:, (np.ptp(features, axis=0) > 1e-9)].round(4)

    def learn(chosen: Array) -> Callable[[Array], Array]:
        rows = table.spread(chosen)
        model = HistGradientBoostingClassifier(
            max_iter=50,
            learning_rate=0.15,
            max_leaf_nodes=12,
            max_bins=32,
            min_samples_leaf=40,
            l2_regularization=10,
            early_stopping=False,
            random_state=0,
        ).fit(features[rows], table.right[rows])
        return lambda held: model.decision_function(features[held])

    return _held_out(table, learn)
