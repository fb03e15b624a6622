"""The hard tier: how many tests fail in thousands of lines of code that has many small mistakes.

A reader who finds one failure has not finished, and no option says where to look. Whether a defect
gets such questions follows from rules alone, not from any model's mistakes.
"""

from collections.abc import Sequence
from itertools import groupby

from builder._questions import printing
from builder._questions.case import Case
from builder._questions.drafts import Question
from builder._records import Experiment, Observation

_INTRODUCTION = (
    "The Python project below has small mistakes in many places, in its functions and in its"
    " tables. Some of them make a test fail, and most do not. Every function of it that the tests"
    " run is shown, other than those that run only on import."
)
_ASK = "How many of these {} tests fail? A test fails if it, or a subtest of it, raises any error."


def questions(case: Case) -> list[Question]:
    """A twin for each version of the proof's experiment."""
    experiment = case.proof and case.proof.experiment
    if not experiment:
        return []
    observations = sorted(experiment.observations, key=lambda each: len(each.failures))
    order = case.random("predict", "hard").sample(observations, len(observations))
    listings = [_listings(experiment, shown) for shown in order]
    return [
        Question(
            task="predict",
            variant="counterpart" if number else "base",
            tier="hard",
            introduction=_INTRODUCTION,
            symptom=f"{_what_runs(experiment.cases)}\n\n{files.pop(experiment.test_path)}",
            code="\n\n".join(files.values()),
            ask=_ASK.format(len(experiment.cases)),
            choices=tuple(f"{len(each.failures)} fail" for each in observations),
            rationales=tuple(_rationale(each, is_right=each is shown) for each in observations),
            answer=observations.index(shown),
        )
        for number, (shown, files) in enumerate(zip(order, listings, strict=True))
    ]


def _what_runs(cases: Sequence[str]) -> str:
    """Another class may inherit the same tests, and one test may import what a later one needs."""
    classes = cases[0].partition("[")[0].split("::")[1:-1]
    owner = f" of the class `{'.'.join(classes)}`" if classes else ""
    names = ", ".join(f"`{_short(case)}`" for case in cases)
    return f"In one process and in this order, pytest runs {names}{owner}."


def _short(case: str) -> str:
    """Without its file and class."""
    name, bracket, parameters = case.partition("[")
    return name.rpartition("::")[2] + bracket + parameters


def _listings(experiment: Experiment, version: Observation) -> dict[str, str]:
    files = {}
    for path, passages in groupby(enumerate(experiment.passages), lambda each: each[1].path):
        texts = (version.changes.get(number, each.text) for number, each in passages)
        code = "\n".join(filter(None, texts))
        files[path] = f"From {path}:\n{printing.fenced(code, 'python')}"
    return files


def _rationale(observation: Observation, *, is_right: bool) -> str:
    if not is_right:
        return "Wrong: so many failed with a version that has other mistakes."
    failed = ", ".join(
        f"`{_short(case)}` ({failure.partition(':')[0]})"
        for case, failure in observation.failures.items()
    )
    return f"Right: {failed} failed. The harmful slips are {'; '.join(observation.causes)}."
