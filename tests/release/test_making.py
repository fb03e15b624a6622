import shutil

import pytest
from msgspec.structs import replace

from builder._errors import BuilderError
from builder._records.releases import checksum, read_manifest
from tests.support.records import make_item
from tests.support.releases import (
    SALT,
    TODAY,
    files_in,
    items_in,
    run,
    twin_items,
    twin_set,
    unlike_defect,
)
from tests.support.repos import MIT_LICENSE


def on(day):
    return f"{day}T12:00:00.000Z"


def groups_in(folder, split="test"):
    return {item.group for item in items_in(folder, split)}


def test_with_no_config_it_takes_a_year_of_permissive_fixes(stock, monkeypatch):
    monkeypatch.setattr("builder._workflows.release.rebuild_items", lambda s, **_: s.report())
    kept = stock.add(*range(48))
    kept += stock.add(
        unlike_defect(50, fixed_at=on("2025-06-15")),
        unlike_defect(51, fixed_at=on("2025-06-14")),
        unlike_defect(52, fixed_at=on("2026-06-16")),
        unlike_defect(53, license="GPL-3.0 AND MIT"),
        unlike_defect(54, license=""),
    )[:1]
    command = ("release", "v1", "--out", stock.out, "--as-of", TODAY)
    thin = run(*command)
    assert thin.exit_code == 1
    assert "49 since 2025-06-15, where min_defects is 50" in thin.stderr
    assert files_in(stock.out / "releases") == {}

    kept += stock.add(unlike_defect(55, fixed_at=on(TODAY)))
    assert "200 items from 50 defects" in run(*command).stdout
    folder = stock.folder("v1")
    manifest = read_manifest(folder)
    assert groups_in(folder) == {defect.id for defect in kept}
    assert manifest.defects_left_out == {"license": 2, "too_new": 1, "too_old": 1}
    assert {item.canary for item in items_in(folder)} == {manifest.canary}
    assert (folder / manifest.sources[0].license_files[0]).read_text() == MIT_LICENSE
    assert run("check", folder).exit_code == 0


def test_the_same_store_gives_the_same_bytes_anywhere(stock, tmp_path):
    stock.add(*range(4))
    (tmp_path / "corpus.txt").write_text("Nothing of ours.")
    stock.release(exclude=(str(tmp_path / "corpus.txt"),))
    first = files_in(stock.folder())
    shutil.rmtree(stock.folder())
    stock.out = stock.out.rename(tmp_path / "moved")
    stock.release(exclude=(str(tmp_path / "corpus.txt"),))
    assert files_in(stock.folder()) == first
    assert not any(str(tmp_path).encode() in content for content in first.values())


@pytest.mark.parametrize("version", ["v1", "V1", "../v2", ".v2", "v 2", "v2\n", "", "v" * 51])
def test_a_version_is_a_new_plain_name(stock, version):
    stock.add(1)
    stock.release("v1")
    before = files_in(stock.out / "releases")
    stock.add(2)
    with pytest.raises(BuilderError, match=r"never overwritten|cannot be a version"):
        stock.release(version)
    assert files_in(stock.out / "releases") == before


