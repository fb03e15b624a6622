"""The solvers. Each scores every option; those that learn never score a cluster they learned."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from builder._audit.cues import CUES, QUESTION_CUES
from builder._audit.learners import Bag, linear, trees
from builder._audit.surface import Block, read_line, tokens_of
from builder._audit.table import Array, Table
from builder._audit.terms import block_terms, option_terms, passage_terms
from builder._records import LETTERS

_CLUSTERS_TO_LEARN = 20
# How many terms of the options are paired with how many of the symptom or the code.
_CROSSED = 60, 120


class Attempt(NamedTuple):
    family: str
    cue: str
    scores: Array
    learned: bool = False


def attempts(table: Table) -> Iterator[Attempt]:
    """Every solver's scores. The simplest come first, and so win ties."""
    # In whole sets they would all score chance, and only widen the intervals.
    reads_options = not table.is_all_twins
    for attempt in chain(_positions(table), _extremes(table)):
        if reads_options or attempt.family != "options":
            yield attempt
    if table.clusters.max() + 1 >= _CLUSTERS_TO_LEARN:
        learners = chain(
            _from_options(table) if reads_options else (),
            _from_relations(table),
            _from_questions(table),
        )
        yield from (attempt._replace(learned=True) for attempt in learners)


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


def _scaled(table: Table) -> Array:
    """Within each question, so that a long function's large differences do not drown the rest."""
    relative = table.centred(table.measures)
    spread = np.sqrt(table.spread(table.total(relative**2) / table.sizes[:, None]))
    return np.asarray(relative / (spread + 1e-6))


def _blend(table: Table, family: str, scaled: Array) -> Iterator[Attempt]:
    varies = np.abs(scaled).max(axis=0) > 1e-3
    columns = [
        n for n, cue in enumerate(CUES) if varies[n] and family in (cue.family, "everything")
    ]
    if columns:
        scores, weights = linear(table, np.column_stack([scaled[:, columns], table.is_none]), 10)
        strongest = np.abs(weights[:-1]).argmax()
        cue = CUES[columns[strongest]]
        leader = cue.most if weights[strongest] > 0 else cue.least
        yield Attempt(family, f"a learned blend ({family}), led by {leader}", scores)


def _from_bag(table: Table, family: str, name: str, bag: Bag, penalty: float) -> Iterator[Attempt]:
    if bag.terms:
        scores, weights = linear(table, bag.matrix, penalty)
        yield Attempt(family, f"{name}: {bag.telling(weights)}", scores)


def _from_options(table: Table) -> Iterator[Attempt]:
    yield from _blend(table, "options", _scaled(table))
    bag = Bag.of(map(option_terms, table.texts), table.spread(table.clusters))
    yield from _from_bag(table, "options", "a learned bag of tokens", bag, 5)


def _from_relations(table: Table) -> Iterator[Attempt]:
    """From how each option stands to the code and the symptom."""
    scaled = _scaled(table)
    for family in ("code", "symptom", "everything"):
        yield from _blend(table, family, scaled)
    bag = Bag.of(map(block_terms, table.blocks), table.spread(table.clusters))
    yield from _from_bag(table, "code", "the learned tokens of the code pointed at", bag, 10)
    layout = [table.position, table.spread(table.sizes), table.is_none]
    everything = [table.measures, scaled, table.spread(table.question_measures), *layout]
    yield Attempt(
        "everything", "learned trees over every cue", trees(table, np.column_stack(everything))
    )


def _from_questions(table: Table) -> Iterator[Attempt]:
    """Learn what kind of option each kind of question calls for."""
    members, owner = table.spread(table.clusters), table.spread(np.arange(len(table.questions)))

    def paired(kinds: Bag, bag: Bag) -> Bag:
        return kinds.crossed(Bag(bag.matrix[owner], bag.terms))

    # Where the options are always the same few, as with yes and no, each is a kind.
    fixed = None
    if len(set(table.texts)) <= len(LETTERS):
        fixed = Bag.of(([text] for text in table.texts), members)
        bag = Bag.of((passage_terms(each.question) for each in table.questions), table.clusters)
        name = "a learned bag of the question's tokens"
        yield from _from_bag(table, "question", name, paired(fixed, bag), 10)
    if not fixed or any(block.text for block in table.blocks):
        kinds = Bag.of(map(_kind_terms, table.texts, table.blocks, _halves(table)), members)
        kinds = kinds.most_varied(owner, _CROSSED[0])
        # What twins share cannot tell them apart.
        alike = table.clusters if table.is_all_twins else np.zeros_like(table.clusters)
        for family in ("symptom", "code"):
            tokens = (tokens_of(getattr(each, family)) for each in table.questions)
            bag = Bag.of(tokens, table.clusters).most_varied(alike, _CROSSED[1])
            name = f"learned pairs of an option's and the {family}'s tokens"
            yield from _from_bag(table, family, name, paired(kinds, bag), 10)
    yield from _by_measure(table, fixed)


def _halves(table: Table) -> list[str]:
    """For each option that is a count, whether it lies above or below the mean of its rivals."""
    [column] = [n for n, cue in enumerate(CUES) if cue.most == "the largest number"]
    signs = np.sign(table.centred(table.measures[:, [column]]).round(9)).astype(int).ravel()
    return [("", "a high count", "a low count")[sign] for sign in signs]


def _kind_terms(text: str, block: Block, half: str) -> list[str]:
    """An option that only numbers a line is known by that line."""
    return [half] if half else [*option_terms(text), *read_line(block.lines[0]).tokens]


def _by_measure(table: Table, kinds: Bag | None) -> Iterator[Attempt]:
    """Such as "the larger the grid, the larger the count"."""
    size = [
        n for n, cue in enumerate(CUES) if cue.most in ("the largest number", "the longest option")
    ]
    traits = np.column_stack(
        [_scaled(table)[:, size], table.position - table.spread(table.sizes - 1) / 2]
    )
    if kinds:
        traits = np.column_stack([traits, kinds.matrix.toarray()])
    measures = table.question_measures
    for name, values in zip(QUESTION_CUES, measures.T, strict=True):
        if values.std() > 1e-6:
            column = table.spread((values - values.mean()) / values.std())[:, None]
            scores, _ = linear(table, np.column_stack([traits, traits * column]), penalty=1)
            yield Attempt("question", name, scores)
