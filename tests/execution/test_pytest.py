"""Our driver within a real pytest, borrowed from the environment that runs these tests."""

from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest

from builder._execution import Environments, baseline, with_code
from builder._execution.checkout import Checkout
from builder._execution.ecosystem import Project, Request, Selection
from builder._execution.proof import HUNG
from builder._records.runs import Mutant, Replacement, Scenario
from tests.support.sandbox import FAULTY, FIXED, borrowed_pytest, needs_sandbox, sample_project

pytestmark = [needs_sandbox, pytest.mark.usefixtures("without_installing")]
TEST = "tests/test_paging.py"

TESTS = """\
import unittest
import pytest

@pytest.mark.parametrize("n", [1, 2])
def test_number(n):
    assert [n, "x" * 90] == [2, "x" * 90]

def test_noise(tmp_path):
    raise OSError(f"\\x1b[31m{object()}\\x1b[0m in {tmp_path}/a.txt, {__file__}")

@pytest.mark.skip
def test_skipped(): ...

@pytest.mark.xfail
def test_expected():
    assert False

@pytest.fixture
def cleanup():
    yield
    raise KeyError("late")

def test_teardown(cleanup): ...

def test_reads():
    assert "fixtures/rows.sql"

class Rows(unittest.TestCase):
    def test_parts(self):
        for word in ["SELECT a", "SELECT b"]:
            with self.subTest(word):
                self.assertEqual(word + " FROM t" * 15, "SELECT a" + " FROM t" * 15)

    def test_lists(self):
        self.assertEqual([1, 2], [1, 3])
"""


@pytest.fixture
def run(tmp_path):
    (folder := tmp_path / "repo").mkdir()
    environments = Environments(tmp_path / "environments")
    project = Project("repo", Checkout(folder), environments, datetime.now(UTC), (), (), ())

    def run(files, test_seconds=30, **selection):
        for name, text in files.items():
            (folder / name).write_text(text)
        selected = Selection(files=("test_a.py",), **selection)
        return runner.run(Request(selection=selected, seconds=120, test_seconds=test_seconds))

    with ExitStack() as stack:
        runner = stack.enter_context(closing(borrowed_pytest(project)))
        yield run


def test_failures_are_short_and_hold_both_values(run):
    settings = "[pytest]\naddopts = --cov shop -x -n auto --strict-config --ruff\nunknown = 1"
    report = run({"test_a.py": TESTS, "pytest.ini": settings})
    long, tail = "x" * 90, " FROM t" * 15
    texts = {name.removeprefix("test_a.py::"): c.text for name, c in report.outcomes.items()}
    assert texts == {
        "test_number[1]": f"AssertionError: assert [1, '{long}'] == [2, '{long}']",
        "test_number[2]": "",
        "test_noise": "OSError: <object object> in <tmp>/a.txt, test_a.py",
        "test_teardown": "KeyError: 'late'",
        "test_reads": "",
        "Rows::test_parts": f"AssertionError: 'SELECT b{tail}' != 'SELECT a{tail}'",
        "Rows::test_lists": "AssertionError: Lists differ: [1, 2] != [1, 3]",
    }
    assert report.outcome("test_a.py::Rows::test_lists").line == "self.assertEqual([1, 2], [1, 3])"


def test_the_projects_own_options_and_plugins_hold(run):
    files = {
        "pytest.ini": "[pytest]\naddopts = -p pages --size=7",
        "pages.py": "def pytest_addoption(parser):\n    parser.addoption('--size')",
        "test_a.py": "def test_a(request, cache):\n    assert request.config.option.size == '7'",
    }
    assert run(files).names("passed") == ["test_a.py::test_a"]


def test_only_the_selected_tests_run(run):
    report = run({"test_a.py": TESTS}, tests=("test_a.py::test_number[2]",))
    assert [*report.outcomes] == ["test_a.py::test_number[2]"]
    report = run({}, names=("test_lists",), mentions=("rows",))
    assert [*report.outcomes] == ["test_a.py::test_reads", "test_a.py::Rows::test_lists"]


@pytest.mark.parametrize(
    "importer",
    [
        {"test_a.py": "import shop\ndef test_a(): ..."},
        {"test_a.py": "def test_a():\n    import shop"},
        {"test_a.py": "def test_a(): ...", "conftest.py": "import shop"},
    ],
)
def test_code_that_does_not_compile_is_no_failure(run, importer):
    outcome = run({"shop.py": "def price(:"} | importer).outcome("test_a.py::test_a")
    assert outcome.status == "broken" and outcome.text.startswith("SyntaxError")


