"""What a prompt shows of a regression test, and when `detect` may be asked with it."""

import pytest

from builder._questions import build_items
from builder._questions.case import open_case
from builder._questions.expectations import expectation_of
from builder._records import CaseResult, Proof
from builder._records.runs import Mutant, Outcome, Replacement, Run, Scenario, Table
from tests.support.questions import case_of, mined

CODE = """
RATE = 3


class Till:
    def __init__(self, start):
        self.start = start

    def fee(self, count):
        if count > 10:
            return 0
        return self.start + count * RATE

    def bill(self, count):
        return rounded(self.fee(count))


def rounded(cents):
    return cents - cents % 5
"""
FIX = ("> 10", ">= 10")
PATH = "tests/test_till.py"


def case_with(test, before="", others=None, fix=FIX):
    others = {PATH: before} | (others or {})
    return case_of(CODE, *fix, others=others, added={PATH: f"{before}\n{test}\n"})


def detects(test, fix=FIX):
    items = build_items(*mined(CODE, *fix, added={PATH: test}), None, 0)
    return [item for item in items if item.task == "detect"]


def test_helpers_fixtures_and_constants_are_shown_and_nothing_else():
    before = "START = 7\nOTHER = 1\n\ndef check(till):\n    assert till.fee(10) == 0\n"
    conftest = "@pytest.fixture\ndef till():\n    return Till(2)\n\ndef unused():\n    pass\n"
    test = "def test_ten(till):\n    till.start = START\n    check(till)"
    symptom = case_with(test, before, {"tests/conftest.py": conftest}).symptom
    assert symptom.is_complete
    assert symptom.route == ()
    assert all(text in symptom.text for text in ("START = 7", "def check(", "return Till(2)"))
    assert "OTHER" not in symptom.text
    assert "unused" not in symptom.text


def test_the_set_up_of_the_own_class_is_shown_and_not_that_of_another():
    before = "".join(
        f"class Test{name}:\n    def setUp(self):\n        self.till = Till({start})\n\n"
        for name, start in (("One", 1), ("Two", 2))
    )
    text = case_with("    def test_ten(self):\n        assert self.till.fee(10) == 0", before)
    assert "Till(2)" in text.symptom.text
    assert "Till(1)" not in text.symptom.text


def test_a_line_of_a_long_string_is_no_constant():
    before = 'def test_text():\n    text = """\ntill = 1\nclass Till\n"""\n    assert text\n'
    test = "def test_ten():\n    till = Till(1)\n    assert till.fee(10) == 0"
    assert "From the test suite" not in case_with(test, before).symptom.text


def test_a_helper_that_is_too_long_to_show_leaves_the_symptom_incomplete():
    before = "def check(till):\n" + "    assert till.fee(10) == 0\n" * 130
    assert not case_with("def test_ten():\n    check(Till(1))", before).symptom.is_complete


def test_a_fixture_and_a_reworded_test_are_no_symptom():
    old = "def test_one():\n    till = Till(1)\n    assert till.fee(1) == 4\n"
    new = (
        "@pytest.fixture\ndef till():\n    return Till(1)\n\n\n"
        "def test_one(till):\n    assert till.fee(1) == 4\n"
    )
    assert "```" not in case_of(CODE, *FIX, others={PATH: old}, added={PATH: new}).symptom.text


def test_only_the_tests_that_reach_the_fault_are_shown():
    tests = "def test_a():\n    assert other(1)\n\ndef test_b():\n    assert Till(1).fee(10) == 0"
    assert "other(1)" not in case_with(tests).symptom.text


def test_the_assertion_that_failed_is_named_even_if_it_is_old():
    old = "def test_fees():\n" + "".join(f"    assert Till({n}).fee(10) < 99\n" for n in range(30))
    new = old + "    assert Till(1).fee(10) == 0\n"
    defect, context = mined(CODE, *FIX, others={PATH: old}, added={PATH: new})
    scenario = Scenario(kind="test", path=PATH, test=f"{PATH}::test_fees[small]")
    edit = Replacement(path=defect.path, start_line=8, old=defect.after, new=defect.before)
    bug, line = Mutant(origin="bug", replacements=(edit,)), "assert Till(4).fee(10) < 99"
    outcome = Outcome(status="failed", text="AssertionError", line=line)
    run = Run(environment="", mutant=bug.id, scenario=scenario.id, outcome=outcome)
    failed = CaseResult(test=scenario.test, passed=False, failure="AssertionError")
    proof = Proof(defect_id=defect.id, status="proved", fail_to_pass=(failed,))
    table = Table(mutants=(Mutant(origin="fix"), bug), scenarios=(scenario,), runs=(run,))
    text = open_case(defect, context, proof, 0, table).symptom.text
    assert f"It fails at `{line}` with" in text
    assert text.count(line) == 2
    assert "The case that runs is `small`." in text


