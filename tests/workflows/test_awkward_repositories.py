"""One bug fix, stored in each of the ways that trip up a miner."""

import os

import pytest

import builder
from tests.support import shop
from tests.support.repos import Repository

FAULTY, FIXED = shop.module(), shop.module(fixed=True)


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "shop")


@pytest.fixture
def mined(tmp_path):
    def mine(location):
        report = builder.mine(location, tmp_path / "out", jobs=1, items=False)
        assert report.commits == report.kept + sum(report.dropped.values())
        return report, list(builder.Store(tmp_path / "out").defects())

    return mine


def assert_found(mined, location, faulty_line=shop.FAULTY_LINE):
    _, [defect] = mined(location)
    [line] = defect.lines
    assert defect.symbol == "total_0"
    assert defect.before.split("\n")[line - defect.start_line] == faulty_line
    assert defect.license == "MIT"
    return defect


def change(repo, before=FAULTY, after=FIXED, path=shop.path()):  # noqa: B008
    repo.commit("Add baskets", {path: before})
    return repo.commit(shop.fix_message(), {path: after})


def rewrite_head(repo, edit):
    """Store a commit that `git commit` would refuse to write."""
    raw = edit(repo.git("cat-file", "commit", "HEAD").encode() + b"\n")
    forged = repo.git("hash-object", "--literally", "-t", "commit", "-w", "--stdin", stdin=raw)
    repo.git("update-ref", "HEAD", forged)


STYLES = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "wide characters": lambda text: text.replace("Prices of baskets", "買い物かご 🧺" * 9),
    "line separators": lambda text: text.replace("\n\ndef", "\n\f\ndef").replace(
        "needs a count", "needs\u2028a\x85count"
    ),
    "deep nesting": lambda text: f"{text}\n\nSEAL = ({' + '.join('7' * 3000)})\n",
}


@pytest.mark.parametrize("style", STYLES)
def test_a_file_in_any_style(repo, mined, style, tmp_path):
    change(repo, STYLES[style](FAULTY), STYLES[style](FIXED))
    assert_found(mined, repo.path)
    assert len((tmp_path / "out/defects.jsonl").read_text(encoding="utf-8").splitlines()) == 1


def test_a_declared_encoding(repo, mined):
    def latin(text):
        return f"# coding: latin-1\n{text}".replace("index", "numéro").encode("latin-1")

    change(repo, latin(FAULTY), latin(FIXED))
    assert_found(mined, repo.path, shop.FAULTY_LINE.replace("index", "numéro"))


@pytest.mark.parametrize("path", ['my shop/[籠] "*"/basket.py', ":shop/line\nbreak.py"])
def test_a_path_that_git_quotes(repo, mined, path):
    change(repo, path=path)
    assert assert_found(mined, repo.path).path == path


def test_a_path_that_is_not_utf8(repo, mined):
    change(repo, path=os.fsdecode(b"caf\xe9/basket.py"))
    assert assert_found(mined, repo.path).path == "caf\\xe9/basket.py"


HEADERS = {
    "message in latin-1": lambda raw: raw + "\nSeen with a crème brûlée.\n".encode("latin-1"),
    "impossible zone": lambda raw: raw.replace(b" +0000\n", b" +9959\n"),
    "impossible year": lambda raw: raw.replace(b" +0000\n", b"000000 +0000\n"),
    "no date": lambda raw: raw.replace(b"> 17", b"> x17"),
}


@pytest.mark.parametrize("oddity", HEADERS)
def test_an_odd_commit(repo, mined, oddity):
    change(repo)
    rewrite_head(repo, HEADERS[oddity])
    assert_found(mined, repo.path)


def test_the_users_settings_and_environment(repo, mined, tmp_path, monkeypatch):
    change(repo)
    signature = b"\ngpgsig -----BEGIN PGP SIGNATURE-----\n eA==\n -----END PGP SIGNATURE-----\n\n"
    rewrite_head(repo, lambda raw: raw.replace(b"\n\n", signature, 1) + "Été.\n".encode())
    expected = builder.explain(repo.path, "HEAD")
    (tmp_path / "config").write_text(
        "[log]\nshowSignature\nshowRoot\ndecorate=full\n[color]\nui=always\n[core]\nabbrev=4\n"
        "[i18n]\nlogOutputEncoding=UTF-16\n[diff]\nexternal=false\nrenames=copies\nrelative\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    for name in ("GIT_DIR", "GIT_OBJECT_DIRECTORY"):
        monkeypatch.setenv(name, str(tmp_path / "elsewhere"))
    assert (assert_found(mined, repo.path),) == expected.defects


def test_a_fix_that_moves_the_file(repo, mined):
    shop.add_bug(repo)
    repo.commit(shop.fix_message(), {shop.path(): None, "shop/till.py": FIXED})
    defect = assert_found(mined, repo.path)
    assert (defect.path, defect.after_path) == (shop.path(), "shop/till.py")


def test_a_submodule_and_a_link_named_like_source(repo, mined):
    shop.add_bug(repo)
    (repo.path / "skin.py").mkdir()
    for digit, message, files in (
        ("3", "Add a skin", {}),
        ("4", shop.fix_message(), {shop.path(): FIXED}),
    ):
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},skin.py")
        (repo.path / "link.py").unlink(missing_ok=True)
        (repo.path / "link.py").symlink_to(digit)
        repo.commit(message, files)
    assert_found(mined, repo.path)


