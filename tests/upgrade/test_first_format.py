"""What the first released version wrote opens whole."""

import json
from operator import itemgetter

import pytest

import builder
from tests.support.releases import files_in, run

SPLITS = [("releases/1.0.0", "public.jsonl", 28), ("sealed/1.0.0", "sealed.jsonl", 16)]


def succeeds(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def proved(store):
    proofs = filter(None, (store.proof(defect.id) for defect in store.defects()))
    return {each.defect_id for each in proofs if each.status == "proved" and each.fail_to_pass}


def test_a_store_opens_and_keeps_its_proofs_when_it_is_mined_again(old):
    store = builder.Store(old)
    assert (len(list(store.defects())), len(list(store.items()))) == (10, 86)
    before = proved(store)
    assert len(before) == 9
    succeeds("show")
    store.close()

    frozen = files_in(old / "releases"), files_in(old / "sealed"), files_in(old / "scores")
    succeeds("mine", "--config", "builder.toml", "--jobs", 1)
    assert proved(store) == before
    assert {each.id for each in store.defects() if "fail_to_pass" in each.evidence} == before
    assert {item.schema_version for item in store.items()} == {2}
    assert frozen == tuple(files_in(old / name) for name in ("releases", "sealed", "scores"))


@pytest.mark.parametrize(("folder", "replies", "items"), SPLITS)
def test_a_release_checks_and_scores(old, folder, replies, items):
    assert f"is sound: {items} items" in succeeds("check", old / folder)
    kept = json.loads(succeeds("score", old / folder, "--json"))
    assert [(each["model"], each["accuracy"]) for each in kept["models"]] == [("reader", 0.75)]
    anew = json.loads(succeeds("score", old / folder, replies, "--model", "other", "--json"))
    assert (anew["accuracy"], anew["items"], len(anew["models"])) == (0.75, items, 2)
    succeeds("report", old / folder)


def rows(folder):
    paths = sorted(folder.glob("data/*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


def test_a_release_can_be_retired_and_patched_in_its_own_format(old, tmp_path):
    succeeds("release", "1.0.1", "--retire", "1.0.0")
    retired, sealed = (files_in(old / each / "data") for each in ("releases/1.0.1", "sealed/1.0.0"))
    assert retired == sealed | files_in(old / "releases/1.0.0/data")
    assert "twin_set" not in (old / "releases/1.0.1/README.md").read_text()
    before = rows(old / "releases/1.0.1")
    (tmp_path / "errata.json").write_text(json.dumps({"items": [{"id": before[-1]["id"]}]}))
    succeeds("release", "1.0.2", "--errata", "errata.json")
    question = itemgetter("group", "task")
    assert rows(old / "releases/1.0.2") == [
        r for r in before if question(r) != question(before[-1])
    ]
    for version in ("1.0.1", "1.0.2"):
        succeeds("check", old / "releases" / version)
    assert "reader" in succeeds("score", old / "releases/1.0.2")


def test_the_next_release_carries_the_anchors_and_repeats_nothing_else(old):
    succeeds("release", "2.0.0", "--as-of", "2026-06-01", "--jobs", 1)
    succeeds("check", old / "releases/2.0.0")
    first, second = rows(old / "releases/1.0.0"), rows(old / "releases/2.0.0")
    anchors = {row["id"] for row in first if row["anchor"]}
    assert {row["id"] for row in second if row["schema_version"] == 1} == anchors
    used = {row["group"] for row in first + rows(old / "sealed/1.0.0")}
    fresh = {row["group"] for row in second if row["id"] not in anchors}
    assert fresh
    assert not fresh & used
