"""Small Node projects of our own, installed from the registry and proved in the sandbox."""

import json

import pytest

from builder._execution import SetupError
from builder._records.runs import Scenario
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
UVU = """\
const test = require("uvu").suite("last");
test("is there", () => {});
test("is the final item", () => require("uvu/assert").is(last([7, 8, 9]), 9));
test.run();
"""
LAB = 'const { describe, it } = (exports.lab = require("@hapi/lab").script());\n'
PROGRAM = """\
builder_scenario("loops", () => { for (;;); });
builder_scenario("pair", async () => String(last([1, 2])));
"""


@pytest.fixture
def proved(tmp_path, prove):
    def run(files, source, tests, fault=("length - 1", "length - 2")):
        files = {path: t if isinstance(t, str) else json.dumps(t) for path, t in files.items()}
        repository = Repository(tmp_path / "repo")
        repository.commit("Add paging", files | {source: files[source].replace(*fault)})
        repository.commit("Fix wrong last item", {source: files[source]} | tests)
        proving = prove(repository)
        assert proving.proof.status == "proved", proving.proof.reason
        return proving

    return run


def manifest(script, **packages):
    versions = {name.replace("_", "-"): version for name, version in packages.items()}
    return {"scripts": {"test": script}, "devDependencies": versions}


FRAMEWORKS = {
    "node": (manifest("node --test"), REQUIRE, NODE_TEST + ASSERT + ASSERTS),
    "mocha": (manifest("nyc mocha", mocha="^11", nyc="^17"), REQUIRE, ASSERT + ASSERTS),
    "tape": (manifest("tape test/*.js", tape="^5"), REQUIRE, TAPE),
    "jasmine": (manifest("jasmine", jasmine="^5"), REQUIRE, EXPECTS),
    "uvu": (manifest("uvu test", uvu="^0.5"), REQUIRE, UVU),
    "lab": (manifest("lab", **{"@hapi/lab": "^26"}), REQUIRE, LAB + ASSERT + ASSERTS),
    "jest": (manifest("jest", jest="^29"), REQUIRE, EXPECTS),
    "vitest": (manifest("vitest --globals", vitest="^3", vite="^6"), IMPORT, EXPECTS),
    "old vitest": (manifest("vitest --globals", vitest="^2"), IMPORT, EXPECTS),
    "newest vitest": (manifest("vitest --globals", vitest="*"), IMPORT, EXPECTS),
    "tsx": (manifest("mocha --import=tsx", mocha="*", tsx="^4"), IMPORT, ASSERT + ASSERTS),
}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_framework_proves_traces_and_runs_mutants_and_programs(proved, framework):
    package, head, body = FRAMEWORKS[framework]
    suffix, text = ("ts", TYPED + MODULE) if head == IMPORT else ("js", SOURCE + COMMON_JS)
    source, test = f"paging.{suffix}", f"test/a.test.{suffix}"
    line = text.splitlines(keepends=True).index(FIXED_LINE) + 1

    files = {"package.json": package, source: text}
    proving = proved(files, source, {test: head + body})
    workspace, proof, table = proving.workspace, proving.proof, proving.table
    [case] = proof.fail_to_pass
    assert case.test == f"{test}::last > is the final item"
    assert "8" in case.failure and "9" in case.failure and test not in case.failure

    [run] = workspace.run([table.bug], table.tests, trace=True)
    assert "last([7, 8, 9])" in run.outcome.line
    assert {line - 3, line} <= set(run.reached[source]) and line - 2 not in run.reached[source]

    edits = ["return items.size.value;\n", "return );\n", "for (;;);\n", "return 9;\n"]
    runs = workspace.run([proving.mutant(FIXED_LINE, edit) for edit in edits], table.tests)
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
def test_a_framework_that_prints_tap(proved, package, test):
    files = {"package.json": package, "paging.js": SOURCE + COMMON_JS}
    proving = proved(files, "paging.js", {"test/a.test.js": REQUIRE + test})
    [case] = proving.proof.fail_to_pass
    assert case.test == "test/a.test.js::final"


