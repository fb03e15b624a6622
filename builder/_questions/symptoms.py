"""Chooses and words the symptom: the regression test if there is one, else the report."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from builder._questions.listings import helper_listing, helpers_of, route_to_fault, test_listing
from builder._questions.printing import dedented, fenced, quoted
from builder._questions.titles import stems
from builder._records import CaseResult, Context, Defect, Definition, Proof, RegressionTest
from builder._records.runs import Scenario
from builder._syntax.comments import without_comments
from builder._syntax.languages import language_named
from builder._syntax.lines import words

_TEST_CHARACTERS = 4000
_FAILURE_CHARACTERS = 600
_ASSERTS = re.compile(
    r"(?i)assert|expect|should|check|verif|requir|equal|must|raise|throw|validat|want|test|eq_"
    r"|\bt\.\w+\(|\bis_\w*\("
)
_NO_TEST = re.compile(r"(?m)^\s*@(?:\w+\.)*fixture\b|\bdef (?:set_?[uU]p|tear_?[dD]own|_)\w*\(")


@dataclass(frozen=True)
class Symptom:
    text: str
    # False when only the affected behaviour is known, and not how it went wrong.
    is_specific: bool
    # The tests that were seen to fail, with how they did.
    failing: tuple[tuple[RegressionTest, CaseResult], ...] = ()
    # The callers through which the test gets to the faulty code. None if no way can be seen.
    route: tuple[Definition, ...] | None = None
    # Whether it is a test with all its helpers, and with every other that could be the failing one.
    is_complete: bool = False

    @property
    def quoted(self) -> str:
        """The text without its first paragraph, which is our own wording."""
        return self.text.partition("\n\n")[2]

    @property
    def words(self) -> set[str]:
        return words(self.quoted)

    @property
    def can_be_followed(self) -> bool:
        """Whether a reader can get from it to the faulty code by what is shown alone."""
        return self.is_complete and self.route is not None


def symptom_for(
    defect: Defect, context: Context, proof: Proof | None, lines: dict[str, int]
) -> Symptom:
    """`lines` says at which line of its file each test failed. The text is "" for no symptom."""
    if failing := failing_tests(defect, proof):
        found = [_seen_failure(defect, context, *each, lines) for each in failing]
        best = min(found, key=lambda each: (not each.is_complete, each.route is None))
        first = best.failing[0]
        others = (each for each in failing if each[1] != first[1])
        return Symptom(best.text, True, (first, *others), best.route, best.is_complete)
    # Tests that were run and did not tell the versions apart are no symptom.
    is_refuted = proof is not None and proof.status == "unproved"
    if not is_refuted and (symptom := _written_tests(defect, context)):
        return symptom
    if defect.symptom:
        return Symptom(f"The bug was reported like this:\n\n> {defect.symptom}", True)
    if defect.topic:
        return Symptom(f"The report of the bug is titled:\n\n> {defect.topic}", False)
    return Symptom("", False)


def _seen_failure(
    defect: Defect, context: Context, test: RegressionTest, run: CaseResult, lines: dict[str, int]
) -> Symptom:
    line = lines.get(run.test, 0)
    test = _holding(context, test, line)
    helpers = helpers_of(context, [test])
    parts = ["This test fails because of the bug:", test_listing(defect, test)]
    parts.append(helper_listing(defect, helpers))
    if run.failure:
        statement = failing_statement(defect, context, test, line)
        where = f" at {statement}" if statement else ""
        parts += [f"It fails{where} with:", fenced(failure_text(run))]
    text = "\n\n".join(filter(None, parts))
    return Symptom(text, True, ((test, run),), _route(defect, context, test), helpers.is_complete)


def _written_tests(defect: Defect, context: Context) -> Symptom | None:
    """With no run to say which test fails, all are shown that can be seen to reach the fault."""
    routes = {test: _route(defect, context, test) for test in defect.tests if _checks(test)}
    wanted = [test for test, route in routes.items() if route is not None] or list(routes)
    listings: dict[RegressionTest, str] = {}
    for test in wanted:
        listing = test_listing(defect, test)
        if len(listing) + sum(map(len, listings.values())) <= _TEST_CHARACTERS:
            listings[test] = listing
    if not listings:
        return None
    helpers = helpers_of(context, list(listings))
    heading = "These tests were" if len(listings) > 1 else "This test was"
    heading = heading if wanted[0].name else "This test data was"
    parts = [f"{heading} written to catch the bug:", *listings.values()]
    callers = dict.fromkeys(each for test in listings for each in routes[test] or ())
    return Symptom(
        "\n\n".join(filter(None, [*parts, helper_listing(defect, helpers)])),
        True,
        route=None if routes[wanted[0]] is None else tuple(callers),
        is_complete=bool(wanted[0].name) and helpers.is_complete and len(listings) == len(wanted),
    )


def _route(defect: Defect, context: Context, test: RegressionTest) -> tuple[Definition, ...] | None:
    if not test.name:
        return None
    code = [test.text, *(each.text for each in helpers_of(context, [test]).definitions)]
    language = language_named(defect.language, defect.path)
    return route_to_fault(defect, context, "\n".join(without_comments(language, t) for t in code))


def _whole(context: Context, test: RegressionTest) -> Definition | None:
    wholes = (each for each in context.definitions if each.relation == "test" and each.text)
    return next((d for d in wholes if (d.path, d.symbol) == (test.path, test.name)), None)


def _line_of(context: Context, test: RegressionTest, line: int) -> str:
    whole = _whole(context, test)
    lines = whole.text.split("\n") if whole else []
    offset = line - whole.start_line if whole else -1
    return lines[offset] if 0 <= offset < len(lines) else ""


def _holding(context: Context, test: RegressionTest, line: int) -> RegressionTest:
    """A long test is cut down to what is new, but it may fail in what is old."""
    whole = _whole(context, test)
    if whole and _line_of(context, test, line) not in ("", *test.text.split("\n")):
        return replace(test, text=whole.text, is_whole=True)
    return test


def failing_statement(defect: Defect, context: Context, test: RegressionTest, line: int) -> str:
    """The line of a test at which it failed, quoted. Empty if unknown, or if it has one check."""
    language = language_named(defect.language, defect.path)
    code = without_comments(language, _line_of(context, test, line).strip())
    checks = len(re.findall(r"(?i)assert|expect|equal|must|should|\bt\.\w+\(", test.text))
    return quoted(code) if code and checks > 1 and test.text.count(code) == 1 else ""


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
    """Whether it states what should happen, and is no fixture, helper or scrap of set-up."""
    heading, _, body = test.text.strip().partition("\n")
    if test.name and _NO_TEST.search(
        "\n".join(test.text.split("\n")[: 2 if "@" in heading else 1])
    ):
        return False
    is_case = re.search(r"(?i)test|\bit\b|fact|theory", heading)
    return not test.name or bool(_ASSERTS.search(body) or (is_case and test.is_whole))


def test_of(defect: Defect, scenario: Scenario) -> RegressionTest | None:
    """The regression test that a scenario is, or is made from."""
    tests = [test for test in defect.tests if _is_run_of(scenario.test, test)]
    return max(tests, key=lambda test: (test.path == scenario.path, len(test.name)), default=None)


def scenario_listing(defect: Defect, context: Context, scenario: Scenario) -> str:
    """With its helpers. Empty for a test whose text is not at hand, or is too long."""
    test = test_of(defect, scenario)
    if scenario.text:
        listing = fenced(dedented(scenario.text), defect.language)
    else:
        listing = test_listing(defect, test) if test else ""
    helpers = helpers_of(context, [test] if test else [], scenario.text)
    if not listing or len(listing) > _TEST_CHARACTERS or not helpers.is_complete:
        return ""
    # A variation may bring its helpers along.
    lacking = (d for d in helpers.definitions if d.text.strip().split("\n")[0] not in scenario.text)
    helpers = helpers._replace(definitions=tuple(lacking))
    return "\n\n".join(filter(None, [listing, helper_listing(defect, helpers)]))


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