@pytest.mark.parametrize("option", ["--bare", "--depth=2", "--filter=blob:none"])
def test_each_kind_of_clone(repo, mined, tmp_path, option):
    change(repo)
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--quiet", option, repo.path.as_uri(), str(tmp_path / "copy"))
    assert_found(mined, tmp_path / "copy")


def test_a_fix_whose_parent_was_cut_off(repo, mined, tmp_path):
    change(repo)
    repo.git("clone", "--quiet", "--depth=1", repo.path.as_uri(), str(tmp_path / "copy"))
    assert mined(tmp_path / "copy")[0].dropped == {"no_parent": 1}


def test_a_git_directory_without_a_config(repo, mined, tmp_path):
    change(repo)
    (repo.path / ".git/config").unlink()
    assert_found(mined, (repo.path / ".git").rename(tmp_path / "$HOME"))


def test_a_linked_work_tree(repo, mined, tmp_path):
    change(repo)
    repo.git("worktree", "add", "--quiet", str(tmp_path / "linked"))
    assert assert_found(mined, tmp_path / "linked").repo.startswith("shop@")


def test_sha256_ids(mined, tmp_path, monkeypatch):
    Repository(tmp_path / "first").git("init", "--object-format=sha256", str(tmp_path / "shop"))
    repo = Repository(tmp_path / "shop")
    change(repo)
    assert len(assert_found(mined, repo.path).commit) == 64


def test_a_branch_named_like_a_folder(repo, mined):
    change(repo)
    repo.git("branch", "--move", "shop")
    assert_found(mined, repo.path)


def test_a_head_that_names_no_branch(repo, mined):
    change(repo)
    repo.git("symbolic-ref", "HEAD", "refs/heads/master")
    assert_found(mined, repo.path)


def test_only_the_merge_says_that_it_is_a_fix(repo, mined):
    shop.add_bug(repo)
    repo.git("switch", "--quiet", "--create", "topic")
    fix = shop.fix_bug(repo, message="Update basket_0.py")
    repo.git("switch", "--quiet", "main")
    repo.git(
        "merge", "--no-ff", "topic", "-m", f"Merge pull request #4 from a/b\n\n{shop.fix_message()}"
    )
    assert assert_found(mined, repo.path).commit == fix


HARMLESS = {
    "comment": ("Free samples", "Gifts"),
    "docstring": ("The price of", "The cost of"),
    "layout": ("max(0, 20 - amount)", "max(\n        0,\n        20-amount,\n    )"),
    "annotation": ("discount):", "discount: float) -> float:"),
    "local name": ("shipping", "postage"),
    "message": ("each price needs", "every price must have"),
}


@pytest.mark.parametrize("kind", HARMLESS)
def test_a_fix_that_leaves_behaviour_alone(repo, mined, kind):
    commit = change(repo, FIXED, FIXED.replace(*HARMLESS[kind]))
    assert mined(repo.path)[1] == []
    assert not builder.explain(repo.path, commit).is_fix


@pytest.mark.parametrize(
    ("path", "header", "reason"),
    [
        ("tests/test_basket.py", "", "tests_only"),
        ("shop/vendor/till/basket.py", "", "no_source"),
        (shop.path(), "# Generated by tillgen. DO NOT EDIT.\n", "generated"),
    ],
)
def test_a_fix_outside_the_projects_own_code(repo, mined, path, header, reason):
    commit = change(repo, header + FAULTY, header + FIXED, path)
    assert mined(repo.path)[1] == []
    assert builder.explain(repo.path, commit).dropped == reason


def test_a_repository_without_commits(repo, mined, tmp_path):
    repo.git("init", "--quiet", str(tmp_path / "new"))
    for location in (tmp_path / "new", (tmp_path / "new").as_uri()):
        report, defects = mined(location)
        assert (report.commits, defects) == (0, [])
    assert (tmp_path / "out/items.jsonl").read_bytes() == b""


def test_the_repository_is_never_written_to(repo, mined):
    def state():
        return {path: path.stat().st_mtime_ns for path in repo.path.rglob("*")}

    change(repo)
    before = state()
    assert_found(mined, repo.path)
    builder.explain(repo.path, "HEAD")
    assert state() == before
