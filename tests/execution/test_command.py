import json
import shutil
import time
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from builder._cli import main
from builder._store import Store
from builder._workflows.mine import mine
from builder._workflows.steps import tables, verifier
from tests.support.sandbox import FAULTY, FIXED, RECIPE, REGRESSION, needs_sandbox, sample_project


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


@pytest.fixture
def stocked(store, tmp_path):
    """The same store, with a second repository that holds three tested fixes."""
    repository = sample_project(
        tmp_path / "shop",
        {"paging.py": FAULTY.replace("index", "at")},
        {"paging.py": FIXED.replace("index", "at")},
    )
    for name in ("final", "newest"):
        repository.commit("Add a module", {f"{name}.py": FAULTY.replace("index", name)})
        files = {f"{name}.py": FIXED.replace("index", name)}
        files[f"tests/test_{name}.py"] = REGRESSION.replace("paging", name)
        repository.commit(f"Fix crash in {name}", files)
    config = tmp_path / "builder.toml"
    config.write_text(config.read_text() + config.read_text().replace('"repo"', '"shop"'))
    mine([repository.path], store.folder, jobs=1, items=False)
    return store


def proved(store):
    return sorted(each.path for each in store.defects() if "fail_to_pass" in each.evidence)


@pytest.fixture
def no_steps(monkeypatch):
    monkeypatch.setattr(tables, "steps", lambda _: [])


@needs_sandbox
def test_repo_and_limit_choose_the_newest_and_work_goes_round(stocked, no_steps):
    assert "Proved 1 of 1 defect" in verify(stocked, "--repo", "shop", "--limit", "1").stdout
    assert proved(stocked) == ["newest.py"]
    assert "holds no repository 'hop'" in verify(stocked, "--repo", "hop").stderr
    lines = verify(stocked).stderr.splitlines()
    order = [line.split()[2].partition("@")[0] for line in lines if line.endswith(": proved")]
    assert order == ["repo", "shop", "shop"]


@needs_sandbox
def test_minutes_stop_a_test_midway_and_store_nothing(store, tmp_path):
    config = tmp_path / "builder.toml"
    config.write_text(config.read_text().replace('test = "', 'test = "sleep 600; '))
    result = verify(store, "--minutes", "0.02")
    assert result.exit_code == 0 and "not run   the time was up" in result.stdout
    assert not any(store.proof(defect.id) for defect in store.defects())


@needs_sandbox
def test_the_log_of_one_defect(store, no_steps):
    verify(store)
    tested, untested = store.defects()
    output = verify(store, "--log", tested.commit[:8]).stdout
    assert (
        "Verdict  proved" in output and "failed: tests/test_paging.py::test_last: Index" in output
    )
    assert "Cause    the fix changed no test" in verify(store, "--log", untested.id).stdout
    assert "holds no defect whose" in verify(store, "--log", "zzzz").stderr


@needs_sandbox
@pytest.mark.parametrize("fault", ["disk", "crash", "version"])
def test_our_faults_and_the_machines_are_never_stored(store, monkeypatch, no_steps, fault):
    target, value, message = {
        "disk": ("builder._execution.scratch._ROOM_BYTES", 10**18, "is full"),
        "crash": ("builder._execution.prove", lambda *_: 1 / 0, "ZeroDivisionError"),
        "version": (
            "builder._workflows.steps.verifier.setup_of",
            lambda *_: "next",
            "another version",
        ),
    }[fault]
    with monkeypatch.context() as patch:
        patch.setattr(target, value)
        assert message in verify(store).stderr
    assert not any(store.proof(defect.id) for defect in store.defects())
    assert "Proved 1 of 2" in verify(store).stdout


@needs_sandbox
def test_a_step_is_run_again_only_if_it_crashed_or_changed(store, tmp_path, monkeypatch):
    calls = tmp_path / "calls"

    def step(name, version, is_hard=False, crashes=False):
        def extend(workspace, defect, context, proof, table, seed):
            with calls.open("a") as file:
                file.write(name)
            return 1 / 0 if crashes else table

        return tables.Step(name=name, version=version, extend=extend, is_hard=is_hard)

    def run(*steps, hard=True):
        calls.write_text("")
        chosen = [(each, "seed") for each in steps if hard or not each.is_hard]
        monkeypatch.setattr(tables, "steps", lambda _: chosen)
        assert "Proved 1 of 2" in verify(store).stdout
        return calls.read_text()

    assert run(step("a", 1), step("b", 1, True, crashes=True)) == "ab"
    assert run(step("a", 1), step("b", 1, True)) == "b"
    assert run(step("a", 1), step("b", 1, True), hard=False) == ""
    assert run(step("a", 1), step("b", 1, True)) == ""
    assert run(step("a", 2), step("b", 1, True)) == "ab"


@needs_sandbox
def test_against_a_deadline_proofs_leave_time_for_a_tangled_fix(stocked, no_steps, monkeypatch):
    """Each proof takes half an hour of a clock that the test sets, so there is time for two."""
    other = "\n\ndef greet(name):\n    return name.title()\n"
    repository = sample_project(
        stocked.folder.with_name("mixed"),
        {"paging.py": FAULTY.replace("index", "n") + other},
        {"paging.py": FIXED.replace("index", "n") + other.replace("title", "upper")},
    )
    config = stocked.folder.with_name("builder.toml")
    recipe = config.read_text().partition('[verify."shop"]')[0]
    config.write_text(config.read_text() + recipe.replace('"repo"', '"mixed"'))
    mine([repository.path], stocked.folder, jobs=1, items=False)
    clock, job = [time.time()], verifier.Verifier._job

    def slow_job(self, defect):
        clock[0] += 1800
        return job(self, defect)

    monkeypatch.setattr(verifier, "time", SimpleNamespace(time=lambda: clock[0]))
    monkeypatch.setattr(verifier.Verifier, "_job", slow_job)
    lines = verify(stocked, "--minutes", "55").stderr.splitlines()
    assert [line.partition(": ")[2] for line in lines if line.endswith("proved")][:2] == [
        "proved",
        "untangled, proved",
    ]
