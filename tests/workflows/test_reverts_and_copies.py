"""Which fixes count, once the rest of the history is known."""

import pytest

import builder
from builder._records import timestamp
from tests.support import shop
from tests.support.repos import DAY, Repository

TITLE = shop.fix_message().partition("\n")[0]


@pytest.fixture
def repo(tmp_path):
    repo = Repository(tmp_path / "shop")
    shop.add_bug(repo)
    return repo


def mined(*repos):
    out = repos[0].path.parent / "out"
    report = builder.mine([repo.path for repo in repos], out, jobs=1, items=False)
    return report.dropped, list(builder.Store(out).defects())


def later(repo, *command):
    repo.clock += DAY
    repo.git(*command)
    return repo.git("rev-parse", "HEAD")


def take_back(repo, message):
    """Not the exact inverse, so that only the message or the function can give it away."""
    return repo.commit(message, {shop.path(): shop.module() + "\n# To do.\n"})


def merge_fix(repo, message):
    repo.git("switch", "--quiet", "--create", "topic")
    fix = shop.fix_bug(repo)
    repo.git("switch", "--quiet", "main")
    return fix, later(repo, "merge", "--no-ff", "topic", "-m", message)


@pytest.mark.parametrize(
    "message",
    [
        "Revert\n\nThis reverts commit {fix}.",
        "Revert {fix:.8}",
        f'Revert "{TITLE}"',
        f'Revert "{TITLE} (#7)" (#9)',
        f"revert: {TITLE}",
        f'[2.x] Revert "{TITLE}"\n\nThis reverts commit {"e" * 40}.',
        "Revert the basket change\n\nReverts acme/shop#7",
        "Fix total_0 crashing, as it charges the header row",
    ],
)
def test_a_reverted_fix_and_its_revert_are_dropped(repo, message):
    fix = shop.fix_bug(repo, message=shop.fix_message().replace(TITLE, f"{TITLE} (#7)"))
    assert len(mined(repo)[1]) == 1
    take_back(repo, message.format(fix=fix))
    dropped, defects = mined(repo)
    assert (dropped["reverted"], dropped["revert"], defects) == (1, 1, [])


def test_an_exact_undoing_needs_no_words(repo):
    shop.fix_bug(repo)
    repo.commit("Update basket_0.py", {shop.path(): shop.module()})
    assert mined(repo)[0]["reverted"] == 1


def test_a_reverted_merge_takes_back_its_commits(repo):
    fix, merge = merge_fix(repo, "Merge branch 'topic'")
    revert = take_back(repo, f"Revert \"Merge branch 'topic'\"\n\nThis reverts commit {merge}.")
    assert mined(repo)[0]["reverted"] == 1
    explanation = builder.explain(repo.path, fix)
    assert explanation.dropped == "reverted"
    assert revert[:12] in explanation.reasons[-1]


def test_a_revert_of_the_revert_restores_the_fix(repo):
    fix = shop.fix_bug(repo)
    later(repo, "revert", "--no-edit", "HEAD")
    later(repo, "revert", "--no-edit", "HEAD")
    dropped, [defect] = mined(repo)
    assert (dropped["revert"], defect.commit) == (2, fix)


def test_a_fix_that_lands_again_is_as_old_as_its_first_landing(repo):
    shop.fix_bug(repo)
    first_landed = repo.clock
    later(repo, "revert", "--no-edit", "HEAD")
    again = shop.fix_bug(repo)
    [defect] = mined(repo)[1]
    assert (defect.commit, defect.fixed_at) == (again, timestamp(first_landed))


def test_a_title_names_only_the_latest_commit_that_has_it(repo):
    shop.add_bug(repo, 1)
    standing = shop.fix_bug(repo, 1, message=shop.fix_message())
    shop.fix_bug(repo)
    take_back(repo, f'Revert "{TITLE}"')
    shop.add_bug(repo, 2)
    after = shop.fix_bug(repo, 2, message=shop.fix_message())
    assert [defect.commit for defect in mined(repo)[1]] == [standing, after]


