"""What a function has to do, which `review` shows beside it so that "its bug" has one meaning."""

import re
from typing import NamedTuple

from builder._questions.case import Case
from builder._questions.titles import stems


class Expectation(NamedTuple):
    # The regression tests with their helpers, and the fix's own words. One may be "".
    tests: str
    report: str
    # Whether the tests can be followed all the way to the function.
    is_traceable: bool

    @property
    def text(self) -> str:
        report = self.report and f"Said of that bug when it was fixed: {self.report}"
        tests = self.tests and f"Written to catch that bug:\n\n{self.tests}"
        return "\n\n".join(filter(None, [report, tests]))


def expectation_of(case: Case) -> Expectation:
    symptom, report = case.symptom, case.defect.symptom or case.defect.topic
    is_traceable = symptom.is_complete and symptom.route is not None and not symptom.may_all_pass
    if is_traceable and can_be_searched_for(case, report):
        report = ""
    return Expectation(symptom.quoted, report, is_traceable)


def can_be_searched_for(case: Case, expected: str) -> bool:
    """Whether a word or a number of a text stands in one version alone."""

    def terms(text: str) -> set[str]:
        return stems(text) | set(re.findall(r"\b\d{2,}\b|\b0x\w+|\\\w", text))

    differing = terms(" ".join(case.faulty)) ^ terms(" ".join(case.fixed))
    return not differing.isdisjoint(terms(expected))
