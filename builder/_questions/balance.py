"""Chooses a set of options so that, over many defects, no shallow cue points at the answer.

Each design is weighted by exp(weights . cues). scripts/learn_balance.py finds the weights under
which every cue averages zero. A defect whose designs all give the answer away has little weight
in all, and is then likely to get no question of that task.
"""

import math
from functools import cache
from pathlib import Path

import msgspec

from builder._questions.case import Case
from builder._questions.cues import Cues
from builder._questions.drafts import Design, Draft
from builder._records import Record

WEIGHTS_FILE = Path(__file__).with_name("balance.json")
# A defect whose designs have at least this mean weight always gets its question.
SURE_WEIGHT = 0.1


class Weights(Record, frozen=True, kw_only=True):
    schema_version: int = 1
    # By task, a weight for each cue, in thousandths.
    tasks: dict[str, list[int]]


@cache
def _weights() -> Weights:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Weights)


def preferred_designs(case: Case, draft: Draft) -> list[Design]:
    """The designs in the order in which to try them, or none if the defect is to be left out."""
    weights, cues = _weights().tasks[draft.task], Cues(case, draft)
    designs = [design for design in draft.designs if not cues.singles_out(design)]
    options = dict.fromkeys(option for design in designs for option in design.options)
    by_tokens = {option: sum(weights[n] for n in cues.token_cues(option)) for option in options}
    masses = []
    for design in designs:
        scores = [by_tokens[option] for option in design.options]
        score = scores[0] - sum(scores) / len(scores)
        score += sum(weights[number] * value for number, value in cues.of_measures(design))
        masses.append(design.weight * math.exp(max(-50, min(50, score / 1000))))
    source = case.random("balance", draft.task, draft.tier)
    if source.random() * SURE_WEIGHT * sum(design.weight for design in designs) >= sum(masses):
        return []
    waits = [source.expovariate(mass) for mass in masses]
    return [designs[index] for index in sorted(range(len(waits)), key=waits.__getitem__)]
