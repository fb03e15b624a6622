"""After any fault the store is valid, and the next run ends where an undisturbed one does."""

import itertools
import json
import multiprocessing
import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

import builder
from builder import _defects, _limits
from builder._history import open_repository
from builder._store import Database, StoreBusyError
from builder._workflows import mine as mine_workflow
from builder._workflows.steps import sweep
from tests.support import shop
from tests.support.git_server import serving


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    repo = shop.shop(tmp_path_factory.mktemp("original") / "shop", bugs=3)
    builder.mine(repo.path, repo.path.parent / "out", jobs=1)
    return repo


@pytest.fixture
def undisturbed(original):
    return shop.outputs(original.path.parent / "out")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def in_a_child(action):
    child = multiprocessing.get_context("fork").Process(target=action)
    child.start()
    child.join()
    return child.exitcode


def assert_valid(out):
    for path in out.glob("*.jsonl"):
        content = path.read_bytes()
        assert not content or content.endswith(b"\n")
        assert all(json.loads(line)["id"] for line in content.splitlines())
    for path in out.glob("*.json"):
        assert json.loads(path.read_bytes())["schema_version"]


def assert_next_run_finishes(location, out, undisturbed):
    assert_valid(out)
    builder.mine(location, out, jobs=1)
    assert shop.outputs(out) == undisturbed
    assert {path.name for path in out.iterdir()} == {*shop.OUTPUTS, "facts.sqlite", "store.lock"}


def assert_no_process_left():
    """Every process that a test starts inherits its own cache folder."""
    for _ in range(1200):
        left = [
            process
            for process in psutil.process_iter(["environ", "cmdline"])
            if (process.info["environ"] or {}).get("XDG_CACHE_HOME") == os.environ["XDG_CACHE_HOME"]
        ]
        if not left:
            return
        time.sleep(0.1)
    pytest.fail(f"Still running: {[process.info['cmdline'] for process in left]}")


@pytest.mark.parametrize(
    ("owner", "step", "stride"),
    [(Database, "execute", 7), (os, "fsync", 1)],
    ids=["facts", "files"],
)
def test_a_kill_at_any_moment(original, undisturbed, tmp_path, owner, step, stride):
    def killed_at(moment, out):
        calls, real = itertools.count(), getattr(owner, step)

        def counted(*arguments):
            if next(calls) == moment:
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*arguments)

        setattr(owner, step, counted)
        builder.mine(original.path, out, jobs=1)

    for moment in range(0, 35 if stride > 1 else 3, stride):
        out = tmp_path / str(moment)
        assert in_a_child(lambda: killed_at(moment, out)) == -signal.SIGKILL  # noqa: B023
        assert_next_run_finishes(original.path, out, undisturbed)
    assert_no_process_left()


@pytest.mark.parametrize("full_while_writing", ["a new database", "facts", "files"])
def test_a_full_disk(original, undisturbed, out, full_while_writing):
    if full_while_writing != "a new database":
        builder.mine(
            original.path, out, until="2026-01-01" if "facts" in full_while_writing else None
        )
        (out / "report.json").unlink()

    def mine_without_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        with pytest.raises(builder.BuilderError, match=f"Cannot (use|write) {out}"):
            builder.mine(original.path, out, jobs=1)

    assert in_a_child(mine_without_room) == 0
    assert_next_run_finishes(original.path, out, undisturbed)


def sabotage(monkeypatch, mishap):
    """Make the isolation of the second fix go wrong."""
    isolate = _defects.isolate

    def unlucky(commit, *rest):
        if "total_1" in commit.message:
            mishap()
        return isolate(commit, *rest)

    monkeypatch.setattr(_defects, "isolate", unlucky)


def crash():
    os.kill(os.getpid(), signal.SIGKILL)


def hang():
    """Brings this step's own alarm forward. A short limit could end a sound step too."""
    assert signal.alarm(1), "The step has no limit."
    signal.pause()


def test_a_worker_that_is_killed_once_costs_nothing(original, undisturbed, out, monkeypatch):
    def crash_once():
        if not (out.parent / "crashed").exists():
            (out.parent / "crashed").touch()
            crash()

    sabotage(monkeypatch, crash_once)
    builder.mine(original.path, out, jobs=2)
    assert (out.parent / "crashed").exists()
    assert shop.outputs(out) == undisturbed
    assert_no_process_left()


