import pytest
from msgspec.structs import replace

from builder import _limits
from builder._execution import InstallError, SetupError, baseline, sandbox
from builder._execution.proof import HUNG
from builder._records import CaseResult
from tests.support.repos import Repository
from tests.support.sandbox import FAULTY, FIXED, RECIPE, REGRESSION, needs_sandbox, sample_project

pytestmark = needs_sandbox
TEST = "tests/test_paging.py"
INDEX_ERROR = "IndexError: list index out of range"


@pytest.fixture
def project(tmp_path):
    return lambda before=None, fix=None: sample_project(tmp_path / "repo", before, fix)


def test_a_proof_records_the_failure_and_two_runs_of_each_side(project, prove):
    proving = prove(project(), RECIPE)
    case = CaseResult(test=f"{TEST}::test_last", passed=False, failure=INDEX_ERROR)
    assert proving.proof.fail_to_pass == (case,)
    table = proving.table
    assert [each.new + "\n" for each in table.bug.replacements] == [FAULTY]
    assert [(run.mutant, run.repeat, run.outcome.status) for run in table.runs] == [
        (table.fix.id, 0, "passed"),
        (table.fix.id, 1, "passed"),
        (table.bug.id, 0, "failed"),
        (table.bug.id, 1, "failed"),
    ]
    # Of the same size as the fix, and written within the same second: stale byte-code would pass.
    assert proving.outcome("- 1", "- 2").text == "AssertionError: got 2"
    assert proving.outcome("len(items) - 1", "-1").status == "passed"
    assert proving.outcome("- 1", "- )").status == "broken"


def test_a_proof_takes_four_runs_though_the_fix_has_a_changelog(project, prove):
    log = prove(project(fix={"CHANGES.rst": "Mended.", "docs/a.md": "Last."}), RECIPE).log
    titles = [line[3:].partition(":")[0] for line in log if line.startswith("== ")]
    assert titles == ["the fix", "before", "the bug, again", "the fix, again"]


# The checkout lasts for all of a defect's runs, so a file in it can count them.
COUNTING = """
def test_unsteady():
    with open("runs", "a+") as file:
        file.write("x")
        assert file.tell() not in {failing}
"""


@pytest.mark.parametrize("failing", [(2,), (2, 3, 4)])
def test_flaky_tests_are_dropped(project, prove, failing):
    proof = prove(project(fix={TEST: REGRESSION + COUNTING.format(failing=failing)}), RECIPE).proof
    assert [case.test for case in proof.fail_to_pass] == [f"{TEST}::test_last"]


USES = "import paging\n"


@pytest.mark.parametrize(
    ("test", "status", "reason"),
    [
        (COUNTING.format(failing=(2,)), "unproved", "the tests are flaky"),
        (USES + "def test_a():\n    assert 1\n", "unproved", "no test fails before the fix"),
        ("def test_a():\n    assert 1\n", "unknown", "the tests do not run the checkout's code"),
        ("def test_a():\n    assert 0\n", "unknown", "the tests fail after the fix too"),
        (
            USES + "def test_a():\n    assert 0\ndef test_b():\n    assert 1\n",
            "unknown",
            "the tests fail after the fix too",
        ),
        ("import absent\ndef test_a():\n    assert 0\n", "unknown", "the tests do not load"),
        ("def test_a():\n    raise MemoryError\n", "unknown", "the tests did not finish"),
        (
            "def test_a():\n    assert open('unit.txt').read() == 'cm'\n",
            "unproved",
            "the tests fail because of another change in the commit",
        ),
    ],
)
def test_reasons_for_no_proof(project, prove, test, status, reason):
    proving = prove(project({"unit.txt": "m"}, {TEST: test, "unit.txt": "cm"}), RECIPE)
    assert (proving.proof.status, proving.proof.reason.partition(":")[0]) == (status, reason)
    assert proving.table is None


def test_a_test_that_imports_a_new_helper_is_run_against_the_faulty_function(project, prove):
    fixed = (
        FAULTY.replace("len(items)", "top(items)") + "\n\ndef top(xs):\n    return len(xs) - 1\n"
    )
    fix = {"paging.py": fixed, TEST: "from paging import top\n" + REGRESSION}
    assert prove(project(fix=fix), RECIPE).proof.fail_to_pass[0].failure == INDEX_ERROR


def test_the_bug_gets_back_an_import_that_the_fix_removed(project, prove):
    faulty = "import operator\n\n\n" + FAULTY.replace("len(", "operator.length_hint(")
    proving = prove(
        project({"paging.py": faulty}, {"paging.py": '"""Pages."""\n\n\n' + FIXED}), RECIPE
    )
    [run] = proving.workspace.run([proving.table.bug], proving.table.tests)
    assert run.outcome.text == proving.proof.fail_to_pass[0].failure == INDEX_ERROR


