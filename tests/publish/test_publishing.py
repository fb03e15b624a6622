import shutil
from email.utils import formatdate

import pytest

from builder._config import PublishSettings
from builder._publish.destination import TransientError, failure
from builder._workflows.publish import restore
from tests.support.hosts import TOKEN, Fault
from tests.support.releases import Stock, build_sealed_items_with, files_in, items_in, twin_items

REPO = "team/bench"
HOSTS = ["github", pytest.param("huggingface", marks=pytest.mark.integration)]
VERSIONS = ["1.0.0", "2.0.0", "1.0.1"]
NOW = 1_800_000_000


def restored(out, **destinations):
    assert restore(out, PublishSettings(**destinations), print) == []
    return files_in(out / "releases")


def test_a_folder_gets_each_release_once_and_gives_it_back(stock, publish, tmp_path):
    public = tmp_path / "public"
    (public / ".1.0.0.partial").mkdir(parents=True)
    (public / ".1.0.0.partial" / "left by a killed run").touch()
    assert publish(folder=public).stdout.count("Published") == 3
    assert publish(folder=public).stdout.count("already") == 3
    assert files_in(public) == files_in(stock.out / "releases")
    assert restored(tmp_path / "new", folder=str(public)) == files_in(public)


def test_a_different_release_of_that_version_is_left_alone(publish, tmp_path):
    (tmp_path / "public/1.0.0").mkdir(parents=True)
    (tmp_path / "public/1.0.0/manifest.json").write_text("{}")
    result = publish(folder=tmp_path / "public")
    assert result.exit_code == 1
    assert "a different release 1.0.0" in result.stderr
    assert files_in(tmp_path / "public") == {"1.0.0/manifest.json": b"{}"}


def test_a_damaged_release_is_neither_published_nor_restored(stock, publish, tmp_path):
    shutil.copytree(stock.folder(), tmp_path / "bad/releases/1.0.0")
    (tmp_path / "bad/releases/1.0.0/data/test.jsonl").write_text("")
    assert "is damaged" in publish(out=tmp_path / "bad", folder=tmp_path / "public").stderr
    assert not (tmp_path / "public").exists()
    [failure] = restore(tmp_path / "new", PublishSettings(folder=f"{tmp_path}/bad/releases"), print)
    assert "is damaged" in failure
    assert files_in(tmp_path / "new/releases") == {}


def test_a_sealed_split_is_never_published(publish, tmp_path, monkeypatch):
    build_sealed_items_with(monkeypatch, twin_items)
    stock = Stock(tmp_path)
    stock.add(*range(8))
    assert stock.release(sealed=0.5).sealed
    assert publish(out=stock.out, folder=tmp_path / "public").exit_code == 0
    assert files_in(tmp_path / "public") == files_in(stock.out / "releases")
    (stock.out / "sealed/1.0.0").rename(stock.out / "releases/misplaced")
    assert "is a sealed split" in publish(out=stock.out, folder=tmp_path / "public").stderr


@pytest.mark.parametrize("kind", HOSTS)
def test_a_host_gets_each_release_once_and_gives_it_back(kind, request, stock, publish, tmp_path):
    host = request.getfixturevalue(kind)
    assert publish("--dry-run", **{kind: REPO}).stdout.count("Would publish") == 3
    assert host.writes == []
    assert publish(**{kind: REPO}).stdout.count("Published") == 3
    writes = host.writes
    assert publish(**{kind: REPO}).stdout.count("already") == 3
    assert host.writes == writes
    assert restored(tmp_path / "new", **{kind: REPO}) == files_in(stock.out / "releases")


@pytest.mark.parametrize("kind", HOSTS)
@pytest.mark.parametrize("token", ["wrong-token-9876543210", "broken\nline-9876543210", ""])
def test_a_bad_token_is_one_line_that_hides_it(kind, token, request, publish, monkeypatch, pauses):
    request.getfixturevalue(kind)
    monkeypatch.setenv({"github": "GITHUB_TOKEN", "huggingface": "HF_TOKEN"}[kind], token)
    result = publish(**{kind: REPO})
    assert (result.exit_code, result.output.count("\n"), pauses) == (1, 1, [])
    assert "9876543210" not in result.output


