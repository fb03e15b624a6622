import shutil
from datetime import UTC, datetime

import pytest
from filelock import FileLock

from builder._records.releases import read_manifests
from builder._workflows.steps.exams import open_exam
from tests.support.models import oracle, simulate
from tests.support.releases import files_in, items_in, run, twin_items, unlike_defect
from tests.support.repos import Repository


class Team:
    """A repository, a builder.toml and a store, in the working directory."""

    def __init__(self, folder):
        self.repository = Repository(folder / "shop")
        self.out, self.public = folder / "output", folder / "public"
        self.config = folder / "builder.toml"
        self.configure()

    def configure(self, repos='"shop"', refresh=""):
        self.config.write_text(
            f"repos = [{repos}]\n[release]\nmin_defects = 2\n"
            f'[refresh]\n{refresh}\n[publish]\nfolder = "public"\n'
        )

    def fix(self, month, *numbers):
        self.repository.clock = int(datetime(2026, month, 2, tzinfo=UTC).timestamp())
        defects = {f"shop/price_{number}.py": unlike_defect(number) for number in numbers}
        self.repository.commit("Add prices", {p: d.before + "\n" for p, d in defects.items()})
        for path, defect in defects.items():
            self.repository.clock -= 80_000
            message = f"Fix the wrong total from {defect.symbol}\n\nOrders were charged too much."
            self.repository.commit(message, {path: defect.after + "\n"})

    def refresh(self, day, code=0):
        result = run("refresh", "--as-of", day, "--jobs", 1)
        assert result.exit_code == code, result.output
        return result

    def releases(self):
        found = read_manifests(self.out / "releases")
        return {m.version: {item.symbol for item in items_in(f)} for f, m in found.items()}


@pytest.fixture
def team(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # What is tested here is the schedule, whichever questions a defect would yield.
    monkeypatch.setattr(
        "builder._questions.build_items", lambda defect, *_: tuple(twin_items(defect))
    )
    return Team(tmp_path)


def prices(*numbers):
    return {f"price_{number}" for number in numbers}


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
    team.refresh("2026-01-01")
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
