"""What a function has to do, which is shown beside it so that "its bug" has one meaning."""

import re
from typing import NamedTuple

from builder._questions.case import Case
from builder._questions.listings import helper_listing, helpers_of, test_listing
from builder._questions.titles import stems
from builder._syntax.lines import line_hunks

# Names of several words, and numbers of several digits.
_RARE_TERM = re.compile(r"\b(?:\w*(?:[a-z][A-Z]|[^\W_]_[^\W_])\w*|\d{2,}|0x\w+)\b")
_QUOTED_SIGN = re.compile(r"""["'`]([^\w\s]{1,3})["'`]""")


class Expectation(NamedTuple):
    # The regression tests with their helpers, and the fix's own words. One may be "".
    tests: str
    report: str

    @property
    def text(self) -> str:
        report = self.report and f"Said of that bug when it was fixed: {self.report}"
        tests = self.tests and f"Written to catch that bug:\n\n{self.tests}"
        return "\n\n".join(filter(None, [report, tests]))


def expectation_of(case: Case) -> Expectation:
    """Neither a test's title nor the report has a word that stands in one version alone."""
    defect, tests = case.defect, case.symptom.tests
    differing = stems(" ".join(case.faulty)) ^ stems(" ".join(case.fixed))
    listings = [test_listing(defect, test, differing) for test in tests]
    listings.append(helper_listing(defect, helpers_of(case.context, list(tests))))
    changed = _changed_code(case)
    sentences = re.split(r"(?<=[^.\s]{2}\.) (?=[A-Z`])", defect.symptom or defect.topic)
    discreet = [s for s in sentences if differing.isdisjoint(stems(s)) and not _quotes(s, changed)]
    return Expectation("\n\n".join(filter(None, listings)), " ".join(discreet))


def can_be_searched_for(case: Case, expectation: Expectation) -> bool:
    """Whether the tests have a rare term that the fix brought in."""
    faulty, fixed = (_rare_terms(" ".join(each)) for each in (case.faulty, case.fixed))
    return not (fixed - faulty).isdisjoint(_rare_terms(expectation.tests))


def _rare_terms(text: str) -> set[str]:
    return set(_RARE_TERM.findall(text))


def _changed_code(case: Case) -> str:
    changed: list[str] = []
    for place in case.places:
        old = place.faulty.lines
        for hunk in line_hunks(old, place.fixed.lines):
            changed += [*old[hunk.start : hunk.end], *hunk.added]
    return " ".join(changed)


def _quotes(sentence: str, code: str) -> bool:
    has_sign = any(sign in code for sign in _QUOTED_SIGN.findall(sentence))
    return has_sign or not _rare_terms(code).isdisjoint(_rare_terms(sentence))
