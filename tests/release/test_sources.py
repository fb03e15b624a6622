"""Which repositories and commits a release may draw on, and what it calls them."""

import json

import pytest

from builder._records import CaseResult, Proof
from builder._records.releases import read_manifest
from builder._store import Store
from tests.support.git_server import serving
from tests.support.releases import files_in, items_in, prices, run


def test_a_repository_that_is_taken_off_the_list_goes_with_its_anchors(team):
    other = team.another("other")
    team.fix(1, 1, 2)
    other.fix(1, 3, 4)
    team.configure('"shop", "other"', release="anchors = 4")
    team.refresh("2026-02-01")
    team.fix(2, 5, 6)
    other.fix(2, 7)
    assert run("mine", "--config", team.config, "--jobs", 1).exit_code == 0
    team.configure('"shop/.git"', release="anchors = 4")
    assert run("release", "2.0", "--as-of", "2026-03-01", "--jobs", 1).exit_code == 0
    assert team.releases()["2.0"] == prices(1, 2, 5, 6)
    assert read_manifest(team.out / "releases/2.0").defects_left_out["unlisted"] == 1


@pytest.mark.parametrize("as_url", [False, True])
def test_a_purged_commit_is_not_released_nor_carried(team, as_url):
    team.configure(
        f'"{team.repository.path.as_uri() if as_url else "shop"}"', release="anchors = 9"
    )
    team.fix(1, 1, 2)
    kept = team.repository.git("rev-parse", "HEAD^")
    team.refresh("2026-02-01")
    team.fix(2, 3)
    team.refresh("2026-02-20")
    team.repository.git("update-ref", "refs/original/refs/heads/main", "HEAD")
    team.repository.git("reset", "--hard", kept)
    team.fix(3, 4, 5)
    team.refresh("2026-03-20")
    assert team.releases()["2026.3.0"] == prices(1, 4, 5)


def test_a_fix_that_was_rebased_is_released_under_its_new_commit(team):
    team.fix(1, 1, 2)
    run("mine", "--repo", "shop", "--jobs", 1)
    team.repository.clock += 60
    team.repository.git("commit", "--quiet", "--amend", "--no-edit")
    team.refresh("2026-02-01")
    commits = {item.commit for item in items_in(team.public / "2026.2.0")}
    assert commits == set(team.repository.git("rev-list", "-2", "HEAD").split())


def test_a_release_sees_a_purge_that_came_after_mining(team):
    team.fix(1, 1, 2, 3)
    url = team.repository.path.as_uri()
    team.configure(f'"{url}"')
    run("mine", "--repo", url, "--jobs", 1)
    team.repository.git("reset", "--hard", "HEAD^")
    assert "1  purged" in run("release", "1", "--as-of", "2026-02-01", "--jobs", 1).stdout


def test_a_repository_that_needs_a_login_is_private_whatever_its_licence(team):
    team.fix(1, 1, 2)
    with serving(team.repository, "private") as server:
        repos = '"' + server.url.replace("//", "//me:s3cret@") + '"'
        team.configure(repos)
        said = team.refresh("2026-02-01").stdout
        assert "2 private_source" in said
        assert "`private = true`" in said
        team.configure(repos, release="private = true")
        team.refresh("2026-02-01")
    assert read_manifest(team.public / "2026.2.0").private
    published = b"".join(files_in(team.public).values())
    assert b"s3cret" not in published
    assert b"127.0.0.1" not in published


def test_no_part_of_an_internal_address_is_released_and_anchors_still_pass(team):
    origin = "jane@build.corp.internal:/home/jane.doe/clients/shop.git"
    team.repository.git("remote", "add", "origin", origin)
    team.configure(release="anchors = 2")
    team.fix(1, 1, 2)
    team.fix(2, 3, 4)
    team.refresh("2026-02-01")
    team.refresh("2026-03-01")
    assert team.releases()["2026.3.0"] == prices(1, 2, 3, 4)
    published = repr(files_in(team.public))
    assert not any(word in published for word in ("jane", "corp.internal", "clients"))
    assert {item.repo[:5] for item in items_in(team.public / "2026.3.0")} == {"shop@"}


def test_a_public_release_says_nothing_of_a_private_one_before_it(team):
    team.another("secret-project").fix(1, 8, 9)
    team.configure('"secret-project"', release="private = true\nanchors = 2")
    team.refresh("2026-02-01")
    team.fix(2, 1, 2)
    team.configure(release="anchors = 2")
    team.refresh("2026-03-01")
    assert "secret-project" not in repr(files_in(team.public / "2026.3.0"))


def test_proofs_that_a_stopped_verify_saved_reach_the_release(team):
    team.fix(1, 1, 2, 3)
    team.configure(release="proved_only = true")
    assert "Run `builder verify`" in team.refresh("2026-02-01").stdout
    store = Store(team.out)
    for defect in list(store.defects())[:2]:
        failed = (CaseResult(test="test_price", passed=False),)
        store.save_proof(Proof(defect_id=defect.id, status="proved", fail_to_pass=failed))
    store.close()
    assert "1  unproved" in run("release", "1", "--as-of", "2026-02-01", "--jobs", 1).stdout
    assert all("fail_to_pass" in item.evidence for item in items_in(team.out / "releases/1"))


def test_croissant_has_its_required_fields(team):
    team.fix(1, 1, 2)
    team.config.write_text('[release]\nmin_defects = 1\n[publish]\ngithub = "acme/bench"')
    run("mine", "--repo", "shop", "--jobs", 1)
    run("release", "1", "--as-of", "2026-02-01", "--jobs", 1)
    metadata = json.loads((team.out / "releases/1/croissant.json").read_text())
    assert (metadata["url"], metadata["creator"]["name"]) == (
        "https://github.com/acme/bench",
        "acme",
    )
    assert metadata["license"] == ["https://spdx.org/licenses/MIT.html"]