def test_an_endless_test_has_hung_and_the_rest_still_count(run):
    report = run({"test_a.py": "def test_a():\n    while True: pass\ndef test_b(): assert 0"}, 0.2)
    assert [each.status for each in report.outcomes.values()] == ["hung", "failed"]


def test_a_run_that_dies_shows_nothing_and_the_next_is_unharmed(run):
    report = run({"test_a.py": "import os\ndef test_a(): assert 0\ndef test_b(): os._exit(0)"})
    assert report.lost and not report.outcomes
    assert run({"test_a.py": "def test_a(): ..."}).names("passed")


@pytest.mark.parametrize(
    ("test", "name"),
    [
        (
            "ROWS = []\ndef test_a():\n    ROWS.append(1)\n"
            "def test_b():\n    assert last(ROWS) == 1\n",
            "test_b",
        ),
        (
            "@pytest.mark.parametrize('key', ['', str(uuid.uuid4())])\n"
            "def test_b(key):\n    assert not key or last([key]) == key\n",
            "test_b[...] #2",
        ),
    ],
    ids=["order", "name"],
)
def test_tests_that_cannot_be_run_by_name(tmp_path, prove, test, name):
    head = "import pytest, uuid\nfrom paging import last\n"
    before = {TEST: head + test.partition("def test_b")[0] * ("ROWS" in test)}
    proving = prove(sample_project(tmp_path / "repo", before, {TEST: head + test}))
    assert [case.test for case in proving.proof.fail_to_pass] == [f"{TEST}::{name}"]
    assert proving.outcome("len(items) - 1", "-1").status == "passed"
    assert proving.outcome("- 1", "+ 1").status == "failed"


def test_a_doctest_within_the_faulty_function(tmp_path, prove):
    doc = '):\n    """\n    >>> last([1])\n    1\n    """\n    assert items\n'
    before = {"paging.py": FAULTY.replace("):\n", doc.replace("last([1])", "1"))}
    fix = {"paging.py": FIXED.replace("):\n", doc), TEST: ""}
    [case] = prove(sample_project(tmp_path / "repo", before, fix)).proof.fail_to_pass
    assert case.failure == "Expected: 1\nGot: IndexError: list index out of range"


def test_a_bug_that_loops_for_ever(tmp_path, prove, monkeypatch):
    monkeypatch.setattr("builder._limits.MUTANT_FACTOR", 0)
    monkeypatch.setattr("builder._limits.MUTANT_TEST_SECONDS", 0.3)
    before = {"paging.py": FAULTY.replace("len(items)", "sum(1 for _ in iter(int, 1))")}
    assert prove(sample_project(tmp_path / "repo", before)).proof.fail_to_pass[0].failure == HUNG


BOOK = """\
import functools


def size():
    return 3


SIZE = size()


class Book:
    __step = 1

    @functools.lru_cache
    def last(self, pages):
        index = len(pages) - self.__step
        return super().__hash__() and pages[pick(index)]


def pick(index, most=9):
    return min(index, most, SIZE)
"""


@pytest.fixture
def book(tmp_path, prove):
    test = "from book import Book\ndef test_a():\n    assert Book().last('abc') == 'c'\n"
    before = {"book.py": BOOK.replace(" - self.__step", "")}
    return prove(
        sample_project(
            tmp_path / "repo", before, {"paging.py": FAULTY, "book.py": BOOK, TEST: test}
        )
    )


