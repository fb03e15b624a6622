"""The steps from a task's candidates to a finished question."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from builder._questions.view import View
from builder._records import Trial, Version

OPTIONS = 4
_SAMPLED_DESIGNS = 60


@dataclass(frozen=True, eq=False)
class Option:
    show: Callable[[View], str]
    # Why it is right or wrong, and how it was made.
    rationale: str
    # Where in the code it points.
    line: int = 0
    # How much it looks like something that a maintainer would think of.
    credibility: float = 1
    # The code that it would produce, if it is an edit.
    version: Version | None = None
    # The code that it stands for, if it only names some.
    body: str = ""


@dataclass(frozen=True)
class Design:
    """One possible set of options. The first is right."""

    options: tuple[Option, ...]
    weight: float = 1


@dataclass(frozen=True)
class Draft:
    task: str
    introduction: str
    ask: str
    # The code section, for a view and the options that were chosen.
    code: Callable[[View, Sequence[Option]], str]
    # The version that the options are about.
    shown: Version
    designs: list[Design]
    # Whether a run confirms that an edit is wrong.
    refutes: Callable[[Trial], bool] = lambda trial: True


@dataclass(frozen=True)
class Question:
    task: str
    variant: str
    tier: str
    introduction: str
    symptom: str
    code: str
    ask: str
    choices: tuple[str, ...]
    rationales: tuple[str, ...]
    answer: int
    # The versions whose behaviour the answer rests on.
    versions: tuple[Version, ...] = ()


def drawn(pool: Sequence[Option], count: int, source: random.Random) -> list[Option]:
    """A sample without repeats, in which the more credible are the more likely."""
    return sorted(pool, key=lambda option: source.expovariate(option.credibility))[:count]


def sampled_designs(
    right: Option, pool: Sequence[Option], source: random.Random, size: int = OPTIONS
) -> list[Design]:
    """Sets of the right option and wrong ones from a pool."""
    if len(pool) < size - 1:
        return []
    pool = drawn(pool, 24, source)
    samples = [drawn(pool, size - 1, source) for _ in range(_SAMPLED_DESIGNS)]
    distinct = {frozenset(sample): sample for sample in samples}
    designs = (Design((right, *sample)) for sample in distinct.values())
    return [design for design in designs if _is_even(design)]


def _is_even(design: Design) -> bool:
    """Whether every option shares its line with as many others, so that none stands out."""
    return len(set(Counter(option.line for option in design.options).values())) == 1
