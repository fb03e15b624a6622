"""Releases of the demo's history, with the questions that it really gives."""

import json
from collections import defaultdict

import pytest

from builder import _demo
from builder._records.items import is_whole_set
from builder._records.releases import read_manifest
from tests.support.hosts import GitHubHost
from tests.support.releases import SALT, items_in, run
from tests.support.repos import Repository


def succeeds(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def monorepo(tmp_path, monkeypatch):
    """It has no licence, and each change was squashed from a pull request."""
    monkeypatch.chdir(tmp_path)
    repository = Repository(tmp_path / "monorepo")
    repository.commit("Drop the licence", {"LICENSE": None})
    for number, (message, _, files) in enumerate(_demo.commits()):
        subject, _, body = message.partition("\n")
        nested = {
            f"services/shop/{path}": text for path, text in files.items() if path != "LICENSE"
        }
        repository.commit(f"{subject} (#{100 + number})\n{body}\n\n* wip\n\n* review", nested)
    succeeds("mine", "--repo", "monorepo", "--jobs", 1)
    return tmp_path


def configure(folder, settings=""):
    (folder / "builder.toml").write_text(
        f'repos = ["monorepo"]\n[release]\nmin_defects = 1\n{settings}\n'
        '[publish]\nfolder = "share"\ngithub = "team/bench"'
    )


def review_sets(folder, split):
    sets = defaultdict(list)
    for item in items_in(folder, split):
        if item.task == "review":
            sets[item.twin_set].append(item)
    return list(sets.values())


RELEASE = ("release", "1.0.0", "--as-of", "2026-06-01", "--jobs", 1)


def test_an_unlicensed_monorepo_becomes_a_scored_private_release(monorepo, monkeypatch):
    configure(monorepo)
    assert "set `private = true` under [release]" in run(*RELEASE).stderr
    configure(monorepo, "private = true")
    succeeds(*RELEASE)
    folder = monorepo / "output/releases/1.0.0"
    assert read_manifest(folder).private
    assert "This is a private release" in (folder / "README.md").read_text()
    succeeds("check", folder)
    replies = (json.dumps({"id": item.id, "response": item.target}) for item in items_in(folder))
    (monorepo / "replies.jsonl").write_text("\n".join(replies))
    assert json.loads(succeeds("score", folder, "replies.jsonl", "--json"))["accuracy"] == 1

    host = GitHubHost()
    for variable, value in (host.environment | {"NO_PROXY": "127.0.0.1"}).items():
        monkeypatch.setenv(variable, value)
    try:
        refused = run("publish")
        assert "it is public, and 1.0.0 is a private release" in refused.stderr
        assert (refused.exit_code, host.writes) == (1, [])
        succeeds("check", monorepo / "share/1.0.0")
        host.private = True
        assert "Published 1.0.0 to GitHub" in succeeds("publish")
    finally:
        host.close()


@pytest.mark.parametrize("settings", ["max_per_repo = 7", "sealed = 0.2", "anchors = 4"])
def test_review_sets_are_formed_within_what_each_split_may_hold(monorepo, monkeypatch, settings):
    monkeypatch.setenv("BUILDER_SALT", SALT)
    configure(monorepo, f"private = true\n{settings}")
    succeeds(*RELEASE)
    folder = monorepo / "output/releases/1.0.0"
    succeeds("check", folder)
    sets = review_sets(folder, "test")
    assert sets
    assert all(is_whole_set(twins) and len({t.anchor for t in twins}) == 1 for twins in sets)
    manifest = read_manifest(folder)
    if "sealed" in settings:
        hidden = {item.symbol for item in items_in(monorepo / "output/sealed/1.0.0", "sealed")}
        assert not any(
            f"def {name}(" in t.prompt for name in hidden for twins in sets for t in twins
        )
    assert manifest.counts.defects <= (manifest.options["max_per_repo"] or 99)
