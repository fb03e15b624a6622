"""Mining on a Dask cluster of real processes."""

import socket

import distributed
import pytest

import builder
from builder import _limits
from builder._workers.progress import Progress
from builder._workflows import mine as mine_workflow
from builder._workflows.steps import sweep
from tests.support import shop
from tests.support.cluster import running_cluster

pytestmark = pytest.mark.integration


class KillMidway(Progress):
    def __init__(self, victim):
        self.victim, self.batches = victim, 0

    def advance(self, unit, count):
        self.batches += unit == "commits"
        if self.batches == 3:
            self.victim.kill()


@pytest.fixture
def repos(tmp_path, monkeypatch):
    monkeypatch.setattr(sweep, "_BATCH", 2)
    remote = shop.shop(tmp_path / "remote", bugs=30).path.as_uri()
    repos = [remote, shop.shop(tmp_path / "shop", bugs=4).path]
    assert builder.mine(repos, tmp_path / "local", jobs=1).kept == 30
    return repos


def test_the_same_bytes_as_a_local_run_even_if_a_worker_is_killed(repos, tmp_path):
    with running_cluster(tmp_path) as cluster:
        builder.mine(repos, tmp_path / "calm", scheduler=cluster.address)
        killer = KillMidway(cluster.workers[0])
        mine_workflow.mine(repos, tmp_path / "killed", scheduler=cluster.address, progress=killer)
        assert cluster.workers[0].poll() is not None
        with pytest.raises(builder.BuilderError, match="absent: no such folder"):
            builder.mine(tmp_path / "absent", tmp_path / "other", scheduler=cluster.address)
    for name in ("calm", "killed"):
        assert shop.outputs(tmp_path / name) == shop.outputs(tmp_path / "local")


def test_a_lost_scheduler_ends_the_run_and_the_next_finishes(repos, tmp_path):
    with running_cluster(tmp_path, workers=1) as cluster:
        killer = KillMidway(cluster.scheduler)
        with pytest.raises(builder.BuilderError, match="Lost the Dask scheduler"):
            mine_workflow.mine(repos, tmp_path / "out", scheduler=cluster.address, progress=killer)
    builder.mine(repos, tmp_path / "out")
    assert shop.outputs(tmp_path / "out") == shop.outputs(tmp_path / "local")


def test_a_cluster_that_cannot_work_is_refused(tmp_path, monkeypatch):
    def assert_refused(address, cause):
        with pytest.raises(builder.BuilderError, match=cause):
            builder.mine(tmp_path, tmp_path / "out", scheduler=address)

    with socket.socket() as deaf, monkeypatch.context() as patch:
        patch.setattr(_limits, "SCHEDULER_SECONDS", 1)
        deaf.bind(("127.0.0.1", 0))
        assert_refused(f"tcp://127.0.0.1:{deaf.getsockname()[1]}", "Cannot reach")
    assert_refused("pigeon://127.0.0.1", "Cannot reach")
    # Only the wait for a worker is cut short, since a busy scheduler may be slow to answer.
    wait = distributed.Client.wait_for_workers
    monkeypatch.setattr(
        distributed.Client, "wait_for_workers", lambda client, n, timeout: wait(client, n, 0.1)
    )
    with running_cluster(tmp_path, workers=0) as cluster:
        assert_refused(cluster.address, "has no workers")


def test_a_worker_with_another_builder_is_refused(tmp_path, monkeypatch):
    (tmp_path / "builder").mkdir()
    (tmp_path / "builder/__init__.py").touch()
    monkeypatch.chdir(tmp_path)  # The worker imports from where it starts.
    with (
        running_cluster(tmp_path, workers=1) as cluster,
        pytest.raises(builder.BuilderError, match="another version of builder"),
    ):
        builder.mine(tmp_path, tmp_path / "out", scheduler=cluster.address)
