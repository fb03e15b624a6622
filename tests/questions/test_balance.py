import random

import numpy as np
import pytest
from scipy import sparse

from builder._questions import balance
from builder._questions.cues import CUE_COUNT, _rank_shares
from builder._questions.drafts import Option, sampled_designs
from builder._questions.items import DRAFTS
from scripts.learn_balance import Example, fit


def test_the_shipped_weights_fit_the_cues():
    weights = balance._weights().tasks
    assert {task: len(each) for task, each in weights.items()} == dict.fromkeys(DRAFTS, CUE_COUNT)
    assert all(any(each) for each in weights.values())


def test_ties_share_their_ranks():
    assert _rank_shares([9, 1, 2, 3]) == pytest.approx([-0.25, -0.25, -0.25, 0.75])
    assert _rank_shares([1, 1, 2, 3]) == pytest.approx([0.25, 0.25, -0.25, -0.25])


def test_learned_weights_take_a_planted_cue_away():
    source, examples = random.Random(0), []
    for _ in range(600):
        ranks = source.choices(range(4), weights=[1, 1, 2, 6], k=12)
        rows = np.zeros((12, CUE_COUNT))
        rows[:, :4] = np.eye(4)[ranks] - 0.25
        examples.append(Example(sparse.csr_matrix(rows), np.full(12, 1 / 12)))
    weights, kept = fit(examples)
    lean = np.zeros(CUE_COUNT)
    for example in examples:
        masses = example.priors * np.exp(example.cues @ weights)
        lean += example.cues.T @ masses / max(masses.sum(), balance.SURE_WEIGHT) / len(examples)
    assert abs(lean).max() < 0.01
    assert kept > 0.9


def test_the_right_option_is_never_the_only_one_with_a_line_to_itself():
    right, *pool = (Option(lambda view: "", "", line) for line in (1, 2, 2, 2, 3, 4))
    designs = sampled_designs(right, pool, random.Random(0))
    assert {tuple(sorted(o.line for o in each.options)) for each in designs} == {(1, 2, 3, 4)}
    beside = Option(lambda view: "", "", 1)
    assert sampled_designs(right, [beside, *pool[:2]], random.Random(0))
