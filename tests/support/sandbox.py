"""Harmless sample projects for tests that run code in the sandbox."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from builder._errors import BuilderError
from builder._execution import Environments, Workspace, open_workspace, prove, require_sandbox
from builder._execution.ecosystems.python.runner import Pytest
from builder._execution.sandbox import View, toolchain
from builder._history import open_repository
from builder._records import Defect, Proof, Recipe
from builder._records.runs import Mutant, Replacement, Table
from builder._store import Store
from builder._workflows.mine import mine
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


def borrowed_pytest(project):
    """The pytest that runs these tests, in place of one that would have to be installed."""
    packages = Path(pytest.__file__).parents[1]
    variables = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": "/env/packages"}
    view = toolchain(Path(sys.base_prefix)) | View({"/env/packages": packages}, variables=variables)
    return Pytest(project, view | project.checkout.view, "", "borrowed")


def sample_project(folder, before=None, fix=None):
    """A repository whose last commit fixes `paging.last` and adds its test."""
    repository = Repository(folder)
    files = {"paging.py": FAULTY, "framework.py": _FRAMEWORK}
    repository.commit("Add paging", files | (before or {}))
    files = {"paging.py": FIXED, "tests/test_paging.py": REGRESSION}
    repository.commit("Fix IndexError when asking for the last item", files | (fix or {}))
    return repository


class Proving(NamedTuple):
    """A defect whose workspace is still open."""

    defect: Defect
    proof: Proof
    table: Table | None
    workspace: Workspace
    log: list[str]

    def mutant(self, old, new):
        """The fix, with some text of its main function replaced."""
        site = self.defect.sites[0]
        assert old in site.after
        replacement = Replacement(
            path=site.after_path,
            start_line=site.after_start_line,
            old=site.after,
            new=site.after.replace(old, new),
        )
        return Mutant(origin="edited fix", replacements=(replacement,))

    def outcome(self, old, new):
        """How the first regression test ends on such a mutant."""
        return self.workspace.run([self.mutant(old, new)], self.table.tests)[0].outcome


@contextmanager
def proving(repository, folder, recipe=None, environments=None):
    """Mines a sample repository into a scratch folder, and proves its newest defect."""
    mine([repository.path], folder / "store", jobs=1, items=False)
    defect = max(Store(folder / "store").defects(), key=lambda each: each.fixed_at)
    environments, log = Environments(environments or folder / "environments"), []
    with (
        open_repository(repository.path) as history,
        open_workspace(defect, history, recipe, environments) as workspace,
    ):
        proof, table = prove(defect, workspace, log)
        print(*log, sep="\n")
        yield Proving(defect, proof, table, workspace, log)
