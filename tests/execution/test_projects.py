"""Ordinary projects, built by the real pip, npm and cmake."""

import json

import pytest

from builder._records import Recipe
from tests.support.repos import Repository
from tests.support.sandbox import FAULTY, FIXED, REGRESSION, sample_project

pytestmark = pytest.mark.integration

PYPROJECT = """\
[build-system]
requires = ["flit_core"]
build-backend = "flit_core.buildapi"
[project]
name = "paging"
version = "1.2"
description = "Pages"
optional-dependencies.test = ["six", "ruff"]
[tool.pytest.ini_options]
addopts = "--cov"
"""


def test_a_python_project(tmp_path, proof_of):
    test = "import six, importlib.metadata as m\nassert m.version('paging') == '1.2'\n" + REGRESSION
    repository = Repository(tmp_path / "repo")
    repository.commit("Add paging", {"pyproject.toml": PYPROJECT, "src/paging.py": FAULTY})
    repository.commit("Fix IndexError", {"src/paging.py": FIXED, "tests/test_paging.py": test})
    proof = proof_of(repository, None, versions=[FIXED.replace("- 1", "- 2")])
    assert proof.fail_to_pass[0].failure == "IndexError: list index out of range"
    assert "assert 2 == 3" in proof.trials[-1].results[0].failure
    assert not list(tmp_path.glob("environments/*/bin/ruff"))


def test_a_python_project_with_no_manifest(tmp_path, proof_of):
    assert proof_of(sample_project(tmp_path / "repo"), None).status == "proved"


SOURCE = "function last(items) {\n  const index = items.length - 2;\n  return items[index];\n}\n"
SUITE = """
describe("last", () => {{
  it("is the final item", () => {{ {check} }});
  it("has a name", () => {{ if (!last.name) throw new Error(); }});
}});
"""
ASSERT = SUITE.format(check='require("node:assert").strictEqual(last([7, 8, 9]), 9);')
EXPECT = SUITE.format(check="expect(last([7, 8, 9])).toBe(9);")
TAPE = """
require("tape")("last", (t) => {
  t.test("is the final item", (s) => { s.equal(last([7, 8, 9]), 9); s.end(); });
  t.test("has a name", (s) => { s.ok(last.name); s.end(); });
});
"""
REQUIRE = 'const last = require("../paging.js");\n'


@pytest.mark.parametrize(
    ("packages", "test"),
    [
        ({}, REQUIRE + 'const { describe, it } = require("node:test");' + ASSERT),
        ({"mocha": "^11"}, REQUIRE + ASSERT),
        ({"jest": "^29"}, REQUIRE + EXPECT),
        ({"tape": "^5"}, REQUIRE + TAPE),
        (
            {"vitest": "^3", "vite": "^6"},
            'import last from "../paging.js";\nimport { describe, expect, it } from "vitest";'
            + EXPECT,
        ),
    ],
    ids=["node", "mocha", "jest", "tape", "vitest"],
)
def test_a_node_project(tmp_path, proof_of, packages, test):
    export = "export default last;\n" if "vitest" in packages else "module.exports = last;\n"
    fixed = SOURCE.replace("- 2", "- 1")
    repository = Repository(tmp_path / "repo")
    manifest = json.dumps({"devDependencies": packages | {"eslint": "^9"}})
    repository.commit("Add paging", {"package.json": manifest, "paging.js": SOURCE + export})
    repository.commit("Fix wrong last item", {"paging.js": fixed + export, "test/a.test.js": test})
    versions = [fixed.replace("items.length", "items.size.value"), fixed.replace("- 1", "- )")]
    proof = proof_of(repository, None, versions=versions)
    [case] = proof.fail_to_pass
    assert case.test == "test/a.test.js::last > is the final item"
    assert "8" in case.failure and "9" in case.failure and "a.test.js" not in case.failure
    assert [trial.status for trial in proof.trials] == ["passes", "fails", "fails", "broken"]
    assert proof.trials[2].results[0].failure == (
        "TypeError: Cannot read properties of undefined (reading 'value')"
    )
    assert not list(tmp_path.glob("environments/*/node_modules/eslint"))


def test_a_c_project_with_its_own_commands(tmp_path, proof_of):
    faulty = "int last(int *items, int size) {\n    return items[size - 2];\n}\n"
    fixed = faulty.replace("- 2", "- 1")
    build = "cmake_minimum_required(VERSION 3.21)\nproject(paging C)\nenable_testing()\n"
    build += "add_executable(last tests/last.c paging.c)\nadd_test(NAME last COMMAND last)\n"
    test = "#include <stdio.h>\nint last(int *, int);\nint main(void) {\n"
    test += '    int got = last((int[]){7, 8, 9}, 3);\n    printf("got %d", got);\n'
    test += "    return got != 9;\n}\n"
    repository = Repository(tmp_path / "repo")
    repository.commit("Add paging", {"CMakeLists.txt": build, "paging.c": faulty})
    repository.commit("Fix wrong last item", {"paging.c": fixed, "tests/last.c": test})
    recipe = Recipe(
        install="cmake -B build",
        test="cmake -B build && cmake --build build && ctest --test-dir build --output-junit"
        " junit.xml",
        results="build/junit.xml",
    )
    versions = [fixed.replace("- 1", "- 3"), fixed.replace("size -", "absent -")]
    proof = proof_of(repository, recipe, versions=versions)
    assert [case.failure for case in proof.fail_to_pass] == ["got 8"]
    assert [trial.status for trial in proof.trials] == ["passes", "fails", "fails", "broken"]
    assert proof.trials[2].results[0].failure == "got 7"