def test_a_workspace_whose_tests_load_the_build_of_a_sibling(proved):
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
    proving = proved(files, source, {"packages/till/test/a.test.js": test})
    workspace, table = proving.workspace, proving.table
    [run] = workspace.run([table.fix], table.tests, trace=True)
    assert 8 in run.reached[source] and 6 not in run.reached[source]


def test_a_package_in_a_folder_with_its_own_variables_and_a_bug_that_never_settles(proved):
    files = {
        "web/package.json": {
            "scripts": {"test": "cross-env SIZE=3 npm run unit", "unit": "node --test"}
        },
        "web/wait.js": "exports.wait = function (size, done) {\n  if (size >= 3) done();\n};\n",
    }
    test = NODE_TEST + 'const { wait } = require("../wait.js");\n'
    test += 'it("ends", () => new Promise((done) => wait(process.env.SIZE, done)));\n'
    proving = proved(files, "web/wait.js", {"web/test/a.test.js": test}, (">=", ">"))
    [case] = proving.proof.fail_to_pass
    assert case.failure == "The test does not finish."


def test_it_says_which_node_is_needed(proved):
    files = {"package.json": {"engines": {"node": ">=400"}}, "paging.js": SOURCE + COMMON_JS}
    tests = {"test/a.test.js": REQUIRE + NODE_TEST + ASSERT + ASSERTS}
    with pytest.raises(SetupError, match=r"it needs Node\.js >=400"):
        proved(files, "paging.js", tests)


def test_a_bug_that_passes_the_tests_own_timeout_has_hung(proved, monkeypatch):
    # Our own limit is out of the way, so that only the test's can end it.
    monkeypatch.setattr("builder._limits.MUTANT_TEST_SECONDS", 25)
    files = {
        "package.json": manifest("mocha", mocha="^11"),
        "wait.js": "exports.wait = function (size, done) {\n  if (size >= 3) done();\n};\n",
    }
    test = 'it("ends", (done) => require("../wait.js").wait(3, done)).timeout(3000);\n'
    proving = proved(files, "wait.js", {"test/a.test.js": test}, (">=", ">"))
    assert [case.failure for case in proving.proof.fail_to_pass] == ["The test does not finish."]


def test_a_test_that_is_a_plain_script_and_a_build_in_parts(proved):
    scripts = {"build:web": "false", "build:node": "mkdir -p lib && cp src/paging.js lib"}
    files = {"package.json": {"scripts": scripts}, "src/paging.js": SOURCE + COMMON_JS}
    test = ASSERT + 'assert.strictEqual(require("../lib/paging.js")([7, 8, 9]), 9);\n'
    proving = proved(files, "src/paging.js", {"test/final.js": test})
    [case] = proving.proof.fail_to_pass
    assert case.test == "test/final.js::main" and "actual: 8" in case.failure
    assert proving.outcome(FIXED_LINE, "return );\n").status == "broken"


@pytest.mark.parametrize(
    ("build", "loaded", "builds"),
    [("cp src/paging.js made.js", "../made.js", 3), ("touch made.js", "../src/paging.js", 2)],
    ids=["from the faulty file", "from another"],
)
def test_a_build_is_repeated_only_for_a_new_version_that_changes_it(proved, build, loaded, builds):
    scripts = {"build": f'sh -c "{build}; echo >> node_modules/.builds"'}
    files = {"package.json": {"scripts": scripts}, "src/paging.js": SOURCE + COMMON_JS}
    files["node_modules/.builds"] = ""
    head = (
        f'require("../src/paging.js"); require("../made.js"); const last = require("{loaded}");\n'
    )
    proving = proved(
        files, "src/paging.js", {"test/a.test.js": head + NODE_TEST + ASSERT + ASSERTS}
    )
    workspace, table = proving.workspace, proving.table
    mutants = [table.bug, proving.mutant(FIXED_LINE, "return 9;\n"), table.bug, table.fix]
    statuses = [run.outcome.status for run in workspace.run(mutants, table.tests)]
    assert statuses == ["failed", "passed", "failed", "passed"]
    assert len(workspace.project.checkout.text("node_modules/.builds")) == builds
