import pytest
from msgspec.structs import replace

from builder import _limits
from builder._errors import BuilderError
from builder._execution import sandbox
from builder._records import CaseResult
from tests.support.sandbox import FAULTY, FIXED, RECIPE, REGRESSION, needs_sandbox, sample_project

pytestmark = needs_sandbox
TEST = "tests/test_paging.py"
# Of the same size as the fix, and written within the same second: stale byte-code would pass.
NEAR_MISS = FIXED.replace("- 1", "- 2")
EQUIVALENT = FIXED.replace("len(items) - 1", "-1")


@pytest.fixture
def commands(monkeypatch):
    """Every command that reaches the sandbox."""
    seen, run = [], sandbox.run

    def recording(command, *arguments, **options):
        seen.append(command[2])
        return run(command, *arguments, **options)

    monkeypatch.setattr(sandbox, "run", recording)
    return seen


def test_a_proof_records_the_failure_and_how_each_version_ends(tmp_path, proof_of):
    versions = [NEAR_MISS, EQUIVALENT, FIXED.replace("- 1", "- )")]
    proof = proof_of(sample_project(tmp_path / "repo"), versions=versions)
    failure = "IndexError: list index out of range"
    assert proof.status == "proved"
    assert proof.fail_to_pass == (
        CaseResult(test=f"{TEST}::test_last", passed=False, failure=failure),
    )
    assert proof.needed_edits == ((0, 0),)
    assert [trial.version[0] + "\n" for trial in proof.trials] == [FIXED, FAULTY, *versions]
    assert [t.status for t in proof.trials] == ["passes", "fails", "fails", "passes", "broken"]
    assert proof.trials[2].results[0].failure == "AssertionError: got 2"


def test_a_version_that_hangs_is_unknown(tmp_path, monkeypatch, proof_of):
    repository = sample_project(tmp_path / "repo")
    earlier = proof_of(repository)
    monkeypatch.setattr(_limits, "TRIAL_SECONDS", 0.1)
    hanging = FIXED.replace("len(items) - 1", "__import__('time').sleep(600)")
    assert proof_of(repository, versions=[hanging], earlier=earlier).trials[-1].status == "unknown"


def test_edits_that_no_test_needs_are_told_from_the_rest(tmp_path, proof_of):
    faulty = "def last(items, low=0):\n    index = len(items)\n    assert items\n"
    faulty += "    if index > low:\n        return items[index]\n"
    fixed = faulty.replace("len(items)", "len(items) - 1").replace("> low", ">= low")
    proof = proof_of(sample_project(tmp_path / "repo", {"paging.py": faulty}, {"paging.py": fixed}))
    assert proof.needed_edits == ((0, 0),)


# The checkout lasts for all of a defect's runs, so a file in it can count them.
COUNTING = """
def test_unsteady():
    with open("runs", "a+") as file:
        file.write("x")
        assert file.tell() not in {failing}
"""


@pytest.mark.parametrize("failing", [(1,), (1, 3, 4)])
def test_flaky_tests_are_dropped(tmp_path, proof_of, failing):
    unsteady = COUNTING.format(failing=failing)
    proof = proof_of(sample_project(tmp_path / "a", fix={TEST: REGRESSION + unsteady}))
    assert [case.test for case in proof.fail_to_pass] == [f"{TEST}::test_last"]


@pytest.mark.parametrize(
    ("test", "status", "reason"),
    [
        (COUNTING.format(failing=(1,)), "unproved", "the tests are flaky"),
        ("def test_a():\n    assert 1\n", "unproved", "no test fails before the fix"),
        ("def test_a():\n    assert 0\n", "unknown", "the tests fail after the fix too"),
        ("import absent\ndef test_a():\n    assert 0\n", "unknown", "the tests do not load"),
        ("def test_a():\n    raise MemoryError\n", "unknown", "the tests did not finish"),
        (
            "def test_a():\n    assert open('unit.txt').read() == 'cm'\n",
            "unproved",
            "the tests fail because of another change in the commit",
        ),
    ],
)
def test_reasons_for_no_proof(tmp_path, proof_of, test, status, reason):
    project = sample_project(tmp_path / "repo", {"unit.txt": "m"}, {TEST: test, "unit.txt": "cm"})
    proof = proof_of(project)
    assert (proof.status, proof.reason.partition(":")[0]) == (status, reason)
    assert not proof.fail_to_pass


