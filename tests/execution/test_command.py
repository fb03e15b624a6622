import json
import shutil

import pytest
from click.testing import CliRunner

from builder._cli import main
from builder._store import Store
from builder._workflows.mine import mine
from tests.support.sandbox import FAULTY, FIXED, RECIPE, needs_sandbox, sample_project


@pytest.fixture
def store(tmp_path):
    """One defect with a test, a later one without, and a builder.toml that runs the tests."""
    repository = sample_project(tmp_path / "repo", {"other.py": FAULTY.replace("index", "end")})
    repository.commit("Fix crash on the last item", {"other.py": FIXED.replace("index", "end")})
    (tmp_path / "builder.toml").write_text(
        f'[verify."repo"]\ntest = {json.dumps(RECIPE.test)}\ntools = {json.dumps(RECIPE.tools)}\n'
    )
    mine([repository.path], tmp_path / "store", jobs=1, items=False)
    return Store(tmp_path / "store")


def verify(store, *arguments):
    config = store.folder.with_name("builder.toml")
    options = ["--out", str(store.folder), "--config", str(config), "--jobs", "1"]
    return CliRunner().invoke(main, ["verify", *options, *arguments])


def files(store):
    return [(store.folder / name).read_bytes() for name in ("defects.jsonl", "items.jsonl")]


@needs_sandbox
def test_evidence_reaches_the_files_and_a_second_run_changes_nothing(store):
    output = verify(store).stdout
    assert "Proved 1 of 2 defects (1 updated in this run)." in output
    assert "1  not run   the fix changed no test" in output
    [proved] = [defect for defect in store.defects() if "fail_to_pass" in defect.evidence]
    items = [item for item in store.items() if item.group == proved.id]
    assert items and all("fail_to_pass" in item.evidence for item in items)
    table = store.table(proved.id)
    ends = {(run.mutant, run.outcome.status) for run in table.runs}
    assert {(table.fix.id, "passed"), (table.bug.id, "failed")} <= ends

    first = files(store)
    assert "Proved 1 of 2 defects (nothing new)." in verify(store).stdout
    assert files(store) == first


@needs_sandbox
def test_any_number_of_jobs_gives_the_same_bytes(store):
    copy = Store(shutil.copytree(store.folder, store.folder.with_name("copy")))
    assert verify(store).exit_code == verify(copy, "--jobs", "2").exit_code == 0
    assert files(store) == files(copy)


@pytest.mark.integration
def test_a_cluster_gives_the_same_bytes(store):
    from distributed import LocalCluster

    copy = Store(shutil.copytree(store.folder, store.folder.with_name("copy")))
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert "Proved 1 of 2" in verify(copy, "--scheduler", cluster.scheduler_address).stdout
    verify(store)
    assert files(store) == files(copy)


@needs_sandbox
def test_since_leaves_older_fixes_alone(store):
    assert "Proved 0 of 1 defect" in verify(store, "--since", "2026-01-05").stdout
    assert "Nothing to verify" in verify(store, "--since", "2027-01-01").stdout


@needs_sandbox
def test_a_repository_that_has_gone_is_reported_and_tried_again(store, tmp_path):
    mine([], store.folder, jobs=1)
    (tmp_path / "repo").rename(tmp_path / "away")
    assert "no such folder" in verify(store).stderr
    (tmp_path / "away").rename(tmp_path / "repo")
    assert "Proved 1 of 2" in verify(store).stdout


def test_it_refuses_without_a_sandbox(store, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = verify(store)
    assert result.exit_code == 1
    assert "apt-get install bubblewrap" in result.stderr

    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: no new namespace' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    assert "user namespaces: bwrap: no new namespace" in verify(store).stderr


@needs_sandbox
@pytest.mark.parametrize(
    ("config", "arguments", "message"),
    [
        ("", ["--since", "soon"], "is not a date"),
        ("", ["--out", "absent"], "Run `builder mine`"),
        ('results = "../junit.xml"', [], "within the checkout"),
        ('results = "/junit.xml"', [], "within the checkout"),
        ('tools = ["~"]', [], "holds your home folder"),
        ('tools = ["absent"]', [], "does not exist"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, monkeypatch, config, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "builder.toml").write_text(f'[verify."repo"]\ntest = "true"\n{config}')
    result = verify(Store(tmp_path / "store"), *arguments)
    assert result.exit_code == 1
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert not (tmp_path / "absent").exists()
