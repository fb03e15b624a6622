from collections import Counter

import pytest
from msgspec.structs import replace

from builder._config import Config, ReleaseSettings
from builder._errors import BuilderError
from builder._records.releases import read_manifest
from builder._release import Salt
from builder._workflows.steps.scenario_plan import ScenarioPlan, scenario_plan
from tests.support.records import make_item
from tests.support.releases import (
    SALT,
    files_in,
    items_in,
    run,
    twin_items,
    twin_set,
    unlike_defect,
)


def with_copy(defect):
    plain = twin_set(defect, ("one", "two"), "trace")
    copy = twin_set(defect, ("uno", "dos"), "trace", variant="disguised")
    copy = [replace(item, disguise_of=twin.id) for item, twin in zip(copy, plain, strict=True)]
    return [*plain, *copy, *twin_items(defect, ["repair"])]


def errata(stock, version, *ids, release=""):
    result = run(
        "release", version, "--out", stock.out, "--errata", stock.errata(*ids, release=release)
    )
    assert result.exit_code == 0, result.output
    return result.stdout


def test_singles_are_taken_only_if_asked_for(stock):
    stock.add(1, items=lambda defect: [make_item(defect)])
    with pytest.raises(BuilderError, match="`singles = true`"):
        stock.release()
    stock.add(2)
    assert stock.release().items_left_out == {"single": 1}
    assert stock.release("2.0.0", singles=True).counts.items == 1
    assert run("check", stock.folder("2.0.0")).exit_code == 0


@pytest.mark.parametrize("lost", [[0], [3], [0, 1]])
def test_a_set_that_lacks_a_twin_or_its_original_is_left_out(stock, lost):
    stock.add(1, items=lambda d: [item for n, item in enumerate(with_copy(d)) if n not in lost])
    manifest = stock.release()
    assert manifest.counts.tasks == {"repair": 2}
    assert manifest.items_left_out == {"broken_set": 4 - len(lost)}


def test_weights_and_errata_keep_a_set_with_its_disguised_copy(stock):
    stock.add(*range(6), items=with_copy)
    assert stock.release(tasks={"trace": 1, "repair": 2}).counts.tasks == {
        "repair": 12,
        "trace": 12,
    }
    errata(stock, "1.0.1", next(item.id for item in items_in(stock.folder()) if item.disguise_of))
    assert read_manifest(stock.folder("1.0.1")).counts.tasks == {"repair": 12, "trace": 8}
    assert run("check", stock.folder("1.0.1")).exit_code == 0


def test_the_order_of_twins_follows_their_ids_and_not_their_keys(stock):
    stock.add(*range(5), items=lambda defect: twin_set(defect, "abcd"))
    stock.release()
    items = items_in(stock.folder())
    assert items == sorted(items, key=lambda item: (item.group, item.id))
    assert [item.answer for item in items] != [0, 1, 2, 3] * 5


def test_rungs_are_balanced_and_the_rare_top_ones_hold_none_back(stock):
    def grids(defect):
        number = int(defect.symbol.removeprefix("price_"))
        for difficulty, defects in {9: 20, 70: 12, 300: 11, 600: 1}.items():
            counts = (str(difficulty), str(difficulty + 1))
            if number < defects:
                yield from twin_set(defect, counts, "extent", tier="hard", difficulty=difficulty)

    stock.add(*range(20), items=grids)
    assert stock.release().items_left_out == {"full_rung": 16}
    rungs = Counter(item.rung for item in items_in(stock.folder()))
    assert rungs == {8: 24, 64: 24, 256: 22, 512: 2}


@pytest.mark.parametrize("patched", ["1.0.0", "2.0.0"])
def test_a_withdrawn_anchor_does_not_return(stock, patched):
    for number, version in enumerate(["1.0.0", "2.0.0"]):
        stock.add(number)
        stock.release(version, anchors=1)
    anchors = [item.id for item in items_in(stock.folder()) if item.anchor]
    assert "To patch it too" in errata(stock, "9.9.9", anchors[0], release=patched)
    (stock.out / "errata.jsonl").unlink()  # As on a new machine.
    stock.add(2)
    stock.release("3.0.0", as_of="2026-07-01", anchors=1)
    assert [item.id for item in items_in(stock.folder("3.0.0")) if item.anchor] == anchors[2:]


def test_errata_for_an_unreleased_item_keep_its_set_out(stock):
    stock.add(1)
    assert "No patch was made" in errata(stock, "1.0.0", stock.items[0].id)
    manifest = stock.release()
    assert (manifest.counts.tasks, manifest.items_left_out) == ({"repair": 2}, {"withdrawn": 2})


def test_errata_patch_a_sealed_split_and_name_nothing_of_it_in_public(stock, salted):
    stock.add(*range(8))
    before = stock.release(sealed=0.5)
    flawed = items_in(stock.out / "sealed/1.0.0", "sealed")[0]
    errata(stock, "1.0.1", flawed.id, release="1.0.0-sealed")
    after = read_manifest(stock.folder("1.0.1"))
    assert (after.sealed.items, after.counts) == (before.sealed.items - 2, before.counts)
    public = repr(files_in(stock.folder("1.0.1")))
    assert not any(text in public for text in (flawed.id, flawed.twin_set, "Two answers"))
    assert run("release", "1.0.2", "--out", stock.out, "--retire", "1.0.0").exit_code == 0
    assert flawed.id not in {item.id for item in items_in(stock.folder("1.0.2"), "sealed")}
    for folder in (stock.out / "sealed/1.0.1", stock.folder("1.0.1"), stock.folder("1.0.2")):
        assert run("check", folder).exit_code == 0


def test_no_shared_page_holds_a_sealed_defect(stock, salted, monkeypatch):
    monkeypatch.setattr("builder._workflows.report.render_page", lambda page: repr(page.items))
    stock.add(*range(8))
    shared = stock.out / "report.html"
    assert run("report", stock.out).stdout.strip() == str(shared)
    stock.release(sealed=0.5)
    assert not shared.exists()
    run("report", stock.folder())
    page, vault = shared.read_text(), stock.out / "sealed/1.0.0"
    groups = {item.group for item in items_in(vault, "sealed")}
    for source in (vault, vault / "data/sealed.jsonl", stock.out / "items.jsonl", stock.out):
        assert run("report", source, "--out", stock.out).exit_code == 0
    assert shared.read_text() == page
    vault.rename(stock.out.parent / "safe")
    run("report", stock.out)
    unreleased = (stock.out / "report-unreleased.html").read_text()
    assert {each.id for each in stock.defects if each.id not in unreleased} == groups


def test_a_sealed_defects_scenarios_take_the_salt(stock, salted):
    plan = scenario_plan(stock.out, Config(release=ReleaseSettings(sealed=0.5)))
    other = ScenarioPlan(plan.store, 0, Salt(SALT * 2), 0.999)
    defects = list(map(unlike_defect, range(8)))
    assert {plan.seals(each) for each in defects} == {False, True}
    for defect in defects:
        assert (plan.seed_for(defect) != "0") == plan.seals(defect)
        assert plan.seed_for(defect) != other.seed_for(defect)
