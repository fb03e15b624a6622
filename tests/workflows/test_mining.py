"""A store depends on its repositories alone, and a run does only the work that it lacks."""

import shutil
from datetime import date

import pytest

import builder
from builder import _defects, _questions
from builder._cli._progress import Tally
from builder._defects import context as surroundings
from builder._records import Proof
from builder._workflows import mine as mine_workflow
from builder._workflows.steps import sweep
from tests.support import shop
from tests.support.records import make_item
from tests.support.repos import DAY, Repository


@pytest.fixture
def repo(tmp_path):
    return shop.shop(tmp_path / "shop", bugs=3)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def work_done(location, out, **options):
    tally = Tally()
    report = mine_workflow.mine([location], out, jobs=1, progress=tally, **options)
    assert not report.failed
    assert not tally.warnings
    return tally.done["commits"], tally.done["defects"]


def assert_as_if_mined_at_once(location, out, **options):
    builder.mine(location, out.with_name("at once"), jobs=1, **options)
    assert shop.outputs(out) == shop.outputs(out.with_name("at once"))


def test_the_same_bytes_for_any_jobs_batches_and_order(repo, tmp_path, out, monkeypatch):
    other = shop.shop(tmp_path / "other", bugs=5, tested=True)
    report = builder.mine([repo.path, other.path], out, jobs=1)
    assert (report.kept, report.dropped["duplicate"]) == (5, 3)
    assert report.items == len({item.id for item in builder.Store(out).items()}) > 0
    monkeypatch.setattr(sweep, "_BATCH", 2)
    builder.mine([other.path, repo.path], tmp_path / "parallel", jobs=3)
    assert shop.outputs(out) == shop.outputs(tmp_path / "parallel")


@pytest.mark.parametrize("first", ["since", "until"])
def test_the_same_bytes_in_two_steps(repo, out, first):
    middle = "2026-01-02T03:00"
    assert 0 < builder.mine(repo.path, out, jobs=1, **{first: middle}).kept < 3
    builder.mine(repo.path, out, jobs=1, **{"since" if first == "until" else "until": middle})
    assert_as_if_mined_at_once(repo.path, out)


def test_both_days_of_the_window_are_included(repo, out):
    day = date(2026, 1, 2)
    assert builder.mine(repo.path, out, since="2026-01-03", items=False).commits == 0
    assert builder.mine(repo.path, out, since=day, until=day, items=False).commits == 7


@pytest.mark.parametrize("as_url", [False, True])
def test_a_later_run_examines_only_new_commits(repo, out, as_url):
    location = repo.path.as_uri() if as_url else repo.path
    assert work_done(location, out) == (7, 3)
    written = (out / "items.jsonl").stat().st_mtime_ns
    assert work_done(location, out) == (0, 0)
    assert (out / "items.jsonl").stat().st_mtime_ns == written
    shop.add_bug(repo, 9)
    shop.fix_bug(repo, 9)
    assert work_done(location, out) == (2, 1)
    assert_as_if_mined_at_once(location, out)


def test_a_branch_that_was_mined_before_its_merge(repo, out):
    shop.add_bug(repo, 9)
    repo.git("switch", "--quiet", "--create", "topic")
    shop.fix_bug(repo, 9, message="Update basket_9.py")
    work_done(repo.path, out, items=False)
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--no-ff", "topic", "-m", f"Merge branch 'topic'\n\n{shop.fix_message(9)}")
    assert work_done(repo.path, out, items=False) == (2, 0)
    assert_as_if_mined_at_once(repo.path, out, items=False)


def test_a_shallow_clone_that_is_deepened(repo, tmp_path, out):
    copy = tmp_path / "copy"
    repo.git("clone", "--quiet", "--depth=3", repo.path.as_uri(), str(copy))
    repo.git("-C", str(copy), "remote", "set-url", "origin", "git@example.com:acme/shop.git")
    assert builder.mine(copy, out, items=False).kept == 1
    repo.git("-C", str(copy), "fetch", "--quiet", "--unshallow", repo.path.as_uri())
    assert builder.mine(copy, out, items=False).kept == 3
    assert_as_if_mined_at_once(copy, out, items=False)