@pytest.mark.parametrize(
    ("mishap", "warning"),
    [(crash, "crashed"), (hang, "ran out of time"), (lambda: 1 / 0, "ZeroDivisionError")],
)
def test_a_commit_that_always_fails_costs_only_itself(
    original, undisturbed, out, caplog, mishap, warning
):
    with pytest.MonkeyPatch.context() as patch:
        sabotage(patch, mishap)
        report = builder.mine(original.path, out, jobs=1, items=False)
    assert (report.kept, report.dropped["error"]) == (2, 1)
    assert warning in caplog.text
    assert_next_run_finishes(original.path, out, undisturbed)


def loose_object(git_dir, name):
    path = git_dir / "objects" / name[:2] / name[2:]
    path.chmod(0o644)
    return path


@pytest.mark.parametrize("damage", [lambda raw: b"junk", lambda raw: raw[:-9]], ids=["junk", "cut"])
@pytest.mark.parametrize(
    ("revision", "reason"),
    [("HEAD~2:shop/part_0/basket_1.py", "missing_object"), ("HEAD~3:shop", "unreadable")],
)
def test_a_corrupt_object(original, undisturbed, tmp_path, out, damage, revision, reason):
    copy = shutil.copytree(original.path, tmp_path / "shop")
    path = loose_object(copy / ".git", original.git("rev-parse", revision))
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    report = builder.mine(copy, out, jobs=1)
    assert report.kept == 2
    assert reason in report.dropped
    path.write_bytes(whole)
    assert_next_run_finishes(copy, out, undisturbed)


def test_a_corrupt_commit_fails_its_repository(original, undisturbed, tmp_path, out):
    copy = shutil.copytree(original.path, tmp_path / "shop")
    path = loose_object(copy / ".git", original.git("rev-parse", "HEAD~2"))
    path.rename(tmp_path / "aside")
    with pytest.raises(builder.BuilderError, match=f"Cannot read {copy}"):
        builder.mine(copy, out, jobs=1)
    (tmp_path / "aside").rename(path)
    assert_next_run_finishes(copy, out, undisturbed)


@pytest.mark.parametrize("revision", ["HEAD~2", "HEAD~3:shop", "HEAD:shop/part_0/basket_2.py"])
def test_a_corrupt_cached_clone_is_replaced(original, undisturbed, out, revision):
    url = original.path.as_uri()
    with open_repository(url) as clone:
        loose_object(clone.git_dir, original.git("rev-parse", revision)).write_bytes(b"junk")
    builder.mine(url, out, jobs=1)
    assert_next_run_finishes(url, out, undisturbed)


@pytest.mark.parametrize(
    ("mood", "limit"), [("silent", "SILENCE_SECONDS"), ("stalling", "CLONE_SECONDS")]
)
def test_a_hung_clone(original, tmp_path, out, mood, limit):
    with serving(original, mood) as server:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(_limits, limit, 1)
            report = builder.mine([server.url, original.path], out, jobs=2)
        assert "Cannot fetch" in report.failed[0].message
        assert report.kept == 3
        assert_no_process_left()
        server.mood = "open"
        for folder in (out, tmp_path / "undisturbed"):
            builder.mine([server.url, original.path], folder, jobs=1)
    assert shop.outputs(out) == shop.outputs(tmp_path / "undisturbed")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_every_process_even_in_a_hung_clone(original, out, stop):
    with serving(original, "stalling") as server:
        command = [sys.executable, "-m", "builder", "mine", "--repo", server.url, "--no-items"]
        run = subprocess.Popen(
            [*command, "--out", out],
            stderr=subprocess.PIPE,
            # A shell starts background jobs with Ctrl-C ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        assert server.stalled.wait(300)
        run.send_signal(stop)
        assert b"Traceback" not in run.communicate(timeout=300)[1]
        assert run.returncode
        assert_no_process_left()
        server.mood = "open"
        assert builder.mine(server.url, out, jobs=1, items=False).kept == 3


def test_two_runs_on_one_store(original, undisturbed, out):
    with builder.Store(out).lock(), pytest.raises(StoreBusyError, match="Another run"):
        builder.mine(original.path, out, jobs=1)
    assert_next_run_finishes(original.path, out, undisturbed)


def test_a_repository_that_runs_out_of_time(original, undisturbed, out):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_limits, "REPOSITORY_SECONDS", 0)
        patch.setattr(sweep, "_BATCH", 1)
        report = mine_workflow.mine([original.path], out, jobs=1)
    assert "next run goes on" in report.failed[0].message
    assert 0 < report.commits < 7
    assert_next_run_finishes(original.path, out, undisturbed)
