"""Measures every option of one task, once, for all solvers. A row is an option."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from builder._audit.cues import CUES, QUESTION_CUES
from builder._audit.questions import Question
from builder._audit.scene import Frequencies, Grid, Scene, count_in, place_of, read_grid
from builder._audit.surface import (
    Block,
    read_block,
    read_line,
    read_option,
    read_passage,
    without_gutter,
    words_of,
)
from builder._intervals import clusters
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
    """A cluster holds the questions that a defect or a twin set links, however indirectly."""

    def __init__(self, questions: Sequence[Question]) -> None:
        questions = sorted(questions)
        numbers = clusters([(f"group {q.group}", q.twin_set) for q in questions])
        order = np.argsort(numbers, kind="stable")
        self.questions = questions = [questions[index] for index in order]
        self.clusters = np.array(numbers)[order]
        super().__init__(np.array([len(question.choices) for question in questions]))
        self.texts = [choice for question in questions for choice in question.choices]
        self.position = np.arange(len(self.texts)) - self.spread(self.starts)
        self.right = self.position == self.spread(np.array([q.answer for q in questions]))
        self.is_none = np.array([text == NONE_OF_THESE for text in self.texts])
        # Copies of a question repeat its evidence, so they share one vote. Twins each have one.
        keys = [(q.group, bool(q.twin_set) and q.answer) for q in questions]
        copies = Counter(keys)
        self.votes = np.array([1 / copies[key] for key in keys])
        usual = _frequencies(questions, self.clusters)
        measured = [_measure(question, usual) for question in questions]
        self.measures = np.concatenate([rows for rows, _, _ in measured])
        self.blocks = [block for _, blocks, _ in measured for block in blocks]
        self.question_measures = np.array([whole for _, _, whole in measured])

    @property
    def is_all_twins(self) -> bool:
        """Whether each option is right once in its set, so that options alone can tell nothing."""
        sets = defaultdict(list)
        for question in self.questions:
            sets[question.twin_set, question.choices].append(question.answer)
        return all(
            name and sorted(answers) == list(range(len(choices)))
            for (name, choices), answers in sets.items()
        )

    def credit(self, scores: Array) -> Array:
        """For each question, the chance of being right when guessing among the top scores."""
        top = scores >= self.peak(scores) - 1e-9
        return np.asarray(self.total(top * self.right * 1.0) / self.total(top * 1.0))


def _measure(question: Question, usual: Frequencies) -> tuple[Array, list[Block], list[float]]:
    """Each option's measures and block, and the question's own measures."""
    passages = code, symptom = read_passage(question.code), read_passage(question.symptom)
    options = [read_option(text) for text in question.choices if text != NONE_OF_THESE]
    places = [place_of(option, code) for option in options]
    are_counts = any(count_in(text) for text in question.choices)
    grid = read_grid(question.question) if are_counts else Grid(1, 0)
    rows, blocks = {}, {NONE_OF_THESE: read_block(("",))}
    for index, option in enumerate(options):
        scene = Scene(index, options, places, passages, grid, usual)
        rows[option.text] = np.array([cue.measure(scene) for cue in CUES], dtype=float)
        blocks[option.text] = scene.block
    # "None of these" stands for its rivals, so a learner can see when they all look wrong.
    rows[NONE_OF_THESE] = np.mean(list(rows.values()) or np.zeros((1, len(CUES))), axis=0)
    return (
        np.array([rows[text] for text in question.choices]),
        [blocks[text] for text in question.choices],
        [cue(code, symptom, grid) for cue in QUESTION_CUES.values()],
    )


def _frequencies(questions: Sequence[Question], members: Array) -> Frequencies:
    """Counted once a cluster, so that what twins have in common does not look usual."""
    usual = Frequencies(Counter(), Counter(), Counter())
    by_cluster = defaultdict(list)
    for question, cluster in zip(questions, members.tolist(), strict=True):
        by_cluster[cluster].append(question)
    for twins in by_cluster.values():
        texts = {text for twin in twins for text in twin.choices}
        usual.pairs.update({pair for text in texts for pair in read_option(text).pairs})
        usual.words.update(words_of(" ".join({twin.symptom for twin in twins})))
        lines = {line for twin in twins for line in twin.code.split("\n")}
        usual.shapes.update(
            {shape for line in lines for shape in read_line(without_gutter(line)).shapes}
        )
    return usual
