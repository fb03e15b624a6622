"""Small Node projects of our own, installed from the registry and proved in the sandbox."""

import json
from contextlib import contextmanager

import pytest

from builder._execution import Environments, SetupError, open_workspace, prove
from builder._history import open_repository
from builder._records.runs import Mutant, Replacement, Scenario
from builder._store import Store
from builder._workflows.mine import mine
from tests.support.repos import Repository

pytestmark = pytest.mark.integration

FIXED_LINE = "  return items[items.length - 1];\n"
SOURCE = f"""\
function last(items) {{
  if (items.length === 0) {{
    throw new RangeError("empty");
  }}
{FIXED_LINE}}}
"""
COMMON_JS, MODULE = "module.exports = last;\n", "export default last;\n"
# Types move the lines of the code that runs.
TYPED = "interface Page {\n  size: number;\n}\n" + SOURCE.replace("(items)", "(items: number[])")
REQUIRE, IMPORT = 'const last = require("../paging.js");\n', 'import last from "../paging";\n'
ASSERT = 'const assert = require("node:assert");\n'
NODE_TEST = 'const { describe, it } = require("node:test");\n'
SUITE = """\
describe("last", () => {
  it("is there", () => {});
  it("is the final item", () => {
    CHECK;
  });
});
"""
ASSERTS = SUITE.replace("CHECK", "assert.strictEqual(last([7, 8, 9]), 9)")
EXPECTS = SUITE.replace("CHECK", "expect(last([7, 8, 9])).toBe(9)")
TAPE = """\
require("tape")("last", (outer) => {
  outer.test("is the final item", (t) => {
    t.equal(last([7, 8, 9]), 9);
    t.end();
  });
});
"""
PROGRAM = """\
builder_scenario("loops", () => { for (;;); });
builder_scenario("pair", async () => String(last([1, 2])));
"""


@pytest.fixture(scope="module")
def environments(tmp_path_factory):
    return Environments(tmp_path_factory.mktemp("environments"))


@pytest.fixture
def workspace_of(tmp_path, environments):
    @contextmanager
    def opened(files, source, tests, fault=("length - 1", "length - 2")):
        files = {path: t if isinstance(t, str) else json.dumps(t) for path, t in files.items()}
        repository = Repository(tmp_path / "repo")
        repository.commit("Add paging", files | {source: files[source].replace(*fault)})
        repository.commit("Fix wrong last item", {source: files[source]} | tests)
        mine([repository.path], tmp_path / "store", jobs=1, items=False)
        [defect] = Store(tmp_path / "store").defects()
        with (
            open_repository(repository.path) as history,
            open_workspace(defect, history, None, environments) as workspace,
        ):
            yield defect, workspace

    return opened


def proved(defect, workspace):
    log = []
    proof, table = prove(defect, workspace, log)
    assert proof.status == "proved", "\n".join([proof.reason, *log])
    return proof, table


def manifest(script, **packages):
    versions = {name.replace("_", "-"): version for name, version in packages.items()}
    return {"scripts": {"test": script}, "devDependencies": versions}


FRAMEWORKS = {
    "node": (manifest("node --test"), REQUIRE, NODE_TEST + ASSERT + ASSERTS),
    "mocha": (manifest("nyc mocha", mocha="^11", nyc="^17"), REQUIRE, ASSERT + ASSERTS),
    "tape": (manifest("tape test/*.js", tape="^5"), REQUIRE, TAPE),
    "jasmine": (manifest("jasmine", jasmine="^5"), REQUIRE, EXPECTS),
    "jest": (manifest("jest", jest="^29"), REQUIRE, EXPECTS),
    "vitest": (manifest("vitest --globals", vitest="^3", vite="^6"), IMPORT, EXPECTS),
    "old vitest": (manifest("vitest --globals", vitest="^2"), IMPORT, EXPECTS),
    "newest vitest": (manifest("vitest --globals", vitest="*"), IMPORT, EXPECTS),
    "tsx": (manifest("mocha --import=tsx", mocha="*", tsx="^4"), IMPORT, ASSERT + ASSERTS),
}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_framework_proves_traces_and_runs_mutants_and_programs(workspace_of, framework):
    package, head, body = FRAMEWORKS[framework]
    suffix, text = ("ts", TYPED + MODULE) if head == IMPORT else ("js", SOURCE + COMMON_JS)
    source, test = f"paging.{suffix}", f"test/a.test.{suffix}"
    line = text.splitlines(keepends=True).index(FIXED_LINE) + 1

    def mutant(new):
        replacement = Replacement(path=source, start_line=line, old=FIXED_LINE, new=new)
        return Mutant(origin="edited fix", replacements=(replacement,))

    files = {"package.json": package, source: text}
    with workspace_of(files, source, {test: head + body}) as (defect, workspace):
        proof, table = proved(defect, workspace)
        [case] = proof.fail_to_pass
        assert case.test == f"{test}::last > is the final item"
        assert "8" in case.failure and "9" in case.failure and test not in case.failure

        [run] = workspace.run([table.bug], table.tests, trace=True)
        assert "last([7, 8, 9])" in run.outcome.line
        assert {line - 3, line} <= set(run.reached[source]) and line - 2 not in run.reached[source]

        edits = ["return items.size.value;\n", "return );\n", "for (;;);\n", "return 9;\n"]
        runs = workspace.run([mutant(edit) for edit in edits], table.tests)
        assert [run.outcome.status for run in runs] == ["failed", "broken", "hung", "passed"]
        assert runs[0].outcome.text.startswith("TypeError: Cannot read properties of undefined")

        programs = [
            Scenario(kind="variation", path=test, test=name, source=head + PROGRAM)
            for name in ("loops", "pair")
        ]
        runs = workspace.run([table.fix, table.bug], programs, trace=True, seconds=0.3)
        outcomes = [(run.outcome.status, run.outcome.text) for run in runs]
        assert outcomes == [("hung", ""), ("passed", "2"), ("hung", ""), ("passed", "1")]
        assert line in runs[1].reached[source]