def test_a_failure_midway_leaves_no_release(stock, monkeypatch):
    stock.add(1)
    monkeypatch.setattr("builder._release.writer.documents", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        stock.release()
    assert list((stock.out / "releases").iterdir()) == []


def copy_of(number, day):
    before = unlike_defect(number).before.replace("order", "basket").replace("price", "cost")
    edit = unlike_defect(number).edits[0]
    edits = (replace(edit, added=(edit.added[0].replace("order", "basket"),)),)
    return unlike_defect(number + 100, before=before, edits=edits, fixed_at=on(day))


def test_a_fix_is_as_old_as_its_first_copy_and_is_released_once(stock):
    first, *_ = stock.add(1, copy_of(1, "2026-04-01"), 2, copy_of(2, "2020-01-01"))
    older = stock.release()
    assert groups_in(stock.folder()) == {first.id}
    assert older.defects_left_out == {"duplicate": 2, "too_old": 1}

    stock.defects, stock.items = [], []
    new, _ = stock.add(3, copy_of(1, "2026-05-01"))
    newer = stock.release("2.0.0")
    assert groups_in(stock.folder("2.0.0")) == {new.id}
    assert newer.defects_left_out == {"released": 1}
    assert (newer.previous, newer.canary) == ("1.0.0", older.canary)
    changes = (stock.folder("2.0.0") / "CHANGES.md").read_text()
    assert "| Bugs | 1 | 1 |" in changes
    assert "licenses" not in changes


def test_code_that_stood_on_any_branch_before_the_window_is_not_fresh(stock):
    old, on_branch, recent, new = map(unlike_defect, range(4))
    repository, now = stock.repository, stock.repository.clock
    repository.clock = 1_500_000_000
    repository.commit("Add", {old.path: old.after.replace("    ", "\t") + "\n" + new.before})
    repository.git("switch", "--create", "stable")
    repository.commit("Mend", {old.path: on_branch.after})
    repository.git("switch", "main")
    repository.clock = now
    repository.commit("Rewrite", {old.path: recent.after})
    stock.add(new, old, on_branch, recent)
    assert stock.release().defects_left_out == {"stood_before": 2}
    assert groups_in(stock.folder()) == {recent.id, new.id}


def test_defects_that_cannot_be_credited_are_left_out(stock):
    stock.add(1)
    shutil.rmtree(stock.repository.path)
    with pytest.raises(BuilderError, match="1 unreadable_source"):
        stock.release()


def test_an_unfit_item_takes_its_twins_with_it(stock):
    def with_extra(choice):
        return lambda defect: [
            *twin_items(defect, ["repair"]),
            *twin_set(defect, ("a", "b", choice)),
        ]

    stock.add(1, items=with_extra("AKIA" + "Q7" * 8))
    stock.add(2, items=with_extra("mail kim.lee@mailbox.org"))
    stock.add(3, items=with_extra("a"))
    stock.add(4, items=lambda defect: [])
    stock.add(unlike_defect(5, after="token = 'ghp_" + "a1" * 18 + "'"))
    manifest = stock.release()
    assert manifest.counts.tasks == {"repair": 6}
    assert manifest.items_left_out == {"malformed": 3, "personal_data": 3, "secret": 3}
    assert manifest.defects_left_out == {"no_items": 1, "secret": 1}


def test_singles_that_fail_the_audit_are_left_out_and_their_tasks_sets_stay(stock):
    def items(defect):
        yield from twin_items(defect, ["locate"])
        yield from twin_items(defect, ["repair"])
        for item in twin_items(defect, ["repair"]):
            choices = [c + " and more" * (n == item.answer) for n, c in enumerate(item.choices)]
            yield make_item(defect, choices, item.answer, task="repair")

    stock.add(*range(60), items=items)
    manifest = stock.release(singles=True)
    assert manifest.counts.tasks == {"locate": 120, "repair": 120}
    assert manifest.items_left_out == {"failed_audit": 120}
    assert list(manifest.audit["failed_tasks"]) == ["repair"]


@pytest.mark.parametrize(
    ("tasks", "expected"),
    [
        (("repair",), {"repair": 12}),
        ({"locate": 3, "repair": 1, "predict": 1}, {"locate": 12, "repair": 4}),
        ({"locate": 0, "repair": 1}, {"repair": 12}),
    ],
)
def test_the_task_mix_keeps_twins_together(stock, tasks, expected):
    stock.add(*range(6))
    assert stock.release(tasks=tasks).counts.tasks == expected


def test_a_cap_takes_the_newest_and_leaves_the_rest_for_later(stock):
    old, new = stock.add(1), stock.add(unlike_defect(2, fixed_at=on("2026-05-01")))
    assert stock.release(max_per_repo=1).defects_left_out == {"over_cap": 1}
    stock.release("2.0.0", max_per_repo=1)
    assert groups_in(stock.folder()) == {new[0].id}
    assert groups_in(stock.folder("2.0.0")) == {old[0].id}


def test_anchors_alone_pass_from_release_to_release(stock):
    stock.add(*range(5))
    stock.release(anchors=2)
    anchors = [item for item in items_in(stock.folder()) if item.anchor]
    assert len({item.group for item in anchors}) == 2
    stock.add(unlike_defect(9, fixed_at=on("2028-01-01")))
    assert stock.release("2.0.0", as_of="2028-01-01", anchors=2).counts.defects == 3
    assert [item for item in items_in(stock.folder("2.0.0")) if item.anchor] == anchors
    assert run("check", stock.folder("2.0.0")).exit_code == 0


def test_a_sealed_split_stays_secret_is_not_repeated_and_can_retire(stock, salted, tmp_path):
    defects = stock.add(*range(12))
    seal = stock.release(sealed=0.4).sealed
    vault = stock.out / "sealed/1.0.0"
    hidden = items_in(vault, "sealed")
    assert (seal.items, seal.sha256) == (len(hidden), checksum(vault / "data/sealed.jsonl"))
    assert groups_in(vault, "sealed") ^ groups_in(stock.folder()) == {each.id for each in defects}
    assert not {item.id for item in hidden} & {item.id for item in stock.items}
    public = b"".join(files_in(stock.folder()).values()).decode()
    for secret in (SALT, *(word for item in hidden for word in (item.group, item.commit))):
        assert secret not in public
    assert run("check", vault).exit_code == 0

    vault.rename(tmp_path / "safe")
    stock.add(20)
    assert stock.release("2.0.0").defects_left_out == {"released": 12}
    retire = ("--out", stock.out, "--retire", "1.0.0")
    assert "is not in the store" in run("release", "1.0.1", *retire).stderr
    (tmp_path / "safe").rename(vault)
    assert run("release", "1.0.1", *retire).exit_code == 0
    assert checksum(stock.folder("1.0.1") / "data/sealed.jsonl") == seal.sha256
    assert run("check", stock.folder("1.0.1")).exit_code == 0
    assert "no sealed split left" in run("release", "1.0.2", *retire).stderr


@pytest.mark.parametrize(("salt", "cause"), [("", "needs a secret"), (SALT * 2, "not the salt")])
def test_a_later_release_needs_the_same_salt(stock, salted, monkeypatch, salt, cause):
    stock.add(*range(8))
    stock.release(sealed=0.5)
    monkeypatch.setenv("BUILDER_SALT", salt)
    with pytest.raises(BuilderError, match=cause):
        stock.release("2.0.0")
