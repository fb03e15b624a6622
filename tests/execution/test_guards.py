"""What a sample project can and cannot do while it is installed and tested."""

import os
import socket
import sys
import time
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace

from builder import _limits
from builder._errors import BuilderError
from builder._execution import SetupError, sandbox
from builder._execution.ecosystems.python import indexes
from builder._execution.scratch import remove_abandoned, scratch_folder
from tests.support.sandbox import RECIPE, REGRESSION, needs_sandbox, sample_project

pytestmark = needs_sandbox
PYTHON = sandbox.toolchain(Path(sys.base_prefix))


def python(code, seconds=60):
    return sandbox.run(["python3", "-S", "-c", code], PYTHON, seconds=seconds)


def installed(tmp_path, name):
    [path] = tmp_path.glob(f"environments/*/home/{name}")
    return path.read_text()


def test_neither_step_sees_the_home_folder_or_a_secret(request, tmp_path, monkeypatch, prove):
    # Bound and not listening, so that a look at this index is refused at once.
    index = socket.socket()
    request.addfinalizer(index.close)
    index.bind(("127.0.0.1", 0))
    home, port = tmp_path / "home", index.getsockname()[1]

    (home / ".config/pip").mkdir(parents=True)
    (home / "notes").write_text("hunter2")
    (home / ".npmrc").write_text("_authToken=hunter2")
    (home / ".config/pip/pip.conf").write_text(
        f"[global]\nindex-url = http://127.0.0.1:{port}/simple\n"
        f"extra-index-url = http://me:hunter2@127.0.0.1:{port}/more\n"
    )
    for name in [name for name in os.environ if name.lower().startswith(("pip_", "uv_", "xdg_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("builder._execution.ecosystems.recipe.every_index", indexes)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("SAMPLE_TOKEN", "hunter2")
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:hunter2@127.0.0.1:{port}")
    look = f"{{ env; cat {home}/notes {home}/.npmrc; }} 2>&1"
    recipe = replace(
        RECIPE,
        install=f"{look} > $HOME/seen; true",
        test=f"{look} | grep -q 'hunter[2]' || {RECIPE.test}",
    )
    assert prove(sample_project(tmp_path / "repo"), recipe).proof.status == "proved"
    seen = installed(tmp_path, "seen")
    assert "hunter2" not in seen
    assert f"PIP_INDEX_URL=http://127.0.0.1:{port}/simple" in seen


def test_only_scratch_folders_are_writable(tmp_path):
    (shown := tmp_path / "shown").mkdir()
    (checkout := tmp_path / "checkout").mkdir()
    view = sandbox.shown(shown) | sandbox.View(writable={"/scratch/repo": checkout})
    script = (
        f"touch {shown}/a {tmp_path}/b /scratch/repo/c; cat /proc/self/mounts > /scratch/repo/m"
    )
    sandbox.run(["sh", "-c", script], view, seconds=60)
    assert {path.name for path in tmp_path.rglob("*") if path.is_file()} == {"c", "m"}
    mounts = [line.split() for line in (checkout / "m").read_text().splitlines()]
    writable = {place for _, place, _, flags, *_ in mounts if flags.startswith("rw")}
    outside_dev = {place for place in writable if not place.startswith("/dev/")}
    assert outside_dev == {"/tmp", sandbox.HOME, "/scratch/repo"}


def test_the_environment_cannot_be_changed_by_tests(tmp_path, prove):
    recipe = replace(
        RECIPE, install="echo first > $HOME/mark", test=f"echo second > $HOME/mark; {RECIPE.test}"
    )
    assert prove(sample_project(tmp_path / "repo"), recipe).proof.status == "proved"
    assert installed(tmp_path, "mark") == "first\n"


def test_a_source_that_tests_turn_into_a_link_is_not_written_through(tmp_path, prove):
    (outside := tmp_path / "outside").write_text("untouched")
    recipe = replace(RECIPE, test=f"{RECIPE.test}; ln -sf {outside} paging.py")
    with pytest.raises(SetupError, match=r"a source file is not a plain file: paging\.py"):
        prove(sample_project(tmp_path / "repo"), recipe)
    assert outside.read_text() == "untouched"


def test_a_report_that_is_a_link_is_not_read(tmp_path, prove):
    (outside := tmp_path / "outside.xml").write_text('<testcase name="a"><failure/></testcase>')
    recipe = replace(RECIPE, test=f"ln -sf {outside} junit.xml")
    proof = prove(sample_project(tmp_path / "repo"), recipe).proof
    assert proof.reason == "the tests did not finish: no test is in junit.xml"


def test_a_test_that_never_ends_proves_nothing(tmp_path, monkeypatch, prove):
    monkeypatch.setattr(_limits, "TEST_SECONDS", 0.1)
    monkeypatch.setattr(_limits, "RECIPE_SECONDS", 0.1)
    waiting = REGRESSION + "    \n\nimport time\ntime.sleep(600)\n"
    proof = prove(
        sample_project(tmp_path / "repo", fix={"tests/test_paging.py": waiting}), RECIPE
    ).proof
    assert proof.status == "unknown"
    assert proof.reason == "the tests did not finish: they passed the limit on time"


@pytest.mark.parametrize(
    ("limit", "value", "code", "name"),
    [
        ("SANDBOX_MEMORY_BYTES", 40_000_000, "held = b'x' * 60_000_000", "memory"),
        ("SANDBOX_OUTPUT_BYTES", 1000, "print('x' * 2000, flush=True)", "output"),
        ("SANDBOX_PROCESSES", 3, "import os; os.fork(); os.fork()", "processes"),
    ],
)
def test_limits_end_a_command(monkeypatch, limit, value, code, name):
    monkeypatch.setattr(_limits, limit, value)
    assert python(f"{code}\nimport time; time.sleep(600)").exceeded == name


def test_no_file_grows_past_the_limit(monkeypatch):
    monkeypatch.setattr(_limits, "SANDBOX_DISK_BYTES", 10_000)
    assert "File too large" in python("open('/tmp/big', 'wb').write(bytes(90_000))").output


@pytest.mark.parametrize("ending", ["true", "sleep 600"])
def test_no_process_outlives_a_command(ending):
    mark = f"600.{os.getpid()}"
    sandbox.run(["sh", "-c", f"setsid sleep {mark} & {ending}"], sandbox.View(), seconds=0.2)
    assert not [p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or ())]


def test_a_tool_folder_may_not_hold_the_home_folder():
    with pytest.raises(BuilderError, match="holds your home folder"):
        sandbox.shown(Path.home())


def test_abandoned_scratch_folders_are_removed_and_live_ones_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (abandoned := tmp_path / "builder-verify-old/files").mkdir(parents=True)
    abandoned.chmod(0o500)
    with scratch_folder() as live:
        for folder in (abandoned, live):
            os.utime(folder.parent, (time.time() - 3600,) * 2)
        remove_abandoned()
        assert list(tmp_path.iterdir()) == [live.parent]
    assert not live.parent.exists()
