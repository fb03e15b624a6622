"""`predict`: what really happened when a test ran against some version of the code.

The options are the outcomes of the faulty, the fixed and near-miss versions. Each is the answer
in one twin, so neither the options nor the memory of a version can point at it.
"""

import re

from builder._questions.case import Case
from builder._questions.drafts import Question
from builder._questions.listings import test_listing
from builder._questions.printing import fenced
from builder._questions.symptoms import failure_text
from builder._questions.tasks.repair import near_misses
from builder._questions.view import View
from builder._records import CaseResult, RegressionTest, Version
from builder._syntax.lines import words

_FEWEST_OUTCOMES, _MOST_OUTCOMES = 3, 4
_UNKNOWN_NAME = re.compile(r"NameError|ReferenceError|has no attribute|is not a function")
_UNEQUAL_TEXTS = re.compile(r"""AssertionError: (?:assert )?(['"].*['"]) [!=]= (['"].*['"])""")


def questions(case: Case) -> list[Question]:
    """A twin for each outcome of the test that has the most."""
    source = case.random("predict", "standard")
    # Unpublished versions come first, so that they stand for an outcome wherever they can.
    versions = [*near_misses(case), *filter(case.is_tidy, case.trials)]
    versions.sort(key=lambda version: version in (case.fixed, case.faulty))
    found = [(_outcomes(case, *failing, versions), *failing) for failing in case.symptom.failing]
    outcomes, test, result = max(found, key=lambda each: len(each[0]))
    if len(outcomes) < _FEWEST_OUTCOMES:
        return []
    choices = tuple(source.sample(list(outcomes), min(len(outcomes), _MOST_OUTCOMES)))
    return [
        Question(
            task="predict",
            variant="counterpart" if number else "base",
            tier="standard",
            introduction=f"The {case.language.settings.title} code below may have a bug.",
            symptom=_test_section(case, test, result.test),
            code=View(case).with_callees(outcomes[answer]),
            ask="What happens when the test runs?",
            choices=choices,
            rationales=tuple(
                "Right: this happened when the test ran."
                if choice == answer
                else "Wrong: this happened with a slightly different version of the code."
                for choice in choices
            ),
            answer=choices.index(answer),
            versions=tuple(outcomes[choice] for choice in choices),
        )
        for number, answer in enumerate(source.sample(choices, len(choices)))
    ]


def _test_section(case: Case, test: RegressionTest, name: str) -> str:
    parameters = re.search(r"\[(.+)\]$", name)
    which = f", in the case that pytest calls `{parameters[1]}`" if parameters else ""
    return f"This test is run against it{which}:\n\n{test_listing(case.defect, test)}"


def _outcome_text(failure: str) -> str:
    return f"It fails with:\n{fenced(failure)}" if failure else "It passes."


def _outcomes(
    case: Case, test: RegressionTest, original: CaseResult, versions: list[Version]
) -> dict[str, Version]:
    """Each distinct outcome of one test, with a version that had it."""
    outcomes: dict[str, Version] = {}
    offered: list[set[str]] = []
    for version in versions:
        trial = case.trials.get(version)
        for result in trial.results if trial and trial.status in ("passes", "fails") else ():
            if result.test == original.test and result.passed:
                outcomes.setdefault(_outcome_text(""), version)
            elif result.test == original.test and _is_fair(case, test, result, version):
                # An option with some of another's failures would be true whenever that one is.
                failures = set(failure_text(result).split("\n\n"))
                if not any(failures <= other or other <= failures for other in offered):
                    offered.append(failures)
                    outcomes[_outcome_text(failure_text(result))] = version
    return outcomes


def _is_fair(case: Case, test: RegressionTest, result: CaseResult, version: Version) -> bool:
    text = failure_text(result)
    if not text or text != result.failure.strip() or _names_a_slip(case, test, version, text):
        return False
    # A test that is shown in part may have failed in a part that is not.
    return test.is_whole or all(_is_of_shown_part(test, version, f) for f in text.split("\n\n"))


def _names_a_slip(case: Case, test: RegressionTest, version: Version, failure: str) -> bool:
    """An error that quotes the very word that was changed can be matched without thought."""
    own = words(" ".join(version)) - words(" ".join((test.text, *case.fixed, *case.faulty)))
    return bool(own & words(failure) or _UNKNOWN_NAME.search(failure))


def _is_of_shown_part(test: RegressionTest, version: Version, failure: str) -> bool:
    shown = words(" ".join((test.text, *version))) | words("expected actual error line col subtest")
    said = words(failure.partition(":")[2])
    if len(said - shown) > len(said) / 8:
        return False
    # Neighbouring checks share their words, but not the text that they expect.
    compared = _UNEQUAL_TEXTS.fullmatch(failure)
    return not compared or any(_bare(side) in _bare(test.text) for side in compared.groups())


def _bare(text: str) -> str:
    """The same for a string in source and as it is printed, whatever its quotes and escapes."""
    return re.sub(r"""\\[nrt]|[\s\\'"]""", "", text)
