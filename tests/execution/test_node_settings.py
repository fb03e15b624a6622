"""What is read from a Node project's own files, with nothing installed or run."""

import json
import random
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from semantic_version import Version

from builder._execution.checkout import Checkout
from builder._execution.ecosystems.node import _demands, builds, managers
from builder._execution.ecosystems.node.frameworks import launch_of
from builder._execution.ecosystems.node.imports import Imports
from builder._execution.ecosystems.node.interpreter import Node
from builder._execution.ecosystems.node.packages import Package, Packages
from builder._execution.ecosystems.node.scripts import steps
from builder._execution.ecosystems.node.selections import whole_files
from builder._execution.ecosystems.node.unused import unused_dependencies
from builder._execution.errors import InstallError
from builder._execution.sandbox import View
from builder._records import RegressionTest

TEST = "test/a.test.js"
REGISTRY = "https://packages.example/npm/"


@pytest.fixture
def packages_of(tmp_path, monkeypatch):
    monkeypatch.setattr(managers, "indexes", lambda: (View(), [REGISTRY]))

    def read(files):
        texts = {path: t if isinstance(t, str) else json.dumps(t) for path, t in files.items()}
        Checkout(tmp_path).switch({path: text.encode() for path, text in texts.items()})
        return Packages(Checkout(tmp_path))

    return read


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        ({"test": "jest -c unit.json --coverage"}, "jest -c unit.json"),
        ({"test": "c8 -r text mocha -R dot -r esm 'test/**/*.js'"}, "mocha -r esm"),
        ({"test": "nyc --require ts-node/register mocha"}, "mocha --require ts-node/register"),
        ({"test": "yarn lint && yarn unit --ui=tdd", "unit": "_mocha"}, "mocha --ui=tdd"),
        ({"test": "run-s t:*", "t:e2e": "mocha -r a e2e/", "t:all": "mocha test"}, "mocha"),
        ({"test": "tsx --test test/*.js"}, "node:test --import tsx"),
        ({"test": "node --expose-gc node_modules/jest/bin/jest.js"}, "jest --expose-gc"),
        ({"test": "tape test/*.js 2>&1 | tap-spec"}, "tape"),
        ({"test": "npm test", "check": "pnpm exec vitest run --dom"}, "vitest --dom"),
    ],
)
def test_the_framework_and_its_options_come_from_the_scripts(packages_of, scripts, expected):
    launch = launch_of(TEST, packages_of({"package.json": {"scripts": scripts}}))
    assert " ".join([launch.framework, *launch.node_options, *launch.options]) == expected


@pytest.mark.parametrize(
    "script",
    [
        "TZ=Asia/Tokyo mocha",
        "cross-env TZ='Asia/Tokyo' npm run unit",
        "export TZ=Asia/Tokyo; mocha",
        "env TZ=$npm_package_config_zone mocha",
        "TZ=${ZONE:-Asia/Tokyo} mocha",
    ],
)
def test_the_variables_of_a_script_are_kept(packages_of, script):
    manifest = {"scripts": {"test": script, "unit": "mocha"}, "config": {"zone": "Asia/Tokyo"}}
    launch = launch_of(TEST, packages_of({"package.json": manifest}))
    assert dict(launch.variables)["TZ"] == "Asia/Tokyo"


def test_any_script_can_be_read():
    chance = random.Random(0)
    words = [*"\"'\\&;|>$= \0", "&&", " npm run ", "a", "b", " run-s ", "*", "A=", " -r ", " yarn "]
    for _ in range(2000):
        scripts = {name: "".join(chance.choices(words, k=8)) for name in "ab"}
        assert all(step.words for step in steps(Package("", {"scripts": scripts}), "a"))


def test_a_manifest_that_cannot_be_read_is_named_only_where_it_matters(packages_of):
    packages = packages_of({"package.json": "\ufeff{}", "broken/package.json": "{"})
    assert [package.folder for package in packages.around("a.js")] == [""]
    with pytest.raises(InstallError, match=r"broken/package\.json cannot be read"):
        packages.around("broken/a.js")


def test_a_workspace_without_a_lock_file_is_installed_as_of_its_date(packages_of):
    needs = {"b": "workspace:^", "ms": "catalog:", "qs": "catalog:v5", "fork": "github:a/b"}
    packages = packages_of(
        {
            "package.json": {},
            "pnpm-workspace.yaml": "{packages: [p/*], catalog: {ms: ^2}, catalogs: {v5: {qs: ^5}}}",
            "p/a/package.json": {"name": "a", "dependencies": needs},
            "p/b/package.json": {"name": "b"},
            "p/b/example/package.json": {"name": "example"},
        }
    )
    inner, root = packages.around("p/a/index.js")
    assert [each.name for each in packages.members(root)] == ["a", "b"]
    assert [each.name for each in packages.with_local_dependencies([inner])] == ["b", "a"]
    manifests = {root: root.manifest, inner: inner.manifest}
    plans = list(managers.dated_plans(packages, root, manifests, datetime(2025, 3, 9, tzinfo=UTC)))
    dates = [plan.command[-1] for plan in plans[:2]]
    assert dates == ["--before=2025-03-01", "--before=2025-03-09T00:00:00Z"]
    assert json.loads(plans[0].files["p/a/package.json"])["dependencies"] == {
        "ms": "^2",
        "qs": "^5",
    }


