import os
import shutil
import time

import pytest

from builder import _limits
from builder._execution import Environments, eviction

DAY = 24 * 3600
SIZE = 100_000


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Four entries, last used 4, 3 and 2 days and an hour ago, on a disk with room."""
    monkeypatch.setattr(_limits, "SPARE_DISK_BYTES", 0)
    environments, folders = Environments(tmp_path), {}
    with environments.in_use():
        for name in "abd":
            folders[name] = environments.get([name], fill)
        fill(folders.setdefault("c", environments.shared("c")))
    for name, age in {"a": 4 * DAY, "b": 3 * DAY, "c": 2 * DAY, "d": 3600}.items():
        os.utime(folders[name].with_suffix(".used"), (time.time() - age,) * 2)

    def left_by_a_sweep(room):
        monkeypatch.setattr(_limits, "ENVIRONMENTS_BYTES", room * SIZE)
        (tmp_path / "swept").unlink()
        eviction.sweep(tmp_path)
        return "".join(sorted(name for name in folders if folders[name].exists()))

    return left_by_a_sweep


def fill(folder):
    (folder / "file").write_bytes(bytes(range(250)) * (SIZE // 250))


def test_the_least_recently_used_go_until_the_rest_fit(cache, tmp_path):
    assert [cache(room) for room in (4.5, 3.5, 1.5, 0)] == ["abcd", "bcd", "d", "d"]
    assert len({path.stem for path in tmp_path.iterdir()} - {"swept"}) == 1


def test_a_use_puts_an_entry_last_and_an_evicted_one_is_built_again(cache, tmp_path):
    with (environments := Environments(tmp_path)).in_use():
        environments.get(["a"], pytest.fail)
    assert cache(3.5) == "acd"
    with environments.in_use():
        assert (environments.get(["b"], fill) / "file").exists()


def test_a_full_disk_takes_recent_entries_but_none_that_is_in_use(cache, tmp_path, monkeypatch):
    with (environments := Environments(tmp_path)).in_use():
        os.utime(environments.get(["a"], pytest.fail).with_suffix(".used"), (1, 1))
        monkeypatch.setattr(_limits, "SPARE_DISK_BYTES", 2 * shutil.disk_usage(tmp_path).total)
        assert cache(100) == "a"
    assert cache(100) == ""