def test_a_dry_run_needs_no_token(github, publish, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    result = publish("2.0.0", "--dry-run", github=REPO)
    assert (result.exit_code, github.requests) == (0, [])
    assert "GITHUB_TOKEN is not set" in result.stdout
    assert result.stdout.count("Would publish") == 1


def test_one_failing_destination_does_not_stop_another(github, publish, tmp_path):
    (tmp_path / "file").touch()
    result = publish(folder=tmp_path / "file", github=REPO)
    assert result.exit_code == 1
    assert [release["tag_name"] for release in github.releases] == VERSIONS
    assert github.latest == "2.0.0"


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("status", [0, 502])
@pytest.mark.parametrize("step", ["GET .*releases", "POST .*releases", "POST /uploads", "PATCH"])
def test_github_outlives_a_failure_at_any_step(
    step, status, after, github, stock, publish, tmp_path
):
    github.faults = [Fault(step, status, after=after)]
    assert publish("1.0.0", github=REPO).exit_code == 0
    assert (github.faults[0].times, len(github.releases), len(github.contents)) == (0, 1, 2)
    restored(tmp_path / "new", github=REPO)
    assert files_in(tmp_path / "new/releases/1.0.0") == files_in(stock.folder())


@pytest.mark.parametrize("gives_digests", [True, False])
def test_github_replaces_empty_and_garbled_assets(gives_digests, github, stock, publish, tmp_path):
    github.mishaps, github.gives_digests = ["starter", "garbled"], gives_digests
    assert publish(github=REPO).exit_code == 0
    assert restored(tmp_path / "new", github=REPO) == files_in(stock.out / "releases")


def test_github_keeps_a_draft_until_a_later_run_completes_it(github, publish, tmp_path, pauses):
    github.faults = [Fault("PATCH", 403, times=5, headers=[("Retry-After", "30")])]
    result = publish("1.0.0", github=REPO)
    assert (result.exit_code, pauses) == (1, [30, 30, 30, 60])
    assert TOKEN not in result.output
    assert restored(tmp_path / "new", github=REPO) == {}
    assert publish("1.0.0", github=REPO).exit_code == 0
    assert [release["draft"] for release in github.releases] == [False]
    assert len(github.contents) == 2


def test_github_leaves_a_code_release_with_the_same_tag_alone(github, publish):
    github.releases.append(
        {"tag_name": "1.0.0", "draft": False, "assets": [], "url": "", "upload_url": ""}
    )
    assert "another release with the tag 1.0.0" in publish(github=REPO).stderr
    assert github.writes == []


@pytest.mark.integration
def test_the_hubs_main_branch_holds_the_latest_release_alone(huggingface, stock, publish):
    assert publish(huggingface=REPO).exit_code == 0
    for revision, version in [*zip(VERSIONS, VERSIONS, strict=True), ("main", "2.0.0")]:
        files = dict(huggingface.files(revision))
        assert files.pop(".gitattributes")
        assert files == files_in(stock.folder(version))


@pytest.mark.integration
@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("status", [0, 503])
@pytest.mark.parametrize("step", ["/refs", "/create", "/validate-yaml", "PUT", "/commit/", "/tag/"])
def test_the_hub_outlives_a_failure_at_any_step(step, status, after, huggingface, stock, publish):
    huggingface.faults = [Fault(step, status, after=after)]
    assert publish("2.0.0", huggingface=REPO).exit_code == 0
    assert (huggingface.faults[0].times, len(huggingface.commits)) == (0, 2)
    assert huggingface.files("2.0.0").items() >= files_in(stock.folder("2.0.0")).items()


@pytest.mark.integration
def test_the_hub_does_not_move_a_tag_that_is_on_something_else(huggingface, publish):
    huggingface.create(None)
    huggingface.tags["2.0.0"] = huggingface.branches["main"]
    assert "on something else" in publish("2.0.0", huggingface=REPO).stderr
    assert len(huggingface.commits) == 1


@pytest.mark.parametrize("content", [None, b"", b"garbled"])
def test_a_damaged_copy_in_a_folder_is_repaired(stock, publish, tmp_path, content):
    publish(folder=tmp_path / "public")
    path = tmp_path / "public/2.0.0/data/test.jsonl"
    path.unlink() if content is None else path.write_bytes(content)
    assert "2.0.0 on" in publish("2.0.0", "--dry-run", folder=tmp_path / "public").stdout
    assert publish(folder=tmp_path / "public").stdout.count("Repaired") == 1
    assert files_in(tmp_path / "public") == files_in(stock.out / "releases")


def test_a_copy_that_lost_its_manifest_is_not_taken_for_no_release(publish, tmp_path):
    publish(folder=tmp_path / "public")
    (tmp_path / "public/2.0.0/manifest.json").unlink()
    assert "2.0.0 has lost manifest.json" in publish(folder=tmp_path / "public").stderr
    [failure] = restore(tmp_path / "new", PublishSettings(folder=str(tmp_path / "public")), print)
    assert "2.0.0 is damaged" in failure


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_damaged_archive_on_github_is_repaired(github, stock, publish, tmp_path, is_lost):
    github.gives_digests = False
    publish("1.0.0", github=REPO)
    github.contents[0] = b"garbled"
    if is_lost:
        github.releases[0]["assets"].pop(0)
    assert "Repaired" in publish("1.0.0", github=REPO).stdout
    restored(tmp_path / "new", github=REPO)
    assert files_in(tmp_path / "new/releases/1.0.0") == files_in(stock.folder())


@pytest.mark.integration
def test_a_damaged_copy_on_the_hub_is_reported_and_the_advice_works(huggingface, stock, publish):
    publish("2.0.0", huggingface=REPO)
    del huggingface.files("2.0.0")["README.md"]
    assert "Delete the tag there" in publish("2.0.0", huggingface=REPO).stderr
    del huggingface.tags["2.0.0"]
    assert publish("2.0.0", "--afresh", huggingface=REPO).exit_code == 0
    assert huggingface.files("2.0.0").items() >= files_in(stock.folder("2.0.0")).items()


@pytest.mark.integration
@pytest.mark.parametrize("exists", [False, True])
def test_a_private_release_makes_a_private_dataset_and_shuns_a_public_one(
    huggingface, publish, tmp_path, exists
):
    stock = Stock(tmp_path)
    stock.add(1)
    stock.release(private=True)
    if exists:
        huggingface.create(None)
    result = publish(out=stock.out, huggingface=REPO)
    assert ("it is public" in result.stderr, bool(huggingface.writes)) == (exists, not exists)
    assert huggingface.private is not exists


def test_a_sealed_defect_counts_as_repeated(publish, tmp_path, monkeypatch):
    build_sealed_items_with(monkeypatch, twin_items)
    first, second = Stock(tmp_path / "first"), Stock(tmp_path / "second")
    defects = first.add(*range(8))
    first.release(sealed=0.5)
    public = {item.group for item in items_in(first.folder())}
    second.add(next(each for each in defects if each.id not in public))
    second.release("2.0.0")
    publish(out=first.out, folder=tmp_path / "public")
    assert "repeats defects of 1.0.0" in publish(out=second.out, folder=tmp_path / "public").stderr


@pytest.mark.parametrize(
    ("status", "headers", "expected"),
    [
        (403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": NOW + 2400}, [2401, 2401]),
        (429, {}, [60, 120]),
        (429, {"RateLimit": '"api";r=0;t=280'}, [281, 281]),
        (503, {"Retry-After": formatdate(NOW + 90, usegmt=True)}, [90, 90]),
        (502, {"RateLimit": '"api";r=400;t=280'}, [1, 4]),
        (429, {"Retry-After": 86_400}, []),
        (403, {}, []),
    ],
)
def test_a_rate_limit_is_waited_out(
    github, publish, pauses, monkeypatch, status, headers, expected
):
    monkeypatch.setattr("builder._publish.destination.time", lambda: NOW)
    github.faults = [Fault("GET", status, times=2, headers=headers.items())]
    assert publish("1.0.0", github=REPO).exit_code == (0 if expected else 1)
    assert pauses == expected


def test_a_secondary_rate_limit_is_known_by_its_message():
    error = failure("You have exceeded a secondary rate limit.", TOKEN, 403)
    assert isinstance(error, TransientError)
    assert error.wait is None
