import pytest

from builder._execution.ecosystems.go.output import read_batch, read_profile
from builder._execution.ecosystems.go.runner import build_tags
from builder._execution.reports import summarise
from builder._execution.sandbox import Exit
from tests.support.repos import Repository
from tests.support.sandbox import needs_sandbox

FAULTY = """\
package paging

func Last(items []int) int {
	index := len(items)
	return items[index]
}
"""
TESTS = """\
//go:build slow

package paging

import (
	"os"
	"testing"

	"example.com/sizes"
	"github.com/google/uuid"
)

func TestLast(t *testing.T) {
	t.Run("three", func(t *testing.T) {
		if got := Last([]int{1, 2, sizes.Three}); got != 3 {
			t.Errorf("got %d", got)
		}
	})
}

func TestOther(t *testing.T) {
	if _, err := os.Stat("testdata/empty"); err != nil || uuid.Nil.ID() != 0 {
		t.Fatal(err)
	}
}
"""
IDS = {name: f"a_test.go::{name}" for name in ("TestA", "TestB")}


def batch(output, code=1):
    return read_batch(Exit(code, output.replace("^", "\x16"), ""), IDS, lambda _, n: f"line {n}")


def test_only_the_failing_subtest_is_in_the_failure():
    found = batch(
        "^=== RUN   TestA\n^=== RUN   TestA/fine\n    a_test.go:5: chatter\n"
        "^--- PASS: TestA/fine (0.00s)\n^=== RUN   TestA/odd\n    a_test.go:9: got 1\n"
        "^--- FAIL: TestA/odd (0.00s)\n^--- FAIL: TestA (0.00s)\n"
        "^=== RUN   TestB\n--- FAIL: TestB is only printed\n^--- PASS: TestB (0.00s)\n^FAIL\n"
    )
    first, second = summarise(found.events).outcomes.values()
    assert (first.text, first.line, second.status) == ("odd: got 1", "line 9", "passed")
    assert not found.crash


def test_a_crash_belongs_to_the_test_that_runs_and_not_to_one_that_waits():
    found = batch(
        "^=== RUN   TestA\n^=== PAUSE TestA\n^=== RUN   TestB\nruntime: too deep\n"
        "fatal error: stack overflow\n\ngoroutine 7 [running]:\n"
    )
    assert [(each.kind, each.test) for each in found.events] == [("started", IDS["TestB"])]
    assert found.crash == "fatal error: stack overflow"


def test_a_profile_gives_the_lines_of_the_blocks_that_ran():
    profile = "mode: set\nx.io/m/a.go:3.9,4.2 1 1\nx.io/m/a.go:7.1,8.2 1 0\ny.io/b.go:1.1,2.2 1 1\n"
    assert read_profile(profile, {"x.io/m": ""}) == {"a.go": (3, 4)}


def test_tags_are_set_unless_they_are_refused_or_describe_the_machine():
    lines = ["//go:build (linux || windows) && slow && !(tiny || race)", "//go:build go1.22 && !a"]
    assert build_tags([*lines, "//go:build goexperiment.jsonv2"]) == (["slow"], ["jsonv2"])


@pytest.mark.integration
@needs_sandbox
def test_a_module_of_a_workspace(tmp_path, prove):
    repository = Repository(tmp_path / "project")
    files = {
        "go.work": "go 1.21\nuse (\n./paging\n./sizes\n)\n",
        "sizes/go.mod": "module example.com/sizes\ngo 1.21\n",
        "sizes/sizes.go": "package sizes\n\nconst Three = 3\n",
        "paging/go.mod": "module example.com/paging\ngo 1.21\n"
        "require github.com/google/uuid v1.6.0\n",
        "paging/testdata/empty": "",
        "paging/paging.go": FAULTY,
    }
    repository.commit("Add paging", files)
    fixed = FAULTY.replace("len(items)", "len(items) - 1")
    repository.commit(
        "Fix a panic in Last", {"paging/paging.go": fixed, "paging/paging_test.go": TESTS}
    )
    proving = prove(repository)
    [case] = proving.proof.fail_to_pass
    assert case.test == "paging/paging_test.go::TestLast"
    assert case.failure == "three: panic: runtime error: index out of range [3] with length 3"

    wrong = proving.outcome("- 1", "- 2")
    assert (wrong.text, wrong.line) == ("three: got 2", 't.Errorf("got %d", got)')
    assert proving.outcome("- 1", "+ -1").status == "passed"
    assert proving.outcome("- 1", "- missing").status == "broken"
    workspace, tests = proving.workspace, proving.workspace.neighbours()
    mutants = [proving.mutant("- 1", "- 1; for {}"), proving.table.bug]
    runs = workspace.run(mutants, tests, seconds=1)
    assert [run.outcome.status for run in runs] == ["hung", "passed", "failed", "passed"]
    last, other = workspace.run([proving.table.fix], tests, trace=True)
    assert {4, 5} <= set(last.reached["paging/paging.go"])
    assert "paging/paging.go" not in (other.reached or {})
