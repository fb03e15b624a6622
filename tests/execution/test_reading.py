"""Manifests, JUnit XML and failure texts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder._execution import adds_doctest, versions
from builder._execution.checkout import Checkout
from builder._execution.ecosystems.python import settings as project_settings
from builder._execution.ecosystems.python.imports import imported_by
from builder._execution.ecosystems.python.requirements import Needs
from builder._execution.failures import clean, common
from builder._execution.reports import read_junit, summarise
from builder._limits import FAILURE_CHARACTERS
from builder._records.runs import Mutant, Replacement
from tests.support.records import make_defect

quick = settings(derandomize=True, max_examples=60, deadline=None)


@pytest.mark.parametrize(
    ("files", "declared", "expected"),
    [
        ({}, ["Six>=1", 'pytz; extra == "test"', 'sphinx; extra == "docs"'], ["pytz", "six>=1"]),
        ({}, ['PyYAML; extra == "yml"', 'lxml; extra == "xml"'], ["pyyaml"]),
        ({}, ['PyYAML; extra == "cli"', 'ruff; extra == "cli"'], ["pyyaml", "ruff"]),
        (
            {".github/workflows/ci.yml": "run: pip install -e .[xml,docs]"},
            ['lxml; extra == "xml"', 'furo; extra == "docs"', 'six; extra == "old"'],
            ["lxml"],
        ),
        ({}, ['shop[fast]; extra == "dev"', 'ujson; extra == "fast"'], ["ujson"]),
        (
            {},
            ['pandas; extra == "dev"', 'ruff==1; extra == "dev"', "old; python_version<'3'"],
            ["pandas"],
        ),
        (
            {
                "pyproject.toml": '[dependency-groups]\nbase = ["pytz"]\ndev = ["six"]\n'
                'tests = [{include-group = "base"}, {include-group = "tests"}, "pytest-cov"]'
            },
            [],
            ["pytz"],
        ),
        ({"pyproject.toml": '[tool.poetry.group.test.dependencies]\npytz = "^1"'}, [], ["pytz"]),
        ({"pyproject.toml": '[tool.hatch.envs.default]\ndependencies = ["pytz"]'}, [], ["pytz"]),
        ({"tox.ini": "[testenv]\ndeps =\n  pytz\n  py38: six\n  {[base]deps}"}, [], ["pytz"]),
        (
            {
                "requirements/tests.txt": "\ufeff-r base.txt\r\npytz==1 \\\r\n  --hash=md5:0\r\n",
                "requirements/base.txt": "six  # why\n-r tests.txt\n-r ../../outside.txt\n"
                "--index-url http://localhost:1\n-e .\nlocal @ file:///local",
            },
            [],
            ["pytz==1", "six"],
        ),
        ({"pyproject.toml": "project = 3\ndependency-groups = [", "tox.ini": "]["}, [], []),
    ],
)
def test_requirements(tmp_path, files, declared, expected):
    (tmp_path / "outside.txt").write_text("outside")
    (folder := tmp_path / "repo").joinpath("requirements").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    needs = Needs(Checkout(folder), "3.11.7", imported=["yaml"])
    needs.add("", "shop", declared, with_tests=True)
    assert needs.lines() == sorted([*expected, "pytest"])


def test_junit():
    report = summarise(
        read_junit("""<testsuites><testsuite>
        <testcase classname="shop.CartTest" name="total">
          <failure type="AssertionFailedError" message="expected: &lt;3&gt; but was: &lt;2&gt;"
            >at shop.CartTest.total(CartTest.java:9)</failure></testcase>
        <testcase name="TestSum"><failure message="Failed">sum_test.go:8: got 2
