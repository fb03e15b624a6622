"""A logistic model: each piece of evidence adds its weight to the log-odds of a fix."""

import math
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from builder._fixes.change import only_tests_and_prose
from builder._fixes.evidence import (
    SIGNS,
    Evidence,
    closer_look,
    first_look,
    names_fault,
    names_new_feature,
    names_other_work,
)
from builder._fixes.message import (
    Message,
    body_terms,
    read_message,
    squashed_subjects,
    subject_terms,
    topics,
)
from builder._records import Commit, Objects, Record, Verdict

# A wrong label makes an unanswerable question, so a mere majority is not enough.
ACCEPTED = 0.65
# Between these probabilities, the changed lines are worth reading.
OPEN = (0.4, 0.85)
# Evidence that weighs less is left out of the reasons.
_WORTH_SAYING = 0.3
# A longer branch mends its own mistakes along the way.
_SQUASHED_COMMITS = 6
# "Fix parser" is how a branch speaks of those.
_TELLING_WORDS = 5

_PLACES = {
    "label": "the subject's prefix",
    "body": "the message's body",
    "merge": "the merge that brought it in",
    "changelog": "its changelog entry",
}


class Weights(Record, frozen=True, kw_only=True):
    """weights.json, which scripts/learn_fix_weights.py writes."""

    schema_version: int = 1
    bias: float
    closer_bias: float
    evidence: dict[str, float]
    subject_terms: dict[str, float]
    body_terms: dict[str, float]


@cache
def shipped_weights() -> Weights:
    return msgspec.json.decode(Path(__file__).with_name("weights.json").read_bytes(), type=Weights)


def probability_of(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def term_strength(terms: set[str]) -> float:
    """So that a long text has no more say than a short one."""
    return 1 / math.sqrt(len(terms) + 4)


def weigh(commit: Commit, objects: Objects, weights: Weights) -> Verdict:
    if only_tests_and_prose(commit):
        changed = "only tests and documentation" if commit.changes else "no file"
        return Verdict(is_fix=False, probability=0.0, reasons=(f"Against: it changes {changed}.",))
    message = read_message(commit.message)
    verdict = _verdict(commit, message, objects, weights)
    if verdict.probability >= OPEN[1] or not (squashed := _squashed_fix(commit, message)):
        return verdict
    inner = _verdict(commit, squashed, objects, weights)
    reasons = ("For: it is a squashed merge, whose body is read as its subject.", *inner.reasons)
    return replace(inner, reasons=reasons) if inner.probability >= OPEN[1] else verdict


def _squashed_fix(commit: Commit, message: Message) -> Message | None:
    """The part of a squashed merge that names a fault, unless the whole had another aim."""
    subjects = squashed_subjects(commit.message)
    if not subjects or len(subjects) > _SQUASHED_COMMITS:
        return None
    if not commit.message.startswith("Squashed commit") and names_other_work(message):
        return None
    for part in map(read_message, subjects):
        if names_fault(part) and len(part.subject) >= _TELLING_WORDS:
            return part
        if names_new_feature(part):
            break
    return None


def _verdict(commit: Commit, message: Message, objects: Objects, weights: Weights) -> Verdict:
    parts = _weighed(first_look(commit, message), weights) + _wording(message, weights)
    log_odds = weights.bias + sum(weight for weight, _ in parts)
    if OPEN[0] < probability_of(log_odds) < OPEN[1]:
        closer = _weighed(closer_look(commit, objects), weights)
        log_odds += weights.closer_bias + sum(weight for weight, _ in closer)
        parts += closer
    probability = round(probability_of(log_odds), 3)
    is_fix = probability >= ACCEPTED
    return Verdict(is_fix=is_fix, probability=probability, reasons=_reasons(parts, is_fix))


def _weighed(evidence: Evidence, weights: Weights) -> list[tuple[float, str]]:
    return [
        (weights.evidence.get(name, 0.0) * strength, _describe(name) + (quote and f' ("{quote}")'))
        for name, (strength, quote) in evidence.items()
    ]


@cache
def _describe(name: str) -> str:
    topic, _, place = name.partition(" in ")
    if place:
        return f"{_PLACES.get(place, 'the subject')} speaks of {topics()[topic].says}"
    return SIGNS[name][1]


def _wording(message: Message, weights: Weights) -> list[tuple[float, str]]:
    parts = []
    for part, terms, known in (
        ("subject", subject_terms(message), weights.subject_terms),
        ("body", body_terms(message), weights.body_terms),
    ):
        total = math.fsum(map(known.__getitem__, terms & known.keys())) * term_strength(terms)
        kind = "fixes" if total > 0 else "other commits"
        parts.append((total, f"the {part} is worded as {kind} usually are"))
    return parts


def _reasons(parts: list[tuple[float, str]], is_fix: bool) -> tuple[str, ...]:
    """The side that won comes first, and within a side the weightiest."""
    parts = sorted(parts, key=lambda part: ((part[0] > 0) != is_fix, -abs(part[0])))
    parts = [part for part in parts if abs(part[0]) >= _WORTH_SAYING]
    reasons = [f"{'For' if weight > 0 else 'Against'}: {text}." for weight, text in parts]
    if not is_fix and not (parts and parts[0][0] < -1):
        reasons.insert(0, "Against: too little shows that the code behaved wrongly.")
    return tuple(reasons)
