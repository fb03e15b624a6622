"""Chooses and words the symptom: the regression test if there is one, else the report."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from builder._privacy import scrubbed
from builder._questions.printing import dedented, fenced
from builder._questions.titles import stems, without_telling_title
from builder._records import CaseResult, Context, Defect, Proof, RegressionTest
from builder._records.runs import Scenario
from builder._syntax.comments import without_comments
from builder._syntax.languages import language_named, language_of
from builder._syntax.lines import words

_TEST_CHARACTERS = 4000
_FAILURE_CHARACTERS = 600
_ASSERTS = re.compile(
    r"(?i)assert|expect|should|check|verif|requir|equal|must|raise|throw|validat|want|test|eq_"
    r"|\bt\.\w+\(|\bis_\w*\("
)
_NUMBERED = re.compile(r"(?i)(?<![a-z])((?:test_?)?(?:issue|bug|gh|ticket|pr))[-_ #]*\d{2,}")
_TICKET_IN_NAME = re.compile(r"(?<=\b[Tt]est)(\w*?)_?\d{3,}")


@dataclass(frozen=True)
class Symptom:
    text: str
    # False when only the affected behaviour is known, and not how it went wrong.
    is_specific: bool
    # The tests that were seen to fail, with how they did.
    failing: tuple[tuple[RegressionTest, CaseResult], ...] = ()

    @property
    def quoted(self) -> str:
        """The text without its first paragraph, which is our own wording."""
        return self.text.partition("\n\n")[2]

    @property
    def words(self) -> set[str]:
        return words(self.quoted)


def symptom_for(defect: Defect, proof: Proof | None) -> Symptom | None:
    failing = failing_tests(defect, proof)
    if failing:
        test, result = failing[0]
        parts = ["This test fails because of the bug:", test_listing(defect, test)]
        if result.failure:
            parts += ["It fails with:", fenced(failure_text(result))]
        return Symptom("\n\n".join(parts), True, failing)
    # Tests that were run and did not tell the versions apart are no symptom.
    is_refuted = proof is not None and proof.status == "unproved"
    listings = _within_budget([test_listing(defect, t) for t in defect.tests if _checks(t)])
    if listings and not is_refuted:
        is_data = not defect.tests[0].name
        noun = "test data was" if is_data else "test was" if len(listings) == 1 else "tests were"
        heading = f"{'These' if noun.endswith('were') else 'This'} {noun} written to catch the bug:"
        return Symptom("\n\n".join([heading, *listings]), True)
    if defect.symptom:
        return Symptom(f"The bug was reported like this:\n\n> {defect.symptom}", True)
    if defect.topic:
        return Symptom(f"The report of the bug is titled:\n\n> {defect.topic}", False)
    return None


def failing_tests(
    defect: Defect, proof: Proof | None
) -> tuple[tuple[RegressionTest, CaseResult], ...]:
    """The tests that can be shown, each with a case of it that was seen to fail."""
    results = proof.fail_to_pass if proof and proof.status == "proved" else ()
    return tuple(
        (test, result)
        for test in defect.tests
        for result in results
        if _is_run_of(result.test, test) and len(test.text) <= _TEST_CHARACTERS
    )


def _is_run_of(run: str, test: RegressionTest) -> bool:
    name = test.name.rpartition(".")[2] if re.fullmatch(r"[\w.]+", test.name) else test.name
    return bool(name) and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", run))


def _checks(test: RegressionTest) -> bool:
    """Whether it states what should happen, and is no mere helper or scrap of set-up."""
    heading, _, body = test.text.strip().partition("\n")
    is_case = re.search(r"(?i)test|\bit\b|fact|theory", heading)
    return not test.name or bool(_ASSERTS.search(body) or (is_case and test.is_whole))


def _within_budget(listings: list[str]) -> list[str]:
    kept: list[str] = []
    for listing in listings:
        if len(listing) + sum(map(len, kept)) <= _TEST_CHARACTERS:
            kept.append(listing)
    return kept


def test_listing(defect: Defect, test: RegressionTest) -> str:
    """A test without its comments, which explain the fix, and without issue numbers."""
    if not test.name:
        lines = [line for line in test.text.split("\n") if not re.match(r"\s*(#|//|--) ", line)]
        name = _anonymous(PurePosixPath(test.path).name)
        return f"In `{name}`:\n" + fenced(dedented(_anonymous("\n".join(lines))))
    # A project's tests need not be in its own language.
    language = language_named(defect.language, test.path)
    if not test.path.endswith(language.grammar.extensions):
        language = language_of(test.path) or language
    code = without_telling_title(defect, test, without_comments(language, test.text))
    return fenced(dedented(_anonymous(code)), language.name)


def _anonymous(code: str) -> str:
    """Only a test's heading is scrubbed as prose: its body may hold addresses and ids as data."""
    lines = _NUMBERED.sub(r"\1", code).split("\n")
    for number, line in enumerate(lines[:3]):
        if re.search(r"(?i)\b(?:test\w*|it|specify|fact|theory|workitem)\b", line):
            is_titled = re.search(r"#\d|github\.com|\b[A-Z]{2,}-\d{2,}", line)
            lines[number] = _TICKET_IN_NAME.sub(r"\1", scrubbed(line) if is_titled else line)
    return "\n".join(lines)


def scenario_listing(defect: Defect, context: Context, scenario: Scenario) -> str:
    """Empty for a test whose text is not at hand."""
    if scenario.text:
        return fenced(dedented(scenario.text), defect.language)
    tests = (test for test in defect.tests if _is_run_of(scenario.test, test))
    listing = next((test_listing(defect, test) for test in tests), "")
    return listing if len(listing) <= _TEST_CHARACTERS else ""


def singled_out(symptom: str, options: Sequence[str]) -> set[int]:
    """The options, by number, that alone share some uncommon word with a symptom."""
    said = stems(symptom)
    shared = [stems(option) & said for option in options]
    counts = Counter(stem for each in shared for stem in each)
    return {number for number, own in enumerate(shared) if any(counts[s] == 1 for s in own)}


def failure_text(result: CaseResult) -> str:
    return outcome_text(result.failure)


def outcome_text(failure: str) -> str:
    """A quoted traceback is left out, since it shows the faulty line."""
    text = failure.partition("Traceback (most recent call last)")[0].strip()
    return text if len(text) <= _FAILURE_CHARACTERS else text[:_FAILURE_CHARACTERS] + " ..."
