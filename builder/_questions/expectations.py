"""What a function has to do, which is shown beside it so that "its bug" has one meaning."""

import re
from itertools import pairwise
from typing import NamedTuple

from builder._questions.case import Case
from builder._questions.cues import is_quoted_in
from builder._questions.listings import helper_listing, helpers_of, test_listing
from builder._questions.titles import stems
from builder._syntax.lines import line_hunks

# Names of several words, and numbers of several digits.
_RARE_TERM = re.compile(r"\b(?:\w*(?:[a-z][A-Z]|[^\W_]_[^\W_])\w*|\d{2,}|0x\w+)\b")
# A sign in quotes, or a piece of code that is more than a name.
_QUOTATION = re.compile(r"""["'`]([^\w\s]{1,3})["'`]|`(\w*[^\w`][^`]+)`""")
_SHARED_WORDS = 2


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


def quotes_a_new_message(case: Case, expectation: Expectation) -> bool:
    """Whether it has words from a string that the fix brought in, so that a search would do."""
    faulty, said = " ".join(case.faulty), f"{expectation.tests} {expectation.report}"
    strings = (node.text for place in case.places for node in place.fixed.find("string"))
    new = [each for each in strings if each not in faulty]
    phrases = _phrases(" ".join(new)) - _phrases(faulty)
    return not phrases.isdisjoint(_phrases(said)) or is_quoted_in(said, new)


def names_a_new_term(case: Case, expectation: Expectation) -> bool:
    """Whether it has a long name or a number that the fix brought in."""
    terms = _rare_terms(" ".join(case.fixed)) - _rare_terms(" ".join(case.faulty))
    return not terms.isdisjoint(_rare_terms(f"{expectation.tests} {expectation.report}"))


def bears_on_the_fix(case: Case, expectation: Expectation) -> bool:
    """Whether it speaks of what the changed lines do. Many tests come with a fix by the way."""
    said = stems(f"{expectation.tests} {expectation.report}")
    return len(said & stems(_changed_code(case))) >= _SHARED_WORDS


def _phrases(text: str) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"[a-z]+", text.lower())))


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
    is_quoted = any("".join(each) in code for each in _QUOTATION.findall(sentence))
    return is_quoted or not _rare_terms(code).isdisjoint(_rare_terms(sentence))
