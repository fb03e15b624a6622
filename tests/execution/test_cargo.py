import os
from types import SimpleNamespace

import pytest

from builder._execution.checkout import Checkout
from builder._execution.ecosystem import Project
from builder._execution.ecosystems.cargo.output import verdict
from builder._execution.ecosystems.cargo.targets import Target, feature_sets, holders, narrowed
from builder._execution.ecosystems.cargo.toolchain import pinned_channel
from builder._execution.ecosystems.file_times import FileTimes
from builder._records import Edit
from tests.support.repos import Repository
from tests.support.sandbox import needs_sandbox

FAULTY = """\
pub fn last(items: &[u32]) -> u32 {
    let index = items.len();
    items[index]
}
"""
FIXED = FAULTY.replace("len()", "len() - 1")
INLINE = """
#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_last() {
        assert_eq!(super::last(&[1, 2, 3]), 3);
    }

    #[test]
    fn is_dated() {
        assert!(include_str!("../../../Cargo.lock").contains("1.0.5"));
    }
}
"""
PACKAGE = """\
[package]
name = "paging"
version = "0.1.0"
edition = "2021"
[features]
lists = []
[dependencies]
itoa = "1"
"""


def checkout_of(folder, files):
    folder.mkdir()
    Checkout(folder).switch({path: text.encode() for path, text in files.items()})
    return Checkout(folder)


def test_a_file_belongs_to_the_crate_that_declares_it(tmp_path):
    roots = {"src/lib.rs": "mod a;", "tests/one.rs": "", "tests/two.rs": "mod cases;"}
    checkout = checkout_of(tmp_path / "a", roots)
    targets = [Target("", root, ("--test", root), (), (), False) for root in roots]
    found = {
        path: [each.root for each in holders(path, targets, checkout)]
        for path in (
            "src/a/b.rs",
            "tests/one.rs",
            "tests/cases/c.rs",
            "tests/ui/d.rs",
            "tests/e.txt",
        )
    }
    assert list(found.values()) == [["src/lib.rs"], ["tests/one.rs"], ["tests/two.rs"], [], []]


def test_tests_are_found_by_a_macros_module_or_by_their_data():
    tests = {"a::sums::case_1": "a.rs", "a::other": "a.rs", "b::empty_list": "b.rs"}
    assert narrowed(tests, ["a.rs"], ["sums"], []) == ["a::sums::case_1"]
    assert narrowed(tests, ["a.rs"], [], ["empty-list"]) == ["b::empty_list"]
    assert narrowed(tests, ["a.rs"], [], []) == ["a::sums::case_1", "a::other"]


def test_the_feature_of_the_faulty_branch_is_on_and_one_of_another_branch_is_not(tmp_path):
    before = 'fn f() {\n#[cfg(feature = "simd")]\nwrong();\n#[cfg(feature = "other")]\nfine();\n}'
    site = SimpleNamespace(after_path="lib.rs", symbol="f", before=before, edits=[Edit(2, 3, ())])
    checkout = checkout_of(tmp_path / "a", {"lib.rs": before, "Makefile": "cargo test -F json"})
    project = Project("", checkout, None, None, ("lib.rs",), (), (), sites=(site,))
    target = Target("", "lib.rs", ("--lib",), (), ("simd", "other", "json"), False)
    assert feature_sets(target, project, ["Makefile"])[:2] == [("json", "simd"), ("simd",)]


def test_a_failure_does_not_say_where_the_code_panicked():
    output = (
        "failures:\n\n---- t stdout ----\nchatter\n\nthread 't' (12) panicked at src/a.rs:3:5:\n"
        "too large\nnote: run with `RUST_BACKTRACE=1` to see more\n\n\nfailures:\n    t\n"
    )
    event = verdict("tests/b.rs::t", 101, output, lambda *_: "a line")
    assert (event.kind, event.text, event.line) == ("failed", "panicked: too large", "")
    assert verdict("b.rs::t", 0, "test result: ok. 0 passed; 1 ignored", None).kind == "skipped"


@pytest.mark.parametrize("text", ["1.80.0\r\n", "[toolchain]\nchannel = '1.80.0'\n"])
def test_both_forms_of_a_pinned_toolchain(tmp_path, text):
    assert pinned_channel(checkout_of(tmp_path / "a", {"rust-toolchain": text}), "a.rs") == "1.80.0"


def test_only_files_that_differ_from_the_last_build_are_new(tmp_path):
    def times(name, files):
        checkout = checkout_of(tmp_path / name, files)
        for path in files:
            os.utime(checkout.folder / path, (1, 1))
        FileTimes(checkout, tmp_path / "times.json")
        return [(checkout.folder / path).stat().st_mtime_ns for path in files]

    first, second = times("1", {"a": "x", "b": "x"}), times("2", {"a": "x", "b": "y"})
    assert second[0] == first[0]
    assert second[1] > first[1]


@pytest.mark.integration
@needs_sandbox
def test_a_test_in_a_source_file_behind_a_feature_of_a_workspace(tmp_path, prove):
    repository = Repository(tmp_path / "project", clock=1_672_531_200)  # The start of 2023.
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n',
        "crates/paging/Cargo.toml": PACKAGE,
        "crates/paging/src/lib.rs": '#![deny(warnings)]\n#[cfg(feature = "lists")] pub mod list;',
        "crates/paging/src/list.rs": FAULTY,
    }
    repository.commit("Add paging", files)
    repository.commit("Fix a panic in last", {"crates/paging/src/list.rs": FIXED + INLINE})
    proving = prove(repository)
    [case] = proving.proof.fail_to_pass
    assert case.test == "crates/paging/src/list.rs::list::tests::finds_the_last"
    assert case.failure == "panicked: index out of bounds: the len is 3 but the index is 3"

    wrong = proving.outcome("- 1", "- 2")
    assert "left: 2" in wrong.text
    assert wrong.line == "assert_eq!(super::last(&[1, 2, 3]), 3);"
    assert proving.outcome("items[index]", "items[2]").status == "passed"
    assert proving.outcome("- 1", "- missing").status == "broken"
    mutants = [proving.mutant("- 1", f"- 1; {each}") for each in ("loop {}", "last(items)")]
    runs = proving.workspace.run(mutants, proving.workspace.neighbours(), seconds=1)
    assert [run.outcome.status for run in runs] == ["hung", "passed", "failed", "passed"]
    assert runs[2].outcome.text == "stack overflow"
