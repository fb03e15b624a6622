import json
import os
import pty
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner

from builder import _limits
from builder._cli import main
from tests.support import shop
from tests.support.git_server import serving
from tests.support.repos import Repository


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return shop.shop(tmp_path_factory.mktemp("cli") / "shop", bugs=2, tested=True)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def mine(*arguments):
    return run("mine", "--jobs=1", "--no-items", *arguments)


def assert_refused(result, cause):
    assert result.exit_code == 1
    [line] = result.stderr.splitlines()
    assert cause in line
    assert not result.stdout


def test_the_summary_tells_what_was_kept_and_dropped_and_what_is_next(repo):
    first = mine("--repo", repo.path)
    assert (first.exit_code, first.stderr) == (0, "")
    for words in ("5 commits", "Kept 2 defects", "no_parent", "builder mine "):
        assert words in first.stdout
    second = run("mine", "--jobs=1")
    for words in ("(0 in this run)", "for 2 of them (100%)", "builder show"):
        assert words in second.stdout


def test_finding_nothing_is_no_error_and_says_why(repo):
    result = mine("--repo", repo.path, "--since=2030-01-01")
    assert result.exit_code == 0
    assert "within these dates" in result.stdout


def test_a_config_names_repositories(repo, tmp_path):
    (tmp_path / "builder.toml").write_text(f"repos = [{json.dumps(str(repo.path))}]")
    assert "Kept 2 defects" in mine("--config=builder.toml").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--repo"),
        (["--repo="], "no such folder"),
        (["--repo=absent"], "absent: no such folder"),
        (["--repo=~nobody-of-this-name/shop"], "no such folder"),
        (["--repo=" + "long" * 2000], "no such folder"),
        (["--repo=caf\udce9"], "UTF-8"),
        (["--repo=folder"], "is not a git repository"),
        (["--repo=file"], "is a file"),
        (["--repo=ftp://127.0.0.1/shop"], "use one of https"),
        (["--repo=file:///absent/shop"], "Cannot fetch file:///absent/shop"),
        (["--repo=folder", "--since=yesterday"], "like 2026-01-31"),
        (["--repo=folder", "--until=2026-02-30"], "not a date"),
        (["--repo=folder", "--since=2026-02-02", "--until=2026-02-01"], "later than"),
        (["--repo=folder", "--out=file"], "it is a file"),
        (["--repo=folder", "--out=file/below"], "Cannot write to file/below"),
        (["--config=absent.toml"], "absent.toml"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, arguments, cause):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    assert_refused(mine(*arguments), cause)


