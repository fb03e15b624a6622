import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from builder._config import Config, load_config
from builder._errors import BuilderError
from tests.support.releases import run

A, B = "https://github.com/team/one", "https://example.com/team/two.git"


@pytest.fixture
def load(tmp_path):
    def load(text, name="builder.toml"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return load_config(tmp_path / name)

    return load


@pytest.mark.parametrize(
    "text",
    [
        f'repos = ["{A}", "{B}"]',
        f'\ufeffrepos = [\r\n  "{A}/",\r\n  " {B}",\r\n  "{A}",\r\n]\r\n',
        f"{A}\n{B}",
        f"\ufeff# Mine\r\n\r\n  {A}  # the first\r\n{B}\t\r\n",
        f"{A}\r{B}\r",
        f'"{A}",\n"{B}",\n',
        f'["{A}", "{B}"]',
        f"- [one]({A})\n2. <{B}>\n",
        f"URL,Language\n{A},Python\n{B},Go\n",
        f"Name;Repository URL\none;{A}\ntwo;{B}\n",
        f"{A}/tree/main/src?tab=readme\n{B}\n",
        f"github.com/team/one\n{B}\n",
        f"https://www.github.com/team/one#readme, {B}\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(load, text):
    assert load(text, "repos.txt") == Config(repos=(A, B))


def test_paths_are_relative_to_the_file(load, tmp_path):
    (tmp_path / "my #1 repo").mkdir()
    listed = load("my #1 repo\n./gone\ngit@example.com:team/two.git\n", "list").repos
    assert listed == (f"{tmp_path}/my #1 repo", f"{tmp_path}/gone", "git@example.com:team/two.git")
    config = load(
        'repos = ["a"]\n[release]\nexclude = ["x.jsonl"]\n[publish]\nfolder = "www"\n'
        '[verify.a]\ntest = "make test"'
    )
    assert config.release.exclude == (f"{tmp_path}/x.jsonl",)
    assert config.publish.folder == f"{tmp_path}/www"
    assert config.verify[config.repos[0]].test == "make test"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("repo = []", "unknown key `repo`. Did you mean `repos`?"),
        ("[relaese]", "Did you mean `release`?"),
        ("[release]\nlicences = []", "`release.licences`. Did you mean `licenses`?"),
        ("window-days = 30", "Did you mean `window_days` under [release]?"),
        ("[release]\nrepos = []", "`repos` at the top"),
        ("[publish]\nzzz = 1", "The keys of publish are folder, huggingface, github."),
        ('[verify.a]\ntests = "x"', "Did you mean `test`?"),
        ('[release]\ntasks = ["locat"]', "Did you mean `locate`?"),
        ("[release]\ntasks = { repiar = 1 }", "Did you mean `repair`?"),
        ("[release]\nwindow_days = 0", "release.window_days"),
        ("[release]\nsealed = 10", "release.sealed"),
        ('[release]\nname = "../x"', "release.name"),
        ('[publish]\ngithub = "https://github.com/a/b"', '"owner/name"'),
        ('repos = "x"', "Expected `array`"),
        ('repos = [""]', "is empty"),
        ("repos = [", "builder.toml: "),
        (f"{A}\nteam/two\n", "line 2 is neither a URL nor a folder"),
        (A.encode("utf-16"), "not UTF-8"),
        pytest.param("#" * 2_000_001, "over the limit", id="huge"),
    ],
)
def test_a_bad_file_is_one_line_that_names_the_cause(load, text, cause):
    with pytest.raises(BuilderError, match=re.escape(cause)) as caught:
        load(text)
    assert "\n" not in str(caught.value)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([*"\n\0~#=[]\"',/. x", "repos", A, "a" * 300])).map("".join))
def test_any_text_is_a_configuration_or_a_clear_error(load, text):
    try:
        assert all(repo and "\n" not in repo for repo in load(text).repos)
    except BuilderError as error:
        assert "builder.toml" in str(error)


def test_init_writes_the_starter_list_and_true_defaults(load, tmp_path):
    path = tmp_path / "new.toml"
    assert run("init", path).exit_code == 0
    text, config = path.read_text(), load_config(path)
    assert len({repo.lower() for repo in config.repos}) >= 200
    assert text.count("\n    # ") == 11
    assert load(re.sub(r"(?m)^# (\w+ = )", r"\1", text)) == config
    assert replace(config.release, canary="", max_per_repo=0) == Config().release
    assert run("init", path).exit_code == 1
    assert path.read_text() == text