@pytest.mark.parametrize(
    ("reading", "data"),
    [
        ("open('tests/fixtures/rows.txt')", "tests/fixtures/rows.txt"),
        ("map(str, __import__('pathlib').Path('tests', 'cases').glob('*'))", "tests/cases/a/b.txt"),
    ],
)
def test_changed_data_leads_to_the_test_that_reads_it(project, prove, reading, data):
    reader = "from paging import last\ndef test_rows():\n"
    reader += f"    for row in {reading}:\n        assert last(row)\n"
    before = {TEST: reader, "tests/fixtures/rows.txt": ""}
    [case] = prove(project(before, {TEST: reader, data: "abc\n"}), RECIPE).proof.fail_to_pass
    assert case.test == f"{TEST}::test_rows"


def test_data_in_a_submodule_is_checked_out(tmp_path, project, prove):
    cases = Repository(tmp_path / "cases")
    cases.commit("Add a row", {"row.txt": "abc"})
    repository = project(fix={"paging.py": FAULTY, TEST: ""})
    allowed = ("-c", "protocol.file.allow=always")
    repository.git(*allowed, "submodule", "add", "--quiet", "../cases", "tests/shared")
    repository.commit("Add shared cases", {})
    test = "from paging import last\ndef test_a():\n"
    test += "    assert last(open('tests/shared/row.txt').read()) == 'c'\n"
    repository.commit("Fix IndexError for the last item", {"paging.py": FIXED, TEST: test})
    assert prove(repository, RECIPE).proof.status == "proved"


def test_what_differs_between_runs_is_left_out_of_a_failure(project, prove):
    test = "import time\nfrom paging import last\ndef test_a():\n    try:\n        last([1])\n"
    test += "    except IndexError:\n        raise OSError(f'job {time.time()} failed')\n"
    [case] = prove(project(fix={TEST: test}), RECIPE).proof.fail_to_pass
    assert case.failure == "OSError: job ... failed"


def test_a_bug_that_hangs_is_proved_where_the_runner_cannot_name_the_test(
    project, prove, monkeypatch
):
    for limit in ("MUTANT_SECONDS", "RECIPE_SECONDS"):
        monkeypatch.setattr(_limits, limit, 0.3)
    monkeypatch.setattr(_limits, "MUTANT_FACTOR", 0)
    faulty = FAULTY.replace("len(items)", "__import__('time').sleep(600)")
    [case] = prove(project({"paging.py": faulty}), RECIPE).proof.fail_to_pass
    assert case.failure == HUNG


def test_a_broken_environment_adds_no_rows(tmp_path, project, prove):
    (switch := tmp_path / "tools").mkdir()
    test = f"test ! -e {switch}/off && {RECIPE.test}"
    proving = prove(project(), replace(RECIPE, test=test, tools=(*RECIPE.tools, str(switch))))
    (switch / "off").touch()
    with pytest.raises(SetupError, match="no longer pass"):
        baseline(proving.workspace, proving.proof, proving.table)


def test_a_failed_installation_is_tried_again_by_the_next_run(tmp_path, project, prove):
    (switch := tmp_path / "tools").mkdir()
    recipe = replace(RECIPE, install=f"cat {switch}/on", tools=(*RECIPE.tools, str(switch)))
    repository = project()
    with pytest.raises(InstallError, match="the installation failed: cat: "):
        prove(repository, recipe)
    (switch / "on").touch()
    assert prove(repository, recipe).proof.status == "proved"


def test_an_environment_is_built_again_only_when_a_manifest_changes(project, prove, monkeypatch):
    commands, run = [], sandbox.run
    monkeypatch.setattr(sandbox, "run", lambda *a, **k: commands.append(a[0][-1]) or run(*a, **k))
    recipe = replace(RECIPE, install="touch generated", test=f"test -e generated && {RECIPE.test}")
    repository = project({"go.mod": "one"})
    assert prove(repository, recipe).proof.status == "proved"
    for name, manifest, installs in (("final", "one", 1), ("newest", "two", 2)):
        files = {f"{name}.py": FAULTY.replace("index", name), "go.mod": manifest}
        repository.commit("Add a module", files)
        test = REGRESSION.replace("paging", name)
        files = {f"{name}.py": FIXED.replace("index", name), f"tests/test_{name}.py": test}
        repository.commit(f"Fix crash in {name}", files)
        assert prove(repository, recipe).proof.test_files == (f"tests/test_{name}.py",)
        assert commands.count(recipe.install) == installs


def test_windows_line_ends_and_a_byte_order_mark(project, prove):
    before, fix = (
        {"paging.py": ("\ufeff" + text.replace("\n", "\r\n")).encode()} for text in (FAULTY, FIXED)
    )
    assert prove(project(before, fix), RECIPE).outcome("- 1", "- 2").status == "failed"


def test_a_file_that_cannot_load_does_not_hide_the_test_beside_it(project, prove):
    proof = prove(project(fix={"tests/test_browser.py": "import absent\n"}), RECIPE).proof
    assert [case.test for case in proof.fail_to_pass] == [f"{TEST}::test_last"]