@pytest.mark.parametrize("copy", ["cherry-pick", "backport"])
def test_the_earliest_copy_is_kept(repo, copy):
    repo.git("branch", "stable")
    fix = shop.fix_bug(repo)
    fixed_at = timestamp(repo.clock)
    repo.git("switch", "--quiet", "stable")
    if copy == "cherry-pick":
        second = later(repo, "cherry-pick", "-x", fix)
    else:
        repo.commit("Reword", {shop.path(): shop.module().replace("Free samples", "Gifts")})
        fixed = shop.module(fixed=True).replace("Free samples", "Gifts")
        second = repo.commit(f"[1.x] {shop.fix_message()}", {shop.path(): fixed})
    later(repo, "merge", "--strategy=ours", "main", "-m", "Merge branch 'main'")
    dropped, [defect] = mined(repo)
    assert (dropped["duplicate"], defect.commit, defect.fixed_at) == (1, fix, fixed_at)
    assert builder.explain(repo.path, second).dropped == "duplicate"


def test_a_fork_adds_nothing_and_shares_the_reverts(repo, tmp_path):
    fork = Repository(tmp_path / "fork")
    shop.add_bug(fork)
    assert shop.fix_bug(fork) == shop.fix_bug(repo)
    dropped, defects = mined(repo, fork)
    assert (dropped["duplicate"], len(defects)) == (1, 1)
    later(repo, "revert", "--no-edit", "HEAD")
    assert mined(repo, fork)[1] == []


@pytest.mark.parametrize("step", [-3 * DAY, -DAY], ids=["backwards", "standing"])
@pytest.mark.parametrize("restoring", ["revert", "title", "again", "silent"])
def test_a_restored_fix_is_kept_whatever_the_dates(repo, restoring, step):
    shop.fix_bug(repo)
    repo.clock += 9 * DAY
    later(repo, "revert", "--no-edit", "HEAD")
    repo.clock += step
    fixed = {shop.path(): shop.module(fixed=True)}
    if restoring == "revert":
        later(repo, "revert", "--no-edit", "HEAD")
    elif restoring == "again":
        shop.fix_bug(repo)
    else:
        repo.commit(f'Revert "Revert "{TITLE}""' if restoring == "title" else "Update", fixed)
    assert len(mined(repo)[1]) == 1


def test_a_revert_that_is_dated_before_its_fix_still_counts(repo):
    shop.fix_bug(repo)
    repo.clock -= 9 * DAY
    take_back(repo, f'Revert "{TITLE}"')
    assert mined(repo)[1] == []


def test_a_deepened_clone_finds_the_fix_behind_a_revert(repo, tmp_path):
    shop.fix_bug(repo)
    repo.commit("Notes", {"NOTES": "None."})
    take_back(repo, f'Revert "{TITLE}"')
    repo.git("clone", "--quiet", "--depth=2", repo.path.as_uri(), str(tmp_path / "copy"))
    repo.git("-C", str(tmp_path / "copy"), "remote", "set-url", "origin", "https://example.com/a/b")
    builder.mine(tmp_path / "copy", tmp_path / "store", jobs=1, items=False)
    repo.git("-C", str(tmp_path / "copy"), "fetch", "--quiet", "--unshallow", repo.path.as_uri())
    report = builder.mine(tmp_path / "copy", tmp_path / "store", jobs=1, items=False)
    assert (report.kept, report.dropped["reverted"]) == (0, 1)


@pytest.mark.parametrize("reverts", [2, 3, 4])
@pytest.mark.parametrize("is_merged", [False, True])
def test_a_fix_stands_after_an_even_number_of_reverts(repo, reverts, is_merged):
    if is_merged:
        merge_fix(repo, "Merge pull request #7 from acme/topic")
    else:
        shop.fix_bug(repo)
    for number in range(reverts):
        repo.clock -= 3 * DAY
        later(repo, "revert", "--no-edit", *["-m1"] * (is_merged and not number), "HEAD")
    assert len(mined(repo)[1]) == 1 - reverts % 2