def test_no_git(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert_refused(mine("--repo", repo.path, "--repo", repo.path.as_uri()), "git was not found")


def test_another_users_repository(repo, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert_refused(mine("--repo", repo.path), "safe.directory")


def test_a_private_or_unreachable_url(repo):
    with serving(repo, "private") as server:
        assert_refused(mine("--repo", server.url), "private or does not exist")
    result = mine("--repo", server.url.replace("//", "//me:s3cret@"))
    assert_refused(result, f"Cannot fetch {server.url}")
    assert "s3cret" not in result.stderr


def test_credentials_are_used_and_written_nowhere(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with serving(repo, "private") as server:
        assert "Kept 2" in mine("--repo", server.url.replace("//", "//me:s3cret@")).stdout
    assert not any(b"s3cret" in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())


def test_one_failing_repository_spares_the_rest(repo, tmp_path):
    result = mine("--repo=absent", "--repo", repo.path)
    assert result.exit_code == 1
    assert "Kept 2 defects" in result.stdout
    assert "absent: no such folder" in result.stderr
    report = json.loads((tmp_path / "output/report.json").read_bytes())
    assert [failure["location"] for failure in report["failed"]] == ["absent"]


def test_files_that_are_not_a_stores_are_never_replaced(repo, tmp_path):
    (tmp_path / "items.jsonl").write_text("mine")
    assert_refused(mine("--repo", repo.path, "--out=."), "would be lost")
    assert (tmp_path / "items.jsonl").read_text() == "mine"


def test_a_damaged_or_newer_store(repo, tmp_path):
    mine("--repo", repo.path)
    with closing(sqlite3.connect(tmp_path / "output/facts.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    assert_refused(mine("--repo", repo.path), "format 99")
    (tmp_path / "output/facts.sqlite").write_text("not a database" * 99)
    assert_refused(mine("--repo", repo.path), "damaged")


def test_files_and_commits_past_the_limits_are_counted_drops(tmp_path):
    repo = Repository(tmp_path / "shop")
    padding = "#" * _limits.FILE_BYTES
    repo.commit("Add baskets", {shop.path(): shop.module() + padding, shop.path(1): shop.module(1)})
    repo.commit(shop.fix_message(), {shop.path(): shop.module(fixed=True) + padding})
    notes = {f"notes/{number}": "" for number in range(_limits.COMMIT_FILES)}
    repo.commit(shop.fix_message(1), {shop.path(1): shop.module(1, fixed=True), **notes})
    result = mine("--repo", repo.path)
    assert "1  file_too_large" in result.stdout
    assert "1  commit_too_large" in result.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps another process's memory.")
def test_a_commit_of_a_billion_files_is_a_counted_drop(tmp_path, monkeypatch):
    monkeypatch.setattr(_limits, "DIFF_MEMORY_BYTES", 30_000_000)
    repo = shop.shop(tmp_path / "shop", bugs=1)
    entry = f"100644 blob {repo.git('rev-parse', 'HEAD:LICENSE')}"
    for _ in range(9):
        tree = repo.git("mktree", stdin="".join(f"{entry}\t{n}\n" for n in range(10)).encode())
        entry = f"040000 tree {tree}"
    repo.git("update-ref", "HEAD", repo.git("commit-tree", tree, "-p", "HEAD", "-m", "Fix"))
    result = mine("--repo", repo.path)
    assert "1  commit_too_large" in result.stdout
    assert "Kept 1 defect" in result.stdout


def test_a_terminal_gets_a_progress_bar(repo):
    ours, terminal = pty.openpty()
    command = [sys.executable, "-m", "builder", "mine", "--repo", repo.path, "--no-items"]
    environment = os.environ | {"TERM": "xterm"}
    summary = subprocess.check_output(command, stderr=terminal, env=environment)
    assert b"5/5" in os.read(ours, 1 << 16)
    assert b"Kept 2" in summary
    assert b"\x1b" not in summary
    os.close(terminal)
    os.close(ours)


def test_explain_gives_a_line_of_json_for_each_commit(repo, tmp_path):
    mine("--repo", repo.path)
    result = run("explain", "--repo", repo.path, "--json", "HEAD", "HEAD~1", "HEAD~4")
    fix, feature, root = map(json.loads, result.stdout.splitlines())
    assert (fix["commit"], fix["is_fix"]) == (repo.git("rev-parse", "HEAD"), True)
    assert fix["defects"] == [
        json.loads(shop.outputs(tmp_path / "output")["defects.jsonl"].splitlines()[-1])
    ]
    assert (feature["is_fix"], feature["defects"]) == (False, [])
    assert feature["reasons"]
    assert root["dropped"] == "no_parent"


def test_explain_takes_a_merge_and_a_commit_off_the_branch(tmp_path):
    repo = Repository(tmp_path / "shop")
    shop.add_bug(repo)
    repo.git("switch", "--quiet", "--create", "topic")
    shop.fix_bug(repo, message=shop.fix_message().replace("article", "\x1b[2J article"))
    repo.git("switch", "--quiet", "main")
    words = run("explain", "--repo", repo.path.as_uri(), "topic").stdout
    assert f"10 - {shop.FAULTY_LINE}" in words
    assert "\\x1b[2J" in words
    repo.git("merge", "--no-ff", "topic", "-m", shop.fix_message())
    merge = json.loads(run("explain", "--repo", repo.path, "--json", "HEAD").stdout)
    assert merge["defects"][0]["parent"] == repo.git("rev-parse", "HEAD^1")


@pytest.mark.parametrize(
    "revision", ["absent", "0" * 40, "HEAD:LICENSE", "--all", "", "HEAD~1..HEAD", "^HEAD"]
)
def test_explain_refuses_what_is_no_commit(repo, revision):
    assert_refused(run("explain", "--repo", repo.path, "--", revision), "has no commit")
