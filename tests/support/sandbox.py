"""Harmless sample projects for tests that run code in the sandbox."""

import os
import sys
from pathlib import Path

import pytest

from builder._errors import BuilderError
from builder._execution import require_sandbox
from builder._execution.python_tests import Pytest
from builder._execution.sandbox import View, shown, toolchain
from builder._records import Recipe
from tests.support.repos import Repository


def _is_missing():
    try:
        require_sandbox()
    except BuilderError:
        return not os.environ.get("CI")
    return False


needs_sandbox = pytest.mark.skipif(_is_missing(), reason="bubblewrap is missing or cannot run")

FAULTY = """\
def last(items):
    index = len(items)
    return items[index]
"""
FIXED = FAULTY.replace("len(items)", "len(items) - 1")
REGRESSION = """\
from paging import last


def test_last():
    assert last([1, 2, 3]) == 3, f"got {last([1, 2, 3])}"
"""
# A test framework that needs no installation, and starts in a few milliseconds.
_FRAMEWORK = """\
import sys

def quoted(text):
    return "".join(f"&#{ord(character)};" for character in text)

cases = ""
for path in sys.argv[1:]:
    exec(open(path).read(), scope := {})
    for name in [name for name in scope if name.startswith("test_")]:
        try:
            failure = scope[name]() or ""
        except Exception as error:
            failure = f'<failure type="{type(error).__name__}" message="{quoted(str(error))}"/>'
        cases += f'<testcase classname="{path[2:]}" name="{name}">{failure}</testcase>'
open("junit.xml", "w").write(f"<testsuite>{cases}</testsuite>")
"""
RECIPE = Recipe(test='python3 -S framework.py "$@"', tools=(sys.base_prefix,))


def borrowed_pytest(checkout, *_):
    """The pytest that runs these tests, in place of one that would have to be installed."""
    view = toolchain(Path(sys.base_prefix)) | toolchain(Path(sys.prefix))
    view |= shown(Path(sys.prefix, "pyvenv.cfg")) | checkout.view
    return Pytest(view | View(variables={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}))


def sample_project(folder, before=None, fix=None):
    """A repository whose last commit fixes `paging.last` and adds its test."""
    repository = Repository(folder)
    files = {"paging.py": FAULTY, "framework.py": _FRAMEWORK}
    repository.commit("Add paging", files | (before or {}))
    files = {"paging.py": FIXED, "tests/test_paging.py": REGRESSION}
    repository.commit("Fix IndexError when asking for the last item", files | (fix or {}))
    return repository