def test_a_test_that_imports_a_new_helper_is_run_against_the_faulty_function(tmp_path, proof_of):
    fixed = (
        FAULTY.replace("len(items)", "top(items)") + "\n\ndef top(xs):\n    return len(xs) - 1\n"
    )
    fix = {"paging.py": fixed, TEST: "from paging import top\n" + REGRESSION}
    [case] = proof_of(sample_project(tmp_path / "repo", fix=fix)).fail_to_pass
    assert case.failure.startswith("IndexError")


def test_a_changed_fixture_leads_to_the_test_that_reads_it(tmp_path, proof_of):
    reader = "from paging import last\ndef test_rows():\n"
    reader += "    for row in open('tests/fixtures/rows.txt'):\n        assert last(row) == '\\n'\n"
    before = {TEST: reader, "tests/fixtures/rows.txt": ""}
    fix = {TEST: reader, "tests/fixtures/rows.txt": "abc\n"}
    [case] = proof_of(sample_project(tmp_path / "repo", before, fix)).fail_to_pass
    assert case.test == f"{TEST}::test_rows"


def test_what_differs_between_runs_is_left_out_of_a_failure(tmp_path, proof_of):
    test = "import time\nfrom paging import last\ndef test_a():\n    try:\n        last([1])\n"
    test += "    except IndexError:\n        raise OSError(f'job {time.time()} failed')\n"
    [case] = proof_of(sample_project(tmp_path / "repo", fix={TEST: test})).fail_to_pass
    assert case.failure == "OSError: job ... failed"


def test_a_second_run_does_only_what_is_new(tmp_path, proof_of, commands):
    repository = sample_project(tmp_path / "repo")
    first = proof_of(repository, versions=[NEAR_MISS])
    assert len(commands) == 5
    assert proof_of(repository, versions=[NEAR_MISS], earlier=first) == first
    assert len(commands) == 5
    second = proof_of(repository, versions=[NEAR_MISS, EQUIVALENT], earlier=first)
    # The fix again, to show that the environment works, and the new version.
    assert len(commands) == 7
    assert second.trials[:-1] == first.trials


def test_a_broken_environment_adds_no_trial_and_erases_no_proof(tmp_path, proof_of):
    (switch := tmp_path / "tools").mkdir()
    recipe = replace(
        RECIPE, test=f"test ! -e {switch}/off && {RECIPE.test}", tools=(*RECIPE.tools, str(switch))
    )
    repository = sample_project(tmp_path / "repo")
    first = proof_of(repository, recipe)
    (switch / "off").touch()
    assert first.status == "proved"
    with pytest.raises(BuilderError, match="no longer pass"):
        proof_of(repository, recipe, versions=[NEAR_MISS], earlier=first)


def test_a_failed_installation_is_tried_again_by_the_next_run(tmp_path, proof_of):
    (switch := tmp_path / "tools").mkdir()
    recipe = replace(RECIPE, install=f"cat {switch}/on", tools=(*RECIPE.tools, str(switch)))
    repository = sample_project(tmp_path / "repo")
    first = proof_of(repository, recipe)
    assert (first.status, first.reason.partition(":")[0]) == ("unknown", "the installation failed")
    (switch / "on").touch()
    assert proof_of(repository, recipe, earlier=first).status == "proved"


def test_an_environment_is_built_again_only_when_a_manifest_changes(tmp_path, proof_of, commands):
    recipe = replace(RECIPE, install="touch generated", test=f"test -e generated && {RECIPE.test}")
    repository = sample_project(tmp_path / "repo", {"go.mod": "one"})
    assert proof_of(repository, recipe).status == "proved"
    for name, manifest, installs in (("final", "one", 1), ("newest", "two", 2)):
        files = {f"{name}.py": FAULTY.replace("index", name), "go.mod": manifest}
        repository.commit("Add a module", files)
        test = REGRESSION.replace("paging", name)
        files = {f"{name}.py": FIXED.replace("index", name), f"tests/test_{name}.py": test}
        repository.commit(f"Fix crash in {name}", files)
        assert proof_of(repository, recipe).test_files == (f"tests/test_{name}.py",)
        assert commands.count(recipe.install) == installs


def test_windows_line_ends_and_a_byte_order_mark(tmp_path, proof_of):
    before, fix = (
        {"paging.py": ("\ufeff" + text.replace("\n", "\r\n")).encode()} for text in (FAULTY, FIXED)
    )
    proof = proof_of(sample_project(tmp_path / "repo", before, fix), versions=[NEAR_MISS])
    assert [trial.status for trial in proof.trials] == ["passes", "fails", "fails"]
