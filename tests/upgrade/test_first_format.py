"""What the first released version wrote opens whole."""

import json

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
