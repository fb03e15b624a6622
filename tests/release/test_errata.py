import json

import pytest

from builder._records.releases import read_manifest
from tests.support.releases import files_in, items_in, run


def patch(stock, version, *ids, release=""):
    errata = stock.errata(*ids, release=release)
    return run("release", version, "--out", stock.out, "--errata", errata)


def test_errata_withdraw_twins_and_old_replies_score_again(stock, tmp_path):
    stock.add(1, 2)
    stock.release()
    original, items = files_in(stock.folder()), items_in(stock.folder())
    assert patch(stock, "1.0.1", items[0].id).exit_code == 0
    assert patch(stock, "1.0.2", items[0].id, items[3].id, release="1.0.0").exit_code == 0

    manifest = read_manifest(stock.folder("1.0.2"))
    assert items_in(stock.folder("1.0.2")) == items[4:]
    assert [erratum.id for erratum in manifest.withdrawn] == [item.id for item in items[:4]]
    assert (manifest.amends, manifest.counts.defects) == ("1.0.1", 1)
    assert f"{items[3].id}: Two answers." in (stock.folder("1.0.2") / "CHANGES.md").read_text()
    assert run("check", stock.folder("1.0.2")).exit_code == 0
    assert files_in(stock.folder()) == original

    replies = [
        {"id": item.id, "response": item.target if item in items[4:] else "Z"} for item in items
    ]
    (tmp_path / "replies.jsonl").write_text("\n".join(map(json.dumps, replies)))
    for version, accuracy in [("1.0.0", 0.5), ("1.0.2", 1)]:
        scored = run("score", stock.folder(version), tmp_path / "replies.jsonl", "--json")
        assert json.loads(scored.stdout)["accuracy"] == accuracy


@pytest.mark.parametrize(
    ("picks", "release", "cause"),
    [
        ([0, "stray"], "", "has item 'stray'"),
        (["stray"], "", "has item 'stray'"),
        ([0], "9.9", "There is no release 9.9"),
        ([], "1.0.0", "withdraw nothing"),
        ([0, 2], "", "would hold no items"),
    ],
)
def test_bad_errata_make_no_patch(stock, picks, release, cause):
    stock.add(1)
    stock.release()
    ids = [stock.items[pick].id if isinstance(pick, int) else pick for pick in picks]
    assert cause in patch(stock, "1.0.1", *ids, release=release).stderr
    assert [path.name for path in (stock.out / "releases").iterdir()] == ["1.0.0"]
