import shutil

import pytest
from filelock import FileLock

from builder._workflows.steps.exams import open_exam
from tests.support.models import oracle, simulate
from tests.support.releases import (
    SALT,
    files_in,
    items_in,
    prices,
    run,
    twin_set,
    unlike_defect,
)
from tests.support.repos import Repository


def test_each_month_releases_what_is_new_and_a_second_run_changes_nothing(team):
    team.fix(1, 1, 2)
    team.fix(2, 3)
    team.fix(3, 4, 5)
    assert "Released" in team.refresh("2026-02-01").stdout
    before = files_in(team.out), files_in(team.public)
    assert "No release is due" in team.refresh("2026-02-01").stdout
    assert (files_in(team.out), files_in(team.public)) == before
    assert "No release is due" in team.refresh("2026-02-28").stdout
    assert "must wait" in team.refresh("2026-03-01").stdout
    team.refresh("2026-03-20")
    assert team.releases() == {"2026.2.0": prices(1, 2), "2026.3.0": prices(3, 4, 5)}
    assert files_in(team.public) == files_in(team.out / "releases")


def test_a_new_machine_repeats_nothing_even_of_a_rewritten_history(team):
    team.fix(1, 1, 2)
    team.refresh("2026-02-01")
    shutil.rmtree(team.out)
    shutil.rmtree(team.repository.path)
    team.repository = Repository(team.repository.path)
    team.fix(2, 1, 2, 3, 4)
    assert "Restored 2026.2.0" in team.refresh("2026-03-01").stdout
    assert team.releases() == {"2026.2.0": prices(1, 2), "2026.3.0": prices(3, 4)}


def test_it_outlives_a_dead_repository_but_says_when_all_are(team):
    team.fix(1, 1, 2)
    team.configure('"shop", "./gone"')
    assert "gone: no such folder" in team.refresh("2026-02-01").stderr
    assert list(team.releases()) == ["2026.2.0"]
    shutil.rmtree(team.repository.path)
    assert "None of the repositories" in team.refresh("2026-03-01", code=3).stderr


def test_no_release_is_made_while_a_destination_cannot_be_read(team):
    team.fix(1, 1, 2)
    (team.public / "2026.1.0").mkdir(parents=True)
    (team.public / "2026.1.0/manifest.json").write_text("{")
    team.refresh("2026-02-01", code=4)
    assert team.releases() == {}


def test_a_failed_upload_is_finished_by_the_next_run(team):
    team.fix(1, 1, 2)
    team.public.mkdir()
    (team.public / "2026.2.0").touch()
    team.refresh("2026-02-01", code=4)
    (team.public / "2026.2.0").unlink()
    assert "Published 2026.2.0" in team.refresh("2026-02-02").stdout
    assert list(team.releases()) == ["2026.2.0"]


def test_a_second_scheduler_is_turned_away(team):
    team.out.mkdir()
    with FileLock(team.out / "refresh.lock"):
        assert "Another refresh" in team.refresh("2026-02-01", code=5).stderr


def test_a_saturated_release_is_replaced_early_only_if_asked(team):
    team.fix(1, *range(45))
    team.fix(2, 50, 51)
    team.refresh("2026-02-01")
    folder = team.out / "releases/2026.2.0"
    open_exam(folder).keep(simulate(oracle, items_in(folder)))
    assert "No release is due" in team.refresh("2026-02-10").stdout
    team.configure(refresh='rotate_on = ["saturated"]')
    assert "2026.2.0 is saturated" in team.refresh("2026-02-10").stdout
    assert "No release is due" in team.refresh("2026-02-10").stdout
    assert team.releases()["2026.2.1"] == prices(50, 51)


def test_verifying_comes_before_the_release_and_only_if_asked(team, monkeypatch):
    seen = []
    monkeypatch.setattr(
        "builder._workflows.verify.verify",
        lambda out, **options: seen.append((options["since"], list(team.releases()))),
    )
    team.refresh("2026-01-02")
    team.fix(1, 1, 2)
    team.configure(refresh="verify = true")
    team.refresh("2026-02-01")
    assert seen == [("2025-02-01", [])]
    assert list(team.releases()) == ["2026.2.0"]


@pytest.mark.parametrize(
    ("config", "day", "cause"),
    [
        ("", "2026-02-01", "names no repository"),
        ('repos = ["shop"]', "tomorrow", "--as-of 'tomorrow' is not a date"),
        ('repos = ["shop"]\n[release]\nsealed = 0.1', "2026-02-01", "BUILDER_SALT"),
    ],
)
def test_bad_input_is_refused_before_any_work(team, monkeypatch, config, day, cause):
    monkeypatch.delenv("BUILDER_SALT", raising=False)
    team.config.write_text(config)
    assert cause in team.refresh(day, code=1).stderr
    assert not team.out.exists()