@pytest.mark.parametrize(
    ("package", "test"),
    [
        (manifest("ava", ava="^6"), 'require("ava")("final", (t) => t.is(last([7, 8, 9]), 9));'),
        (
            manifest("tap", tap="^16"),
            'require("tap").test("final", async (t) => t.equal(last([7, 8, 9]), 9));',
        ),
    ],
    ids=["ava", "tap"],
)
def test_a_framework_that_prints_tap(workspace_of, package, test):
    files = {"package.json": package, "paging.js": SOURCE + COMMON_JS}
    with workspace_of(files, "paging.js", {"test/a.test.js": REQUIRE + test}) as opened:
        [case] = proved(*opened)[0].fail_to_pass
    assert case.test == "test/a.test.js::final"


def test_a_workspace_whose_tests_load_the_build_of_a_sibling(workspace_of):
    source = "packages/paging/src/paging.ts"
    files = {
        "package.json": {"packageManager": "pnpm@9.15.0"},
        "pnpm-workspace.yaml": "packages:\n  - packages/*\ncatalog:\n  typescript: ^5.6\n",
        "packages/paging/package.json": {
            "name": "@shop/paging",
            "main": "dist/paging.js",
            "scripts": {"build": "eslint . && tsc src/paging.ts --outDir dist"},
            "devDependencies": {"typescript": "catalog:"},
        },
        source: TYPED + "export = last;\n",
        "packages/till/package.json": {"dependencies": {"@shop/paging": "workspace:*"}},
    }
    test = 'const last = require("@shop/paging");\n' + NODE_TEST + ASSERT + ASSERTS
    with workspace_of(files, source, {"packages/till/test/a.test.js": test}) as (defect, workspace):
        _, table = proved(defect, workspace)
        [run] = workspace.run([table.fix], table.tests, trace=True)
    assert 8 in run.reached[source] and 6 not in run.reached[source]


def test_a_package_in_a_folder_with_its_own_variables_and_a_bug_that_never_settles(workspace_of):
    files = {
        "web/package.json": {
            "scripts": {"test": "cross-env SIZE=3 npm run unit", "unit": "node --test"}
        },
        "web/wait.js": "exports.wait = function (size, done) {\n  if (size >= 3) done();\n};\n",
    }
    test = NODE_TEST + 'const { wait } = require("../wait.js");\n'
    test += 'it("ends", () => new Promise((done) => wait(process.env.SIZE, done)));\n'
    with workspace_of(files, "web/wait.js", {"web/test/a.test.js": test}, (">=", ">")) as opened:
        [case] = proved(*opened)[0].fail_to_pass
    assert case.failure == "The test does not finish."


def test_it_says_which_node_is_needed(workspace_of):
    files = {"package.json": {"engines": {"node": ">=400"}}, "paging.js": SOURCE + COMMON_JS}
    tests = {"test/a.test.js": REQUIRE + NODE_TEST + ASSERT + ASSERTS}
    with pytest.raises(SetupError, match=r"it needs Node\.js >=400"):
        workspace_of(files, "paging.js", tests).__enter__()