def test_detect_shows_all_that_stands_between_the_test_and_the_answer():
    items = detects("def test_ten():\n    assert Till(1).bill(10) == 0\n")
    assert len(items) >= 2
    for item in items:
        assert all(f in item.question for f in ("def bill", "def rounded", "__init__", "RATE = 3"))
        assert item.choices[item.answer].startswith("No") == (
            ">= 10" in item.question or "10 <=" in item.question
        )


@pytest.mark.parametrize(
    ("test", "fix"),
    [
        ("assert checkout([1]) == 0", FIX),
        ("assert Till(1).fee(77) == 0", ("> 10", "> 10 or count == 77")),
        ("assert Till(1).fee(0) == 0", ("count * RATE", "count * self.discount")),
        (
            "assert Till(1).fee(0) == 0",
            ("if count", "if not count:\n            return 0\n        if count"),
        ),
        ("assert Till(1).fee(0) == 0", ("count * RATE", "count * daily_rate")),
    ],
    ids=["no way", "a number to search for", "unseen state", "twice the guards", "unseen name"],
)
def test_detect_is_not_asked_if_it_cannot_be_worked_out_or_needs_no_thought(test, fix):
    assert not detects(f"def test_it():\n    {test}\n", fix)


def test_detect_is_not_asked_with_a_test_that_may_only_guard_what_always_worked():
    guard = "def test_a():\n    assert Till(1).fee(1) == 4\n"
    assert detects(guard)
    assert not detects(f"{guard}\ndef test_b():\n    assert checkout(5 + 5) == 0\n")


@pytest.mark.parametrize(("lines", "is_asked"), [(1, True), (110, False)])
def test_a_missing_step_is_asked_about_only_if_no_unseen_call_may_take_it(lines, is_asked):
    helper = "def prepare(rows):\n" + f"    rows.append('{'x' * 40}')\n" * lines
    code = f"{helper}\ndef first(rows):\n    prepare(rows)\n    return rows[0]\n"
    added = {PATH: "def test_it():\n    assert first([2, 1]) == 1\n"}
    found = mined(code, "    prepare(rows)", "    rows.sort()\n    prepare(rows)", added=added)
    assert any(item.task == "detect" for item in build_items(*found, None, 0)) == is_asked


@pytest.mark.parametrize(
    ("message", "is_shown"), [("far too many", True), ("over quota", False), ("over {most}", False)]
)
def test_a_fix_is_not_shown_without_a_reworded_string_that_matters(message, is_shown):
    old = "    if count > 9:\n        count -= 1\n        raise ValueError(f'too many')\n"
    new = old.replace("if count > 9", "most = 8\n    if count > most").replace("too many", message)
    added = {PATH: "def test_it():\n    with raises(ValueError, match='quota'):\n        take(9)\n"}
    assert bool(case_of(f"def take(count):\n{old}", old, new, added=added)) == is_shown


def test_a_fix_is_not_shown_without_a_full_stop_that_its_test_demands():
    old = "    if count > 9:\n        count -= 1\n        raise ValueError('too many')\n"
    new = old.replace("> 9", "> 8").replace("many", "many.")
    for pattern, is_shown in (("many", True), (r"^too many\.$", False)):
        test = f"def test_it():\n    raises(ValueError, take, 9).match(r'{pattern}')\n"
        assert bool(case_of(f"def take(count):\n{old}", old, new, added={PATH: test})) == is_shown


@pytest.mark.parametrize(("check", "is_shown"), [("take(9) == 8", True), ("caplog.text", False)])
def test_a_fix_is_not_shown_without_logging_that_its_test_may_read(check, is_shown):
    old = "    if count > 9:\n        count -= 1\n    return count\n"
    new = old.replace("> 9:", "> 8:\n        logger.warning(count)")
    added = {PATH: f"def test_it():\n    take(9)\n    assert {check}\n"}
    assert bool(case_of(f"def take(count):\n{old}", old, new, added=added)) == is_shown


@pytest.mark.parametrize("own", ["", "    def pay(x):\n        return x\n"])
def test_a_function_within_another_test_is_no_helper(own):
    old = "def test_old():\n    def pay(x):\n        return 'namesake'\n    assert pay(1)\n\n\n"
    new = f"def test_new():\n{own}    assert Till(1).fee(pay(10)) == 0\n"
    text = case_of(CODE, *FIX, others={PATH: old}, added={PATH: old + new}).symptom.text
    assert "pay(10)" in text
    assert "namesake" not in text


