"""Measures every option of every design, alone and beside the design's other options."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from builder._questions.case import Case
from builder._questions.drafts import Design, Draft
from builder._questions.profiles import Profile, Profiler

Array = NDArray[Any]
RANKS = 4
# Each gives two measures of an option: its mean over the other options, and its highest.
_RELATIONS: tuple[Callable[[Profile, Profile], float], ...] = (
    lambda own, other: own.change == other.change,
    lambda own, other: Indel.normalized_similarity(own.text, other.text),
    lambda own, other: len(own.tokens & other.tokens) / (len(own.tokens | other.tokens) or 1),
    lambda own, other: len(own.new & other.new) / (len(own.new) or 1),
    lambda own, other: -len(own.new - other.new),
    lambda own, other: -abs(len(own.text) - len(other.text)),
    lambda own, other: -abs(own.line - other.line),
    lambda own, other: other.name in own.body_tokens,
    lambda own, other: own.name in other.body_tokens,
    lambda own, other: other.body_tokens[own.name],
    lambda own, other: len(own.body_tokens.keys() & other.body_tokens.keys()),
    lambda own, other: len(own.body_tokens.keys() & other.tokens),
)


@dataclass(frozen=True)
class Cues:
    """Designs with the same number of options, of which the first is right."""

    designs: list[Design]
    # By design and option, an index into `buckets`.
    members: Array
    # Each distinct option's hashed tokens.
    buckets: list[frozenset[int]]
    # By design, option and measure.
    measures: Array


def cues_of(case: Case, draft: Draft) -> list[Cues]:
    """Designs in which the symptom's words point at one option are left out."""
    profiler = Profiler(case, draft)
    options = dict.fromkeys(option for design in draft.designs for option in design.options)
    profiles = {option: profiler.profile(option) for option in options}
    by_size: dict[int, list[Design]] = {}
    for design in draft.designs:
        if not _singles_out(profiler, [profiles[option] for option in design.options]):
            by_size.setdefault(len(design.options), []).append(design)
    numbers = {option: number for number, option in enumerate(options)}
    found, buckets = [], [profile.buckets for profile in profiles.values()]
    for designs in by_size.values():
        members = np.array([[numbers[option] for option in each.options] for each in designs])
        found.append(Cues(designs, members, buckets, _measures(list(profiles.values()), members)))
    return found


def _singles_out(profiler: Profiler, options: Sequence[Profile]) -> bool:
    """Balance on average is not enough here: a reader who matches words feels told."""
    shared = frozenset.intersection(*(option.echoes for option in options))
    *_, second, first = sorted(
        sum(1 / max(profiler.code_stems[stem], 2) for stem in sorted(option.echoes - shared))
        for option in options
    )
    return first > 2 * second + 0.15


def _measures(profiles: Sequence[Profile], members: Array) -> Array:
    size = members.shape[1]
    others = members[:, [[n for n in range(size) if n != own] for own in range(size)]]
    pairs, index = np.unique(members[:, :, None] * len(profiles) + others, return_inverse=True)
    met = (divmod(pair, len(profiles)) for pair in pairs.tolist())
    table = np.array([[each(profiles[a], profiles[b]) for each in _RELATIONS] for a, b in met])
    related = table[index.reshape(others.shape)]
    alone = np.array([profile.measures for profile in profiles])[members]
    return np.concatenate([alone, related.mean(axis=2), related.max(axis=2)], axis=2).round(4)


def standings(measures: Array) -> Array:
    """By design and option: the measures, then where each stands from -1 to 1 in its design."""
    spread = np.ptp(measures, axis=1, keepdims=True)
    centred = measures - measures.mean(axis=1, keepdims=True)
    return np.concatenate([measures, (centred / np.where(spread, spread, 1)).round(4)], axis=2)


def leanings(measures: Array) -> Array:
    """By design, cues that average zero if no measure points at the right option.

    They are how much of its rank falls in each quarter, with ties shared, and its standing.
    """
    right = measures[:, :1]
    low, high = (measures < right).mean(axis=1), (measures <= right).mean(axis=1)
    shares = [
        (np.minimum(high, (rank + 1) / RANKS) - np.maximum(low, rank / RANKS)).clip(min=0)
        / (high - low)
        - 1 / RANKS
        for rank in range(RANKS)
    ]
    return np.concatenate([*shares, standings(measures)[:, 0, measures.shape[2] :]], axis=1)
