"""What a function has to do, which `review` shows beside it so that "its bug" has one meaning."""

import re
from typing import NamedTuple

from builder._questions.case import Case
from builder._questions.titles import stems
from builder._syntax.lines import line_hunks

# Names of several words, and numbers of several digits.
_RARE_TERM = re.compile(r"\b(?:\w*(?:[a-z][A-Z]|[^\W_]_[^\W_])\w*|\d{2,}|0x\w+)\b")
_QUOTED_SIGN = re.compile(r"""["'`]([^\w\s])["'`]""")


class Expectation(NamedTuple):
    # The regression tests with their helpers, and the fix's own words. One may be "".
    tests: str
    report: str

    @property
    def text(self) -> str:
        report = self.report and f"Said of that bug when it was fixed: {self.report}"
        tests = self.tests and f"Written to catch that bug:\n\n{self.tests}"
        return "\n\n".join(filter(None, [report, tests]))


def expectation_of(case: Case) -> Expectation | None:
    """None if nothing says enough, or if searching the code for a term would do."""
    symptom, defect = case.symptom, case.defect
    faulty, fixed = (_rare_terms(" ".join(each)) for each in (case.faulty, case.fixed))
    if not (faulty ^ fixed).isdisjoint(_rare_terms(symptom.quoted)):
        return None
    # A subject line says too little by itself.
    report = defect.symptom or (defect.topic if symptom.text else "")
    if _points_at_the_fix(case, report):
        report = ""
    # A report of a fix in several functions may be about any of them.
    is_enough = symptom.is_complete or (report and (symptom.text or len(case.places) == 1))
    return Expectation(symptom.quoted, report) if is_enough else None


def _rare_terms(text: str) -> set[str]:
    return set(_RARE_TERM.findall(text))


def _points_at_the_fix(case: Case, report: str) -> bool:
    """Whether it has a word that the fix put in or took out, or quotes from the changed lines."""
    changed: list[str] = []
    for place in case.places:
        old = place.faulty.lines
        for hunk in line_hunks(old, place.fixed.lines):
            changed += [*old[hunk.start : hunk.end], *hunk.added]
    code = " ".join(changed)
    differing = stems(" ".join(case.faulty)) ^ stems(" ".join(case.fixed))
    return bool(
        differing & stems(report)
        or _rare_terms(code) & _rare_terms(report)
        or any(sign in code for sign in _QUOTED_SIGN.findall(report))
    )
