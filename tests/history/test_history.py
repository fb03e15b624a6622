import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder import _limits
from builder._errors import BuilderError
from builder._history import open_repository, without_credentials
from builder._history.locations import public_url
from tests.support.repos import Repository


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "shop")


@st.composite
def graphs(draw):
    """The parents of each commit, among the commits before it."""
    earlier = (st.integers(0, number - 1) for number in range(1, draw(st.integers(2, 12))))
    return [[], *(draw(st.lists(each, min_size=1, max_size=3, unique=True)) for each in earlier)]


def merges_by_definition(parents):
    """Follow first parents to the end; then, oldest merge first, do so for what each merged."""
    found = {}

    def follow(commit, merge):
        if commit not in found:
            found[commit] = merge
            for number, parent in enumerate(parents[commit]):
                follow(parent, str(commit) if number else merge)

    follow(len(parents) - 1, "")
    return found


@settings(derandomize=True, max_examples=30, deadline=None)
@given(graphs())
def test_each_commit_is_given_the_merge_that_brought_it_in(tmp_path_factory, parents):
    repo = Repository(tmp_path_factory.mktemp("graph"))
    script = ""
    for commit, own in enumerate(parents):
        # Dates that run backwards, as they do on a machine with a wrong clock.
        script += f"commit refs/heads/graph\nmark :{commit + 1}\n"
        script += f"committer T <t@example.com> {9000 - commit} +0000\ndata <<.\n{commit}\n.\n"
        script += "".join(f"{'merge' if n else 'from'} :{p + 1}\n" for n, p in enumerate(own))
    repo.git("fast-import", "--quiet", stdin=script.encode())
    repo.git("symbolic-ref", "HEAD", "refs/heads/graph")
    with open_repository(repo.path) as history:
        commits = list(history.commits())
    assert {int(c.message): c.merge_message for c in commits} == merges_by_definition(parents)
    order = [commit.id for commit in commits]
    assert all(order.index(p) < order.index(c.id) for c in commits for p in c.parents)


def test_any_message_and_path_survives_the_stream(repo):
    messages = [":100644 100644 a b M", "commit " + "a" * 40, "two\n\nparagraphs"]
    for number, message in enumerate(messages):
        repo.commit(message, {f":{number}\n": "text"})
    repo.git("commit", "--quiet", "--allow-empty", "--allow-empty-message", "--message=")
    repo.commit("x" * 2 * _limits.MESSAGE_BYTES, {})
    with open_repository(repo.path) as history:
        _, *commits = history.commits()
    assert [commit.message for commit in commits] == [*messages, "", "x" * _limits.MESSAGE_BYTES]
    assert [change.path for c in commits for change in c.changes] == [":0\n", ":1\n", ":2\n"]


def test_renames_are_paired_and_strangers_are_not(repo):
    repo.commit("Add", {"same": "a", "edited": "1\n2\n3\n4\n", "gone": "x\ny\n"})
    moved = {"same2": "a", "edited2": "1\n2\n3\n5\n", "new": "z\n"}
    repo.commit("Move", dict.fromkeys(["same", "edited", "gone"]) | moved)
    with open_repository(repo.path) as history:
        pairs = {(change.old_path, change.path) for change in history.commit("HEAD").changes}
    assert pairs == {("same", "same2"), ("edited", "edited2"), ("gone", "gone"), ("new", "new")}


def test_reading_goes_on_after_a_huge_or_an_absent_file(repo):
    head = repo.commit("Add", {"a/huge": b"x" * (_limits.FILE_BYTES + 1), "a/b/small": "small"})
    with open_repository(repo.path) as history:
        files = history.files(head)
        assert set(files) == {"LICENSE", "a/huge", "a/b/small"}
        assert history.read(files["a/huge"]) is None
        assert history.read("1" * 40) is None
        assert history.read(files["a/b/small"]) == b"small"
        assert history.missing == {"1" * 40}


def test_an_export_holds_every_file_as_it_is_stored(repo, tmp_path):
    (repo.path / "run").touch(mode=0o755)
    (repo.path / "link").symlink_to("tests/t.py")
    huge = b"x" * (_limits.FILE_BYTES + 1)
    files = {".gitattributes": "tests export-ignore", "tests/t.py": "a\r\n", "huge": huge}
    with open_repository(repo.path) as history:
        history.export(repo.commit("Add", files), tmp_path / "copy")
    assert (tmp_path / "copy/link").is_symlink()
    assert (tmp_path / "copy/link").read_bytes() == b"a\r\n"
    assert (tmp_path / "copy/huge").read_bytes() == huge
    assert os.access(tmp_path / "copy/run", os.X_OK)


def test_an_export_stays_within_its_folder(repo, tmp_path):
    inner = repo.git("rev-parse", "HEAD^{tree}")
    tree = repo.git(
        "mktree", stdin=f"040000 tree {inner}\t..\n040000 tree {inner}\t.git\n".encode()
    )
    with open_repository(repo.path) as history:
        history.export(repo.git("commit-tree", tree, "-m", "Odd"), tmp_path / "a" / "copy")
    assert [path.name for path in (tmp_path / "a").rglob("*")] == ["copy"]


def test_a_tree_past_the_limit_is_not_followed(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(_limits, "TREE_ENTRIES", 20)
    head = repo.commit("Add", {f"{number}/file": "" for number in range(15)})
    with open_repository(repo.path) as history:
        assert len(history.files(head)) < 15
        with pytest.raises(BuilderError, match="over 20 files"):
            history.export(head, tmp_path / "copy")


@pytest.mark.parametrize(
    "remote",
    [
        "https://example.com/acme/shop",
        "https://me:p@ss@Example.com/acme/shop.git/",
        "https://example.com/acme/shop?token=p@ss",
        "git@example.com:acme/shop.git",
        "ssh://git:p@ss@example.com:2222/acme/shop.git",
        "git://example.com/acme/shop",
    ],
)
def test_every_spelling_of_a_remote_gives_one_name(repo, remote):
    repo.git("remote", "add", "origin", remote)
    with open_repository(repo.path) as history:
        assert history.name == "https://example.com/acme/shop"
    assert "p@ss" not in without_credentials(remote)


@pytest.mark.parametrize("remote", ["/home/me/shop", "../shop", "file:///home/me/shop"])
def test_a_place_on_this_machine_is_no_name(remote):
    assert public_url(remote) == ""
