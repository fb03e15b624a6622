import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder._history import absolute, is_private, open_repository, public_url, released_name
from builder._history import without_credentials as shown
from builder._history.locations import without_secrets_of
from builder._tokens import hide_in_message
from tests.support.git_server import serving
from tests.support.releases import files_in, run
from tests.support.repos import Repository

MISTYPED = [
    "bob:{}@127.0.0.1/acme/shop.git",
    "{}@127.0.0.1/acme/shop.git",
    "bob:{}@127.0.0.1:acme/shop.git",
    "git@bob:{}@127.0.0.1/acme/shop.git",
    "http:/bob:{}@127.0.0.1/acme/shop.git",
    "http//bob:{}@127.0.0.1/acme/shop.git",
    "http:///bob:{}@127.0.0.1/acme/shop.git",
    "http://bob:{}/456@127.0.0.1/acme/shop.git",
    "http://bob:123/{}@127.0.0.1/acme/shop.git",
    "http://bob:{}/@127.0.0.1/acme/shop.git",
    "http://{}/456@127.0.0.1/acme/shop.git",
    "http://bob:12#{}@127.0.0.1/acme/shop.git",
    "http://bob:{}?x@127.0.0.1/acme/shop.git",
    "http://bob:{}127.0.0.1/acme/shop.git",
    "http://127.0.0.1/acme/shop.git@{}",
    "htps://bob:{}@127.0.0.1/acme/shop.git",
    "git+http://{}@127.0.0.1/acme/shop.git",
    "127.0.0.1/acme/shop.git?private_token={}",
]
WELL_FORMED = [
    "http://bob:{}@127.0.0.1/acme/shop.git",
    "http://127.0.0.1/acme/shop.git/?token={}",
    "http://127.0.0.1/acme/shop.git#{}",
    "{}@127.0.0.1:acme/shop.git",
    "ssh://{}@127.0.0.1/acme/shop.git",
]


@pytest.mark.parametrize("form", MISTYPED + WELL_FORMED)
def test_no_form_of_address_shows_its_token(form):
    address = form.format("SEKRET123")
    assert "SEKRET" not in shown(absolute(address)) + public_url(address)
    assert "SEKRET" not in hide_in_message(f"line 3 is no URL: '{address}'")


@settings(derandomize=True, max_examples=200)
@given(st.text("/:@?#%+ab1", max_size=3), st.text("/:@?#%+ab1", max_size=3), st.booleans())
def test_no_character_in_a_password_exposes_it(start, end, has_scheme):
    address = f"{'https://' * has_scheme}bob:{start}SEKRET{end}@example.com/acme/shop"
    assert "SEKRET" not in shown(absolute(address))


def test_a_mistyped_address_is_neither_tried_nor_printed_nor_stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builder._history.clones.Clone.fetch", lambda *_: pytest.fail("fetched"))
    addresses = [form.format("SEKRET123") for form in MISTYPED]
    (tmp_path / "list.toml").write_text(f"repos = {addresses}")
    for arguments in (["--config", "list.toml"], [f"--repo={each}" for each in addresses]):
        result = run("mine", "--jobs", 1, "--no-items", *arguments)
        assert result.exit_code == 1
        assert "SEKRET" not in result.output
        assert b"SEKRET" not in b"".join(files_in(tmp_path / "output").values())


def test_what_git_quotes_of_an_address_is_hidden():
    said = "SEKRET123@127.0.0.1: Permission denied"
    assert without_secrets_of("SEKRET123@127.0.0.1:shop", said) == "…@127.0.0.1: Permission denied"


@pytest.mark.parametrize(
    "address", ["jane@example.com:shop", "https://example.com/@acme/shop", "http://[::1]:80/shop"]
)
def test_an_address_with_no_secret_is_left_as_it_is(address, tmp_path):
    assert shown(address) == address
    (tmp_path / "a@b:c").mkdir()
    assert shown(absolute(tmp_path / "a@b:c")).endswith("/a@b:c")


@pytest.mark.parametrize(
    ("remote", "name"),
    [
        ("jane@github.com:acme/shop.git", "https://github.com/acme/shop"),
        ("https://code.example.org/acme/shop", "https://code.example.org/acme/shop"),
        ("jane@build.corp.internal:/home/jane/clients/shop.git", "shop@12345678"),
        ("https://git.example.com/acme/shop", "shop@12345678"),
        ("https://github.com.example.com/acme/shop", "shop@12345678"),
        ("http://10.0.0.7:3000/acme/shop", "shop@12345678"),
        ("ssh://build/home/jane/.git", "repository@12345678"),
        ("ssh://build/~jane", "repository@12345678"),
        ("https://build.corp.internal", "repository@12345678"),
    ],
)
def test_a_release_names_only_public_hosts(remote, name):
    assert released_name(public_url(remote), "1234567890", ["code.example.org"]) == name


@pytest.mark.parametrize("mood", ["open", "private"])
@pytest.mark.parametrize("way", ["url", "helper", "header", "rewrite", "netrc"])
def test_only_a_repository_that_needs_credentials_is_private(way, mood, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    with serving(Repository(tmp_path / "shop"), mood) as server:
        url, with_token = server.url, server.url.replace("//", "//me:s3cret@")
        by_way = {
            "helper": '[credential]\nhelper = "!echo username=me; echo password=s3cret; :"',
            "header": f'[http "{url}"]\nextraHeader = Authorization: Bearer s3cret',
            "rewrite": f'[url "{with_token}"]\ninsteadOf = {url}',
        }
        (tmp_path / "settings").write_text(by_way.get(way, ""))
        if way == "netrc":
            (tmp_path / ".netrc").write_text("machine 127.0.0.1 login me password s3cret\n")
        assert is_private(url) is None
        with open_repository(with_token if way == "url" else url) as repository:
            assert repository.head
    assert is_private(url) is (mood == "private")
