"""Chooses and words the symptom: the regression test that shows the bug."""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from builder._questions.listings import helper_listing, helpers_of, route_to_fault, test_listing
from builder._questions.printing import dedented, fenced, quoted
from builder._records import CaseResult, Context, Defect, Definition, Proof, RegressionTest
from builder._records.runs import Scenario, Table
from builder._syntax.comments import without_comments
from builder._syntax.languages import language_named
from builder._syntax.lines import has_word

_TEST_CHARACTERS = 4000
_WHOLE_TEST_CHARACTERS = 2500
_FAILURES_TRIED = 8
_FAILURE_CHARACTERS = 600
_ASSERTS = re.compile(
    r"(?i)assert|expect|should|check|verif|requir|equal|must|raise|throw|validat|want|test|eq_"
    r"|\bt\.\w+\(|\bis_\w*\("
)
_NO_TEST = re.compile(r"(?m)^\s*@(?:\w+\.)*fixture\b|\bdef (?:set_?[uU]p|tear_?[dD]own|_)\w*\(")
# Faults of cost, of timing or of one platform, which an ordinary test passes over.
_HARD_TO_TEST = re.compile(
    r"(?i)\b(?:perf|optimi[sz]|speed|slow|fast|redundant|needless|unnecessar|alloc|quadratic"
    r"|redos|backtrack|32.?bit|compil|undefined behavio|leak|races?\b|deprecat|on windows"
    r"|windows[ -](?:only|specific|paths?)|win32|mac ?os|darwin|jruby|truffleruby|pypy\b)"
)


@dataclass(frozen=True)
class Symptom:
    text: str
    # The test, if it was seen to fail.
    failing: Scenario | None = None
    # The callers through which the test gets to the faulty code. None if no way can be seen.
    route: tuple[Definition, ...] | None = None
    # Whether it is a test with all its helpers, and with every other that could be the failing one.
    is_complete: bool = False
    # Whether these may only guard what always worked, as where the fix came with other tests too.
    may_all_pass: bool = False
    tests: tuple[RegressionTest, ...] = ()

    @property
    def quoted(self) -> str:
        """The text without its first paragraph, which is our own wording."""
        return self.text.partition("\n\n")[2]


def symptom_for(
    defect: Defect, context: Context, proof: Proof | None, table: Table | None
) -> Symptom:
    """Its text is "" if no test can be shown."""
    results = proof.fail_to_pass if proof and proof.status == "proved" else ()
    seen = [_seen_failure(defect, context, each, table) for each in results[:_FAILURES_TRIED]]
    if any(seen):
        return min(filter(None, seen), key=lambda each: (not each.is_complete, each.route is None))
    # Tests that were run and did not tell the versions apart are no symptom.
    is_refuted = proof is not None and proof.status == "unproved"
    if not is_refuted and (symptom := _written_tests(defect, context)):
        return symptom
    return Symptom("")


def _seen_failure(
    defect: Defect, context: Context, result: CaseResult, table: Table | None
) -> Symptom | None:
    scenarios = (each for each in (table.tests if table else ()) if each.test == result.test)
    scenario = next(scenarios, Scenario(kind="test", path="", test=result.test))
    test = _test_of(defect, scenario)
    line = _failing_line(table, scenario) if table else ""
    if test and line and not holds(test.text, line):
        # A long test is cut down to what is new, but it may fail in what is old.
        test = _whole(context, test, _TEST_CHARACTERS)
    if test is None or len(test.text) > _TEST_CHARACTERS:
        return None
    helpers = helpers_of(context, [test])
    listing = test_listing(defect, test)
    parts = ["This test fails because of the bug:", listing, helper_listing(defect, helpers)]
    parts.append(_which_case(test, result.test))
    if result.failure:
        where = f" at {quoted(line)}" if line and holds(listing, line) else ""
        parts += [f"It fails{where} with:", fenced(outcome_text(result.failure))]
    text = "\n\n".join(filter(None, parts))
    route = _route(defect, context, test)
    return Symptom(text, scenario, route, helpers.is_complete, tests=(test,))


def _failing_line(table: Table, scenario: Scenario) -> str:
    bugs = {each.id for each in table.mutants if each.origin == "bug"}
    name = scenario.id
    return next((r.outcome.line for r in table.runs if r.mutant in bugs and r.scenario == name), "")


def holds(code: str, line: str) -> bool:
    return "".join(line.split()) in "".join(code.split())