--- FAIL: TestSum (0.01s)</failure></testcase>
        <testcase name="slow"><error message="test timed out after 5 seconds"/></testcase>
        <testcase name="skipped"><skipped/></testcase>
        <testcase name="twice"/><testcase name="twice"><error type="Boom"/></testcase>
        <testcase name="fine"/></testsuite></testsuites>""")
    )
    assert {name: report.outcome(name).text for name in report.names("passed", "failed")} == {
        "shop.CartTest::total": "AssertionFailedError: expected: <3> but was: <2>",
        "TestSum": "sum_test.go:8: got 2\n--- FAIL: TestSum",
        "twice": "Boom:",
        "fine": "",
    }
    assert report.names("passed") == ["fine"]


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (
            "TypeError: no\n    at f (/scratch/repo/a.js:1:2)\n    at async Promise.all (index 0)",
            "TypeError: no",
        ),
        (
            'Traceback (most recent call last):\n  File "a.py", line 1\n    f()\nKeyError: 1',
            "KeyError: 1",
        ),
        (
            "<function f at 0x7f3a1c2b3d40> is not <Mock id='140230011'>",
            "<function f> is not <Mock>",
        ),
        (
            'AssertionError: Traceback (most recent call last):\n    File "a", line 1\n  KeyError',
            "AssertionError: KeyError",
        ),
        ("expected shop.Cart@1b6d3586", "expected shop.Cart"),
        ("in /env/packages/lib/python3.11/site-packages/a/b.py", "in a/b.py"),
        ("from 'os' (/home/me/.pyenv/3.12/lib/python3.12/os.py)", "from 'os' (os.py)"),
        ("'/tmp/a' != '/tmp/b', 0xdeadbeef, me@123456 (5s) late", None),
        ("\x1b[1mbold\x1b[0m \x07", "bold \\x07"),
    ],
)
def test_clean(raw, expected):
    assert clean(raw) == (expected or raw)


@quick
@given(st.text(), st.integers(1, 500))
def test_a_clean_failure_is_short_and_inert(text, times):
    cleaned = clean(text * times)
    assert len(cleaned) <= FAILURE_CHARACTERS
    assert "\x1b" not in cleaned
    assert common(cleaned, cleaned) == cleaned


def test_a_time_is_masked_as_a_whole():
    assert common("at 2026-01-02T03:04:05 x", "at 2026-01-02T03:04:06 x") == "at ... x"
    assert common("Error: got a b", "Error: got c") == "Error: got ..."


lines = st.lists(st.text("abé ", max_size=3), min_size=1, max_size=4)


@quick
@given(lines, lines, lines, lines, lines)
def test_splicing_changes_the_sites_and_nothing_else(head, first, second, new_first, new_second):
    defect = make_defect(after="\n".join(first), after_start_line=len(head) + 1)
    below = make_defect(after="\n".join(second), after_start_line=len(head + first + head) + 1)
    defect = make_defect(
        after=defect.after, after_start_line=len(head) + 1, other_sites=below.sites
    )
    source = "\n".join(head + first + head + second).encode()
    replacements = tuple(
        Replacement(path="a", start_line=site.after_start_line, old=site.after, new="\n".join(new))
        for site, new in zip(defect.sites, (new_first, new_second), strict=True)
    )
    changes = versions.changes(Mutant(origin="bug", replacements=replacements), {"a": source}.get)
    expected = "\n".join(head + new_first + head + new_second).encode()
    assert changes.get("a", source) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tox.ini", "[testenv]\nsetenv =\n  TZ = Etc/GMT+5\n  PATH = /\n  A = {env:A}"),
        ("pyproject.toml", '[tool.hatch.envs.test.env-vars]\nTZ = "Etc/GMT+5"'),
        ("Makefile", "test:\n\tTZ=Etc/GMT+5 python -m pytest"),
    ],
)
def test_the_projects_own_variables(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert project_settings.variables(Checkout(tmp_path), "") == {"TZ": "Etc/GMT+5"}


def test_a_doctest_is_new_if_its_call_or_its_result_is():
    old = 'def f():\n    """\n    >>> f()\n    1\n    """\n    return 1'
    assert adds_doctest(old, old.replace("    1", "    2"))
    assert adds_doctest(old, old.replace("> f()", "> +f()"))
    assert not adds_doctest(old, old.replace("return 1", "return 2"))


def test_imports_are_followed_through_the_project(tmp_path):
    (tmp_path / "src/shop").mkdir(parents=True)
    files = {
        "test_a.py": "from shop import (\n    cli,\n)\ndef test():\n    import numpy",
        "src/shop/__init__.py": "from .prices import vat",
        "src/shop/prices.py": "import babel.numbers\ntry:\n    import ujson\nexcept: pass",
        "src/shop/cli.py": "import click",
        "src/shop/unused.py": "import torch",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    found = imported_by(Checkout(tmp_path), ["test_a.py", "src/shop/__init__.py"])
    assert found == {"shop", "numpy", "babel", "click"}
