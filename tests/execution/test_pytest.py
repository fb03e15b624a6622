"""Our plugin within a real pytest, borrowed from the environment that runs these tests."""

import pytest

from builder import _limits
from builder._execution.checkout import Checkout
from builder._execution.running import Selection
from tests.support.sandbox import borrowed_pytest, needs_sandbox

pytestmark = needs_sandbox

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
    def run(files, **selection):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        selected = Selection(files=("test_a.py",), **selection)
        return borrowed_pytest(Checkout(tmp_path)).run(selected, 120)

    return run


def test_failures_are_short_and_hold_both_values(run):
    report = run({"test_a.py": TESTS, "pytest.ini": "[pytest]\naddopts = --cov -x"})
    long, tail = "x" * 90, " FROM t" * 15
    assert {name.removeprefix("test_a.py::"): c.failure for name, c in report.cases.items()} == {
        "test_number[1]": f"AssertionError: assert [1, '{long}'] == [2, '{long}']",
        "test_number[2]": "",
        "test_noise": "OSError: <object object> in <tmp>/a.txt, test_a.py",
        "test_teardown": "KeyError: 'late'",
        "test_reads": "",
        "Rows::test_parts": f"AssertionError: 'SELECT b{tail}' != 'SELECT a{tail}'",
        "Rows::test_lists": "AssertionError: Lists differ: [1, 2] != [1, 3]",
    }
    assert report.names(passed=True) == {"test_a.py::test_number[2]", "test_a.py::test_reads"}


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ({"tests": ("test_a.py::test_number[2]",)}, {"test_number[2]"}),
        ({"names": ("test_lists",), "mentions": ("rows",)}, {"Rows::test_lists", "test_reads"}),
    ],
)
def test_only_the_selected_tests_run(run, selection, expected):
    assert run({"test_a.py": TESTS}, **selection).cases.keys() == {
        f"test_a.py::{name}" for name in expected
    }


@pytest.mark.parametrize(
    "importer",
    [
        {"test_a.py": "import shop\ndef test_a(): ..."},
        {"test_a.py": "def test_a():\n    import shop"},
        {"test_a.py": "def test_a(): ...", "conftest.py": "import shop"},
    ],
)
def test_code_that_does_not_compile_is_no_failure(run, importer):
    report = run({"shop.py": "def price(:"} | importer)
    assert not report.cases
    assert report.load_error.startswith("SyntaxError")


def test_an_endless_test_is_undecided_and_the_rest_still_count(run, monkeypatch):
    monkeypatch.setattr(_limits, "PYTEST_CPU_SECONDS", 0.2)
    report = run({"test_a.py": "def test_a():\n    while True: pass\ndef test_b(): assert 0"})
    assert report.exhausted
    assert report.cases.keys() == {"test_a.py::test_b"}


def test_a_run_that_dies_shows_nothing(run):
    report = run({"test_a.py": "import os\ndef test_a(): assert 0\ndef test_b(): os._exit(0)"})
    assert report.lost
    assert not report.cases