def _which_case(test: RegressionTest, run: str) -> str:
    """Of a test with parameters or with a table of cases."""
    name = test.name.rpartition(".")[2]
    case = re.search(rf"{re.escape(name)}(?:\[(.+)\]|/(.+)| with data set (.+))$", run)
    return f"The case that runs is {quoted(next(filter(None, case.groups())))}." if case else ""


def _written_tests(defect: Defect, context: Context) -> Symptom | None:
    """With no run to say which test fails, all are shown that can be seen to reach the fault."""
    # A test that is cut down may have lost a step that its checks rest on.
    tests = [_whole(context, test, _WHOLE_TEST_CHARACTERS) for test in defect.tests]
    tests.sort(key=lambda test: not test.is_whole)
    routes = {test: _route(defect, context, test) for test in tests if _checks(test)}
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
        route=None if routes[wanted[0]] is None else tuple(callers),
        is_complete=bool(wanted[0].name) and helpers.is_complete and len(listings) == len(wanted),
        may_all_pass=len(listings) < len(routes) or _is_hard_to_test(defect),
        tests=tuple(listings),
    )


def _is_hard_to_test(defect: Defect) -> bool:
    return bool(_HARD_TO_TEST.search(f"{defect.symptom} {defect.topic}"))


def _route(defect: Defect, context: Context, test: RegressionTest) -> tuple[Definition, ...] | None:
    if not test.name:
        return None
    code = [test.text, *(each.text for each in helpers_of(context, [test]).definitions)]
    language = language_named(defect.language, defect.path)
    return route_to_fault(
        defect, context, test.path, "\n".join(without_comments(language, t) for t in code)
    )


def _whole(context: Context, test: RegressionTest, most_characters: int) -> RegressionTest:
    """The test uncut, if it is no longer than that."""
    for each in context.definitions:
        is_it = (each.relation, each.path, each.symbol) == ("test", test.path, test.name)
        if is_it and 0 < len(each.text) <= most_characters and not test.is_whole:
            return replace(test, text=each.text, is_whole=True)
    return test


def _is_run_of(run: str, test: RegressionTest) -> bool:
    name = test.name.rpartition(".")[2] if re.fullmatch(r"[\w.]+", test.name) else test.name
    return has_word(name, run)


def _checks(test: RegressionTest) -> bool:
    """Whether it states what should happen, and is no fixture, helper or scrap of set-up."""
    heading, _, body = test.text.strip().partition("\n")
    if test.name and _NO_TEST.search(
        "\n".join(test.text.split("\n")[: 2 if "@" in heading else 1])
    ):
        return False
    is_case = re.search(r"(?i)test|\bit\b|fact|theory", heading)
    return not test.name or bool(_ASSERTS.search(body) or (is_case and test.is_whole))


def _test_of(defect: Defect, scenario: Scenario) -> RegressionTest | None:
    """The regression test that a scenario is, or is made from."""
    tests = [test for test in defect.tests if _is_run_of(scenario.test, test)]
    return max(tests, key=lambda test: (test.path == scenario.path, len(test.name)), default=None)


def scenario_listing(defect: Defect, context: Context, scenario: Scenario) -> str:
    """With its helpers. Empty for a test whose text is not at hand, or is too long."""
    test = _test_of(defect, scenario)
    if scenario.text:
        listing = fenced(dedented(scenario.text), defect.language)
    else:
        test = test and _whole(context, test, _WHOLE_TEST_CHARACTERS)
        listing = test_listing(defect, test) if test else ""
    helpers = helpers_of(context, [test] if test else [], scenario.text)
    if not listing or len(listing) > _TEST_CHARACTERS or not helpers.is_complete:
        return ""
    # A variation may bring its helpers along.
    lacking = (d for d in helpers.definitions if d.text.strip().split("\n")[0] not in scenario.text)
    helpers = helpers._replace(definitions=tuple(lacking))
    case = _which_case(test, scenario.test) if test and not scenario.text else ""
    return "\n\n".join(filter(None, [listing, helper_listing(defect, helpers), case]))


def outcome_text(failure: str) -> str:
    """A quoted traceback is left out, since it shows the faulty line."""
    text = failure.partition("Traceback (most recent call last)")[0].strip()
    return text if len(text) <= _FAILURE_CHARACTERS else text[:_FAILURE_CHARACTERS] + " ..."
