"""A release with the first version's hard items, which `extent` replaced, checks and scores."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.support.releases import run


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Commit a6ee48d mined, verified and released a made-up project with one fix, and scored a
    "reader" whose every reply was right. The archive is never written again.
    """
    with tarfile.open(Path(__file__).with_name("first_hard_tier.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "output/releases/1.0.0"


def succeeds(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_it_checks_and_keeps_its_scores(release):
    assert "is sound: 6 items" in succeeds("check", release)
    kept = json.loads(succeeds("score", release, "--json"))
    assert [(each["model"], each["accuracy"]) for each in kept["models"]] == [("reader", 1)]
    succeeds("report", release)


@pytest.mark.parametrize(("wrong", "credit"), [(0, 1), (1, 0)])
def test_its_hard_twins_earn_credit_only_together(release, tmp_path, wrong, credit):
    rows = [json.loads(line) for line in (release / "data/test.jsonl").read_text().splitlines()]
    hard = [row for row in rows if row["tier"] == "hard"]
    assert [(row["schema_version"], row["task"]) for row in hard] == 4 * [(1, "predict")]
    replies = (
        {"id": row["id"], "response": "ABCD"[row["answer"] - (row in hard[:wrong])]} for row in rows
    )
    (tmp_path / "replies.jsonl").write_text("\n".join(map(json.dumps, replies)))
    score = json.loads(succeeds("score", release, "replies.jsonl", "--model", "other", "--json"))
    assert score["accuracy"] == pytest.approx((6 - wrong) / 6)
    [other] = (each for each in score["models"] if each["model"] == "other")
    assert other["hard_groups"]["raw"]["value"] == credit