def test_a_warm_process_ends_every_mutant_as_a_fresh_one_does(book, monkeypatch):
    edits = [
        ("- self.__step", "- self.__step - 1"),
        ("        index = ", "        pages += 'd'\n        index = "),
        ("return 3", "return 1"),  # It runs at import.
        ("most=9", "most=0"),
        ("__step = 1", "__step = 2"),
        ("most, SIZE)", "most, SIZE)\nSIZE = 0"),
        ("return min", "yield min"),
        ("super().__hash__() and ", ""),
        ("min(index,", "min(index,,"),
        ("min(index,", "min(absent,"),
    ]
    mutants = [
        Mutant(
            origin="edited fix",
            replacements=(
                Replacement(path="book.py", start_line=1, old=BOOK, new=BOOK.replace(*edit)),
            ),
        )
        for edit in edits
    ]
    runner, asked = book.workspace.runner, []
    book.workspace.run([book.table.fix] * 4, book.table.tests)
    cold = runner._cold[0].run
    monkeypatch.setattr(runner._cold[0], "run", lambda *a, **k: asked.append(1) or cold(*a, **k))
    warm = book.workspace.run(mutants, book.table.tests, trace=True)
    assert len(asked) == len(edits) - 3
    monkeypatch.setattr(runner, "_run_warm", lambda _: None)
    assert warm == book.workspace.run(mutants, book.table.tests, trace=True)
    assert [run.outcome.status for run in warm] == [*["failed"] * 7, "passed", "broken", "failed"]


def test_the_table_gets_the_lines_and_functions_reached(book):
    table = with_code(book.workspace, baseline(book.workspace, book.proof, book.table))
    assert table.runs[0].reached == {"book.py": (16, 17, 21), TEST: (3,)}
    assert [(each.symbol, each.start_line) for each in table.code] == [
        ("Book.last", 14),
        ("pick", 20),
    ]


PROGRAM = """\
from book import Book

builder_scenario("last", lambda: Book().last("xy") * 2)
builder_scenario("endless", lambda: sum(1 for _ in iter(int, 1)))
builder_scenario("hash", lambda: str(hash("a")))
"""


def test_programs_give_what_they_observe(book):
    scenarios = [
        Scenario(kind="variation", path=TEST, test=name, source=PROGRAM)
        for name in ("endless", "last", "hash")
    ]
    mutants = [book.table.fix, book.table.bug] * 3  # The later ones run warm.
    runs = book.workspace.run(mutants, scenarios, trace=True, seconds=0.1)
    assert [(run.outcome.status, run.outcome.text[:10]) for run in runs[1::3]] == [
        ("passed", "yy"),
        ("failed", "IndexError"),
    ] * 3
    assert {run.outcome.status for run in runs[::3]} == {"hung"}
    assert runs[1].reached == runs[13].reached == {"book.py": (16, 17, 21)}
    [again] = book.workspace.run(mutants[:1], scenarios[2:], repeat=1)
    assert runs[2].outcome == runs[14].outcome != again.outcome


def test_a_skipped_regression_test_leaves_the_verdict_open(tmp_path, prove):
    old = "import pytest\nfrom paging import last\ndef test_a(): ...\n"
    new = old + "@pytest.mark.skip\ndef test_b():\n    assert last([1]) == 1\n"
    proof = prove(sample_project(tmp_path / "repo", {TEST: old}, {TEST: new})).proof
    assert (proof.status, proof.reason) == ("unknown", "no test ran: the changed ones were skipped")


def test_a_doctest_in_a_document(tmp_path, prove):
    page = "# Pages\n\n```\n>>> from paging import last\n>>> last([4])\n4\n\n```\n"
    [case] = prove(
        sample_project(tmp_path / "repo", fix={"README.md": page, TEST: ""})
    ).proof.fail_to_pass
    assert case.test == "README.md::README.md"


IMPORTING = "from paging import last\nFINAL = last([1, 2])\ndef test_a():\n    assert FINAL == 2\n"


def test_a_bug_that_raises_while_the_tests_are_imported_fails_them(tmp_path, prove):
    proving = prove(sample_project(tmp_path / "repo", fix={TEST: IMPORTING}))
    [case] = proving.proof.fail_to_pass
    assert (case.test, case.failure) == (f"{TEST}::test_a", "IndexError: list index out of range")
    proving.workspace.failure = ""
    table = baseline(proving.workspace, proving.proof, proving.table)
    [run] = proving.workspace.run([table.bug], table.tests)
    assert (run.outcome.status, run.outcome.text) == ("failed", case.failure)
    assert proving.outcome("- 1", "- )").status == "broken"


def test_a_name_that_is_missing_at_import_proves_nothing(tmp_path, prove):
    before = {"paging.py": FAULTY.replace("len(", "size(")}
    proof = prove(sample_project(tmp_path / "repo", before, {TEST: IMPORTING})).proof
    assert (proof.status, proof.reason.partition(":")[0]) == ("unknown", "the tests do not load")
