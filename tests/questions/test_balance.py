import random

import numpy as np
import pytest

from builder._questions import balance
from builder._questions.cues import Cues, leanings
from builder._questions.drafts import Design, Option, sampled_designs
from builder._questions.unported import DRAFTS
from scripts import learn_balance

DESIGNS = 20


def defect(measure_of_right, source):
    """Options have two measures. The second is the same for all of one defect's."""
    sort = source.integers(2)
    values = np.array([measure_of_right(sort), *source.normal(size=12)])
    members = np.array([[0, *source.choice(range(1, 13), 3, False)] for _ in range(DESIGNS)])
    measures = np.stack([values[members], np.full(members.shape, sort)], axis=2).round(4)
    return Cues([Design(())] * DESIGNS, members, [frozenset({0})] * 13, measures)


def share_solved(defects, scorer, solves):
    asked = solved = 0
    for cues in defects:
        masses = np.exp(scorer.scores(cues)) / DESIGNS if scorer else np.ones(DESIGNS)
        chances = masses / max(masses.sum(), balance.SURE_WEIGHT)
        asked, solved = asked + chances.sum(), solved + chances @ solves(cues.measures)
    assert asked > 0.7 * len(defects)
    return solved / asked


@pytest.mark.parametrize("signs", [(1, 1), (1, -1)], ids=["everywhere", "by sort of question"])
def test_learned_weights_take_a_planted_cue_away_from_unseen_defects(signs, monkeypatch):
    def solves(measures):
        sign = signs[int(measures[0, 0, 1])]
        return (sign * measures[:, :, 0]).argmax(axis=1) == 0

    monkeypatch.setattr(learn_balance, "TREES", 40)
    source = np.random.default_rng(0)
    defects = [defect(lambda sort: source.normal(0.7 * signs[sort]), source) for _ in range(1600)]
    scorer = balance.Scorer.of(learn_balance.fit(defects[:800])[0])
    assert share_solved(defects[800:], None, solves) > 0.42
    assert share_solved(defects[800:], scorer, solves) == pytest.approx(0.25, abs=0.04)


def test_every_task_has_shipped_weights():
    scorers = balance._scorers()
    assert scorers.keys() == DRAFTS.keys()
    assert all(each.leanings.any() and each.leaves.any() for each in scorers.values())


def test_ties_share_their_ranks():
    measures = np.array([[9, 1, 2, 3], [1, 1, 2, 3]])[:, :, None]
    assert leanings(measures)[:, :4].tolist() == [
        [-0.25, -0.25, -0.25, 0.75],
        [0.25, 0.25, -0.25, -0.25],
    ]


def test_no_option_stands_out_by_sharing_its_line():
    right, *pool = (Option(lambda view: "", "", line) for line in (1, 1, 2, 2, 3, 4))
    designs = sampled_designs(right, pool, random.Random(0))
    lines = {tuple(sorted(option.line for option in each.options)) for each in designs}
    assert lines == {(1, 2, 3, 4), (1, 1, 2, 2)}