def test_a_changed_test_of_ordinary_length_is_shown_whole():
    steps = "".join(f"    prepare({number})\n" for number in range(30))
    before = f"def test_fees():\n{steps}"
    added = {PATH: f"{before}    assert Till(1).fee(10) == 0\n"}
    assert steps in case_of(CODE, *FIX, others={PATH: before}, added=added).symptom.text


@pytest.mark.parametrize(
    "head",
    [
        "for (const size of [\n  10,\n  11,\n]) {",
        "const SIZES = [10, 11];\nSIZES.forEach((size) => {",
    ],
)
def test_the_values_of_a_loop_around_a_test_are_shown(head):
    code = "function fee(count) {\n  const free = count > 10;\n  return free ? 0 : count;\n}\n"
    end = "}" if head.startswith("for") else "});"
    test = f"{head}\n  it('is free', () => {{\n    assert(!fee(size));\n  }});\n{end}\n"
    case = case_of(code, *FIX, path="till.js", added={"test/till.test.js": test})
    assert case.symptom.is_complete
    assert all(line in case.symptom.text for line in head.split("\n"))


def test_a_case_in_a_text_file_keeps_its_headings_and_its_own_ending():
    old, new = "Plain\n--\ntext\n--\nEND\n", "Heading of one letter\n--\n# A\n--\nEND\n"
    files = {"others": {"tests/cases.txt": old}, "added": {"tests/cases.txt": f"{old}\n{new}"}}
    assert f"```\n{new}```" in case_of(CODE, *FIX, **files).symptom.text


def test_a_method_of_an_inner_test_class_is_no_helper_of_the_outer():
    inner = "class TestAll:\n    class Inner:\n        def make(self):\n            return None\n"
    test = "    def test_ten(self):\n        assert self.make().fee(10) == 0"
    assert "return None" not in case_with(test, inner).symptom.text


def test_a_double_in_go_is_shown_with_its_methods():
    code = "package till\n\nfunc Free(c Counter) bool {\n\treturn c.Count() > 10\n}\n"
    doubles = "package till\n\n" + "".join(
        f"type {name} struct{{}}\n\nfunc (c *{name}) Count() int {{\n\treturn {count}\n}}\n\n"
        for name, count in (("ten", 10), ("nine", 9))
    )
    test = "func TestFree(t *testing.T) {\n\tif !Free(&ten{}) {\n\t\tt.Fail()\n\t}\n}\n"
    files = {"others": {"till_test.go": doubles}, "added": {"till_test.go": doubles + test}}
    text = case_of(code, *FIX, path="till.go", **files).symptom.text
    assert "return 10" in text
    assert "nine" not in text


def test_a_helper_within_another_is_shown_once():
    code = "class Till {\n  boolean free(Counter c) {\n    return c.count() > 10;\n  }\n}\n"
    double = (
        "  Counter ten = new Counter() {\n    int count() {\n      return 5 + 5;\n    }\n  };\n"
    )
    test = "  @Test\n  void isFree() {\n    assertTrue(new Till().free(ten));\n  }\n"
    path, suite = "src/test/TillTest.java", f"class TillTest {{\n{double}\n%s}}\n"
    files = {"others": {path: suite % ""}, "added": {path: suite % test}}
    assert case_of(code, *FIX, path="Till.java", **files).symptom.text.count("5 + 5") == 1


@pytest.mark.parametrize(
    ("call", "is_asked"), [("max", True), ("scale_up", False), ("zlib.crc32", False)]
)
def test_detect_needs_to_know_what_the_changed_statement_calls(call, is_asked):
    code = f"def fee(count):\n    extra = 2\n    return {call}(count, 1) + extra\n"
    test = {PATH: "def test_it():\n    assert fee(3) == 1\n"}
    items = build_items(*mined(code, "+ extra", "- extra", added=test), None, 0)
    assert any(item.task == "detect" for item in items) == is_asked


def test_a_report_that_quotes_the_faulty_code_is_cut():
    message = "Fix the fee\n\nTen items were wrongly charged, as `count > 10` was false."
    test = {PATH: "def test_it():\n    assert Till(1).fee(10) == 0\n"}
    case = case_of(CODE, *FIX, added=test, message=message)
    assert "count > 10" in case.defect.symptom
    assert "count > 10" not in expectation_of(case).report
