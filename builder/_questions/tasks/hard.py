"""The hard tier: thousands of lines, no symptom but the test, and every option run.

Whether a defect gets hard questions follows from rules alone, not from any model's mistakes.
"""

from itertools import groupby

from builder._questions import printing
from builder._questions.case import Case
from builder._questions.drafts import Question
from builder._questions.tasks.predict import outcome_text, test_section
from builder._records import Experiment, Observation

_INTRODUCTION = (
    "The Python code below is a project with mistakes in many places, most of which do not matter"
    " here. All of its functions that the test runs are shown, other than those that run on import."
)
_ASK = "What happens when the test runs? If it has several failures, only the first counts."


def questions(case: Case) -> list[Question]:
    """A twin for each version of the proof's experiment."""
    experiment = case.proof and case.proof.experiment
    if not experiment:
        return []
    source = case.random("predict", "hard")
    observations = source.sample(experiment.observations, len(experiment.observations))
    return [
        Question(
            task="predict",
            variant="counterpart" if number else "base",
            tier="hard",
            introduction=_INTRODUCTION,
            symptom=test_section(case, experiment.test, experiment.case),
            code=_listing(experiment, shown),
            ask=_ASK,
            choices=tuple(outcome_text(each.failure) for each in observations),
            rationales=tuple(_rationale(each, is_right=each is shown) for each in observations),
            answer=observations.index(shown),
        )
        for number, shown in enumerate(source.sample(observations, len(observations)))
    ]


def _listing(experiment: Experiment, version: Observation) -> str:
    files = []
    for path, passages in groupby(enumerate(experiment.passages), lambda each: each[1].path):
        code = "\n".join(version.changes.get(number, each.text) for number, each in passages)
        files.append(f"From {path}:\n{printing.fenced(code, 'python')}")
    return "\n\n".join(files)


def _rationale(observation: Observation, *, is_right: bool) -> str:
    causes = " and ".join(observation.causes) or "only the harmless slips"
    if is_right:
        return f"Right: this happened when the test ran. The code has {causes}."
    return f"Wrong: this happened with a version that has {causes}."
