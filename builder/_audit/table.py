"""Measures every option of one task, once, for all solvers. A row is an option."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from builder._audit.cues import CUES, Frequencies, Scene
from builder._audit.questions import Question
from builder._audit.surface import is_name, read_option, read_passage, words_of
from builder._records import NONE_OF_THESE

Array = NDArray[Any]


class Layout:
    """Which rows belong to which question."""

    def __init__(self, sizes: Array) -> None:
        self.sizes = sizes
        self.starts = np.cumsum(sizes) - sizes

    def spread(self, by_question: Array) -> Array:
        return np.repeat(by_question, self.sizes, axis=0)

    def total(self, by_row: Array) -> Array:
        return np.add.reduceat(by_row, self.starts)

    def peak(self, by_row: Array) -> Array:
        """For each row, the highest value among its question's rows."""
        return self.spread(np.maximum.reduceat(by_row, self.starts))

    def centred(self, by_row: Array) -> Array:
        """Each row of a matrix, less the mean of its question's rows."""
        return np.asarray(by_row - self.spread(self.total(by_row) / self.sizes[:, None]))


class Table(Layout):
    """The questions must come sorted by group."""

    def __init__(self, questions: Sequence[Question]) -> None:
        super().__init__(np.array([len(question.choices) for question in questions]))
        self.questions = questions
        self.groups = np.unique([question.group for question in questions], return_inverse=True)[1]
        self.texts = [choice for question in questions for choice in question.choices]
        self.position = np.arange(len(self.texts)) - self.spread(self.starts)
        self.right = self.position == self.spread(np.array([q.answer for q in questions]))
        self.is_none = np.array([text == NONE_OF_THESE for text in self.texts])
        self.measures = _measure(questions)

    def credit(self, scores: Array) -> Array:
        """For each question, the chance of being right when guessing among the top scores."""
        top = scores >= self.peak(scores) - 1e-9
        return np.asarray(self.total(top * self.right * 1.0) / self.total(top * 1.0))


def _measure(questions: Sequence[Question]) -> Array:
    usual = _frequencies(questions)

    @lru_cache(maxsize=64)  # Twins in another order are measured once.
    def by_text(choices: tuple[str, ...], code: str, symptom: str) -> dict[str, Array]:
        options = [read_option(text) for text in choices if text != NONE_OF_THESE]
        passages = read_passage(code), read_passage(symptom)
        rows = {}
        for index, option in enumerate(options):
            scene = Scene(option, options[:index] + options[index + 1 :], *passages, usual)
            rows[option.text] = np.array([cue.measure(scene) for cue in CUES], dtype=float)
        # "None of these" stands for its rivals, so a learner can see when they all look wrong.
        rows[NONE_OF_THESE] = np.mean(list(rows.values()) or np.zeros((1, len(CUES))), axis=0)
        return rows

    def rows() -> Iterator[Array]:
        for question in questions:
            measured = by_text(tuple(sorted(question.choices)), question.code, question.symptom)
            yield from (measured[text] for text in question.choices)

    return np.array(list(rows()))


def _frequencies(questions: Sequence[Question]) -> Frequencies:
    """Counted once a defect, so that an answer which its twins repeat does not look common."""
    usual = Frequencies(Counter(), Counter())
    for _, group in groupby(questions, key=lambda question: question.group):
        twins = list(group)
        texts = {text for twin in twins for text in twin.choices}
        usual.pairs.update({pair for text in texts for pair in read_option(text).pairs})
        usual.words.update(words_of(" ".join({twin.symptom for twin in twins})))
    return usual


def option_terms(text: str) -> list[str]:
    """An option as a bag: its tokens, what it changes, and its shape with the names blanked."""
    option = read_option(text)
    shape = ["_" if is_name(token) else token for token in option.tokens]
    return [
        *option.tokens,
        *(f"adding {token}" for token in option.gained if option.removed),
        *(f"removing {token}" for token in option.lost),
        *(f"{first} {second}" for first, second in pairwise(shape)),
        *(f"starting with {token}" for token in option.tokens[:1]),
        *(f"starting with {word}" for word in text.split(maxsplit=1)[:1]),
        *(f"ending in {token}" for token in option.tokens[-1:]),
    ]


def question_terms(question: Question) -> list[str]:
    passage = read_passage(question.question)
    return [*passage.counts, *map(" ".join, passage.pairs)]