@pytest.mark.parametrize(("months", "fine", "late"), [(1, "03-31", "04-01"), (2, "05-31", "06-01")])
def test_a_release_that_is_overdue_by_a_whole_period_is_an_error(team, months, fine, late):
    team.configure(refresh=f"every_months = {months}")
    team.fix(1, 1, 2)
    team.refresh("2026-02-28")
    team.refresh(f"2026-{fine}")
    assert "overdue: 2026.2.0 dates from" in team.refresh(f"2026-{late}", code=6).stderr
    team.fix(2, 3, 4)
    assert "Released" in team.refresh(f"2026-{late}").stdout


def test_the_first_release_can_be_overdue_too(team):
    team.refresh("2026-01-31")
    team.refresh("2026-02-27")
    assert "due since 2026-01-31" in team.refresh("2026-03-01", code=6).stderr


@pytest.mark.parametrize("mount_point", ["share", "share/bench"])
def test_a_share_that_is_not_mounted_is_not_empty(team, tmp_path, mount_point):
    (tmp_path / "share").mkdir()
    team.configure(folder="share/bench")
    team.fix(1, 1, 2)
    team.fix(2, 3, 4)
    team.refresh("2026-02-01")
    (tmp_path / "share").rename(tmp_path / "disk")
    (tmp_path / mount_point).mkdir(parents=True)
    assert "held releases, and now shows none" in team.refresh("2026-03-01", code=4).stderr
    assert (list(team.releases()), files_in(tmp_path / "share")) == (["2026.2.0"], {})
    assert "Published 2026.2.0" in run("publish", "--afresh").stdout


def test_a_new_machine_can_tell_some_unmounted_shares(team, tmp_path, monkeypatch):
    team.configure(folder="my share/bench")
    team.fix(1, 1, 2)
    assert "my share does not exist" in team.refresh("2026-02-01", code=4).stderr
    (tmp_path / "my share").mkdir()
    (tmp_path / "fstab").write_text(f"# disks\n\nnas:/b {tmp_path}/my\\040share nfs defaults 0 0\n")
    monkeypatch.setattr("builder._publish.folder._MOUNT_TABLE", tmp_path / "fstab")
    assert "my share is not mounted" in team.refresh("2026-02-01", code=4).stderr
    assert team.releases() == {}


def test_a_release_made_blind_is_not_published_and_the_advice_works(team, tmp_path):
    team.fix(1, 1, 2)
    team.fix(2, 3, 4)
    team.refresh("2026-02-01")
    shutil.rmtree(team.out)
    team.configure(folder="elsewhere")
    team.refresh("2026-03-01")
    team.configure()
    assert "2026.3.0 repeats defects of 2026.2.0" in run("publish").stderr
    team.refresh("2026-03-02", code=4)
    assert [path.name for path in team.public.iterdir()] == ["2026.2.0"]
    (team.out / "releases/2026.3.0").rename(tmp_path / "aside")
    team.refresh("2026-03-02")
    assert team.releases() == {"2026.2.0": prices(1, 2), "2026.3.0": prices(3, 4)}


def test_a_lost_sealed_split_is_named_on_every_run(team, monkeypatch):
    monkeypatch.setenv("BUILDER_SALT", SALT)
    team.configure(release="sealed = 0.4")
    team.fix(1, *range(8))
    assert "sealed split" not in team.refresh("2026-02-01").stderr
    shutil.rmtree(team.out / "sealed")
    assert "sealed split of 2026.2.0 is not in" in team.refresh("2026-02-02").stderr


def test_a_beaten_top_rung_brings_new_scenarios_and_a_longer_search(team, monkeypatch):
    def grids(defect, *_):
        return tuple(twin_set(defect, "12345", "extent", tier="hard", difficulty=300))

    plans = []
    monkeypatch.setattr("builder._questions.build_items", grids)
    monkeypatch.setattr(
        "builder._workflows.verify.verify",
        lambda out, scenario_seed, effort, **_: plans.append(
            (scenario_seed(unlike_defect(1)), effort)
        ),
    )
    team.configure(refresh='verify = true\nrotate_on = ["saturated"]')
    team.fix(1, *range(45))
    team.fix(2, 50, 51)
    team.refresh("2026-02-01")
    folder = team.out / "releases/2026.2.0"
    open_exam(folder).keep(simulate(oracle, items_in(folder)))
    assert "2026.2.0 is saturated" in team.refresh("2026-02-10").stdout
    shutil.rmtree(team.out)
    team.refresh("2026-02-11")
    assert plans == [("0", 1), ("0/1", 2), ("0/1", 2)]