def test_an_installer_sees_no_registry_token_or_hook_of_the_project(packages_of):
    packages = packages_of(
        {
            "package.json": {"packageManager": "yarn@1.22.0"},
            ".npmrc": "registry=https://theirs.example\ngit=./hook\nlegacy-peer-deps=true",
            "yarn.lock": '  resolved "https://theirs.example/deep/@a/b/-/b-1.0.0.tgz#1"',
            "pnpm-lock.yaml": "lockfileVersion: '6.0'\npnpmfileChecksum: hook\n",
            "pnpm-workspace.yaml": "{pnpmfile: hook.cjs, packages: [a]}",
        }
    )
    [root] = packages.around("a.js")
    yarn, pnpm = managers.locked_plans(packages, root, {root: {}}, {root: {}})
    assert (yarn.manager, pnpm.manager) == ("yarn@1", "pnpm@8")
    assert f'"{REGISTRY}@a/b/-/b-1.0.0.tgz#1"' in yarn.files["yarn.lock"]
    assert yarn.files[".npmrc"] == "legacy-peer-deps=true"
    assert "hook" not in str(pnpm.files) and "theirs" not in str(yarn.files)


def test_only_steps_that_make_code_count_as_the_build(packages_of):
    scripts = {
        "pretest": "npm run lint && npm run build",
        "lint": "node check.js",
        "build": "tsc --noEmit && yarn tsc -p cjs && npm run build:docs",
        "build:docs": "node site.js",
        "test": "mocha",
    }
    packages = packages_of({"package.json": {"scripts": scripts}})
    [step] = builds.candidates(launch_of(TEST, packages), packages.around(TEST), "5.9.2")
    assert step.text.startswith("tsc -p cjs ") and step.text.endswith("--noCheck")


@pytest.mark.parametrize(
    ("text", "allowed"),
    [(">= 20", True), ("^18 || >=22", False), ("20.x", True), (">=20.19", False), ("lts", True)],
)
def test_ranges_of_node_versions(text, allowed):
    assert Node(Version("20.11.0"), View()).satisfies([text]) == allowed


def test_only_dependencies_that_tests_or_the_build_can_need_are_installed(packages_of):
    kept = ["nearley", "mocha", "ms", "esm", "uglify-js"]
    dropped = ["eslint", "eslint-plugin-mocha", "webpack", "astro"]
    manifest = {
        "scripts": {"test": "eslint . && nearleyc a.ne && mocha", "build": "uglifyjs a.js"},
        "devDependencies": dict.fromkeys(kept + dropped, "^1") | {"fork": "github:a/b"},
    }
    files = {TEST: 'require("ms")', ".mocharc.yml": "require: esm", "docs/a.js": 'import "astro"'}
    packages = packages_of(files | {"package.json": manifest, "eslint.config.js": '"eslint"'})
    assert unused_dependencies(packages, packages.around(TEST)) == {*dropped, "fork"}


def test_the_loaders_that_nyc_would_add_are_kept(packages_of):
    files = {"package.json": {"scripts": {"test": "nyc mocha"}}, ".nycrc": {"require": ["esm"]}}
    assert launch_of(TEST, packages_of(files)).node_options == ("--require", "esm")


def test_changed_tests_run_through_the_files_that_import_them(packages_of):
    shared = "test/features/sums.ts"
    uses = 'import sums from "./features/sums.js";'
    files = {shared: 'it("adds")', "test/a.test.ts": uses, "test/b.test.ts": uses, TEST: ""}
    packages = packages_of(files)
    project = SimpleNamespace(
        checkout=packages.checkout,
        sources=("src/b.ts",),
        test_files=(shared,),
        inline_files=(),
        tests=(RegressionTest(path=shared, name="adds", text="", added=()),),
    )
    first, second, *_ = whole_files(project, packages)
    assert (first.files, second.files) == (
        ("test/b.test.ts",),
        ("test/a.test.ts", "test/b.test.ts"),
    )


@pytest.mark.parametrize("library, is_output", [("", True), ('import "../src/b.js";', False)])
def test_a_folder_that_imports_the_source_is_no_build_of_it(packages_of, library, is_output):
    files = {TEST: 'import "../lib/a.js";', "lib/a.js": "", "lib/all.js": library, "src/b.js": ""}
    imports = Imports(packages_of(files))
    assert builds.uses_committed_output(imports, [TEST], "src/b.js") == is_output


def test_a_last_try_installs_only_what_the_fixs_tests_import(packages_of):
    manifest = {"devDependencies": {"outdent": "1", "conformance-runner": "1", "fixtures": "1"}}
    files = {
        "package.json": manifest,
        TEST: 'import "./util.js"',
        "test/util.js": 'import "outdent"',
    }
    files |= {"suite/run.js": 'import "conformance-runner"', "test/setup.js": 'import "fixtures"'}
    packages = packages_of(files)
    members = [Package("", manifest)]
    assert unused_dependencies(packages, members) == set()
    assert unused_dependencies(packages, members, [TEST]) == {"conformance-runner"}


@pytest.mark.parametrize("suffix", ["js", "ts"])
def test_a_plain_test_that_imports_typescript_needs_a_node_that_reads_it(packages_of, suffix):
    files = {"a.test.js": f'import "./b.{suffix}"', f"b.{suffix}": ""}
    packages = packages_of(files | {"package.json": {"scripts": {"test": "node --test"}}})
    launches = {"a.test.js": launch_of("a.test.js", packages)}
    assert (">=22.18" in _demands(launches.items(), Imports(packages))) == (suffix == "ts")