def test_a_rewritten_history_loses_no_defect(repo, out):
    work_done(repo.path, out)
    before, old = shop.outputs(out)["defects.jsonl"].decode(), repo.git("rev-parse", "HEAD")
    repo.clock += DAY
    repo.git("commit", "--quiet", "--amend", "--no-edit")
    repo.git("reflog", "expire", "--expire=all", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    assert work_done(repo.path, out) == (1, 1)
    after = shop.outputs(out)["defects.jsonl"].decode()
    assert after == before.replace(old, repo.git("rev-parse", "HEAD")) != before


def test_a_moved_clone_is_not_mined_again(repo, tmp_path, out):
    work_done(repo.path, out)
    moved = shutil.move(repo.path, tmp_path / "elsewhere" / "shop")
    assert work_done(moved, out) == (0, 0)
    store = builder.Store(out)
    assert store.location(next(store.defects()).repo) == str(moved)
    assert not any(bytes(tmp_path) in content for content in shop.outputs(out).values())


def test_folders_of_one_name_do_not_collide(tmp_path, out):
    repos = [Repository(tmp_path / str(n) / "repo", clock=1_700_000_000 + n) for n in range(2)]
    report = builder.mine([repo.path for repo in repos], out, items=False)
    assert len(report.repositories) == 2


def test_new_questions_or_a_new_seed_need_no_repository(repo, out, monkeypatch):
    work_done(repo.path, out)
    builder.mine(repo.path, out.with_name("seeded"), seed=7)
    shutil.rmtree(repo.path)
    monkeypatch.setattr(_questions, "VERSION", "next")
    tally = Tally()
    mine_workflow.mine([], out, seed=7, progress=tally)
    assert (tally.done["defects"], tally.warnings) == (3, 0)
    assert shop.outputs(out) == shop.outputs(out.with_name("seeded"))


@pytest.mark.parametrize(("stage", "work"), [(_defects, (7, 0)), (surroundings, (0, 3))])
def test_a_new_version_of_a_stage_repeats_that_stage(repo, out, monkeypatch, stage, work):
    work_done(repo.path, out)
    monkeypatch.setattr(stage, "VERSION", "next")
    assert work_done(repo.path, out) == work


def test_a_run_without_items_erases_none(repo, out):
    work_done(repo.path, out, seed=3)
    before = shop.outputs(out)
    (out / "defects.jsonl").unlink()
    work_done(repo.path, out, items=False)
    assert shop.outputs(out) == before


def test_items_built_later_use_the_seed_of_the_store(repo, out):
    work_done(repo.path, out, seed=3, items=False)
    mine_workflow.mine([], out)
    assert_as_if_mined_at_once(repo.path, out, seed=3)


def test_a_proof_reaches_the_files_and_outlives_mining(repo, out):
    work_done(repo.path, out)
    store = builder.Store(out)
    proof = Proof(defect_id=next(store.defects()).id, status="proved")
    store.save_proof(proof)
    mine_workflow.rebuild_items(store)
    assert work_done(repo.path, out) == (0, 0)
    assert ["fail_to_pass" in each.evidence for each in store.defects()] == [True, False, False]
    assert store.proof(proof.defect_id) == proof
    assert store.context(proof.defect_id) is not None


def test_no_two_items_share_an_id(repo, out, monkeypatch):
    monkeypatch.setattr(_questions, "build_items", lambda *_: (make_item(),))
    report = builder.mine(repo.path, out)
    assert (report.kept, report.items, report.defects_with_items) == (3, 1, 1)


def test_a_defect_whose_questions_fail_is_tried_again(repo, out, caplog):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_questions, "build_items", lambda *_: 1 / 0)
        assert builder.mine(repo.path, out).items == 0
    assert caplog.text.count("ZeroDivisionError") == 3
    assert work_done(repo.path, out) == (0, 3)
