import pytest

from builder._config import load_config
from builder._errors import BuilderError

A, B, OTHER = (f"https://example.com/team/{name}" for name in ("one", "two", "other"))


def repos(tmp_path, text):
    (tmp_path / "repos.csv").write_text(text, encoding="utf-8-sig", newline="")
    return load_config(tmp_path / "repos.csv").repos


@pytest.mark.parametrize(
    "text",
    [
        f"name,url,see also\none,{A},{OTHER}\ntwo,{B},\n",
        f"Homepage URL,Repository\r\n{OTHER},{A}\r\n{OTHER},{B}\r\n",
        f"url,clone_url\n{OTHER},{A}\n{OTHER},{B}\n",
        f"sep=;\nName;URL;Notes\none;{A};like {OTHER}, but small\ntwo;{B};\n",
        f"Our repositories, spring\n,,\nName,Link,Docs\none,{A},{OTHER}\n,,\ntwo,{B},\n",
        f'url,notes\n{A},"two lines, and\n{OTHER}"\n{B},"""quoted"""\n',
        f"Nom\tAdresse\nun\t{A}\ndeux\t{B}\n",
        f"one,{A}\ntwo,{B}\n",
        f"name,url,docs\nplanned,,{OTHER}\none,{A},\ntwo,{B},\n",
        f"sep=,\nOur list\nurl\n{A}\n{B}\n",
    ],
)
def test_only_the_column_of_repositories_is_read(tmp_path, text):
    assert repos(tmp_path, text) == (A, B)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"one,{A},{OTHER}\ntwo,{B},{OTHER}\n", "columns 2 and 3 both hold addresses"),
        (f"name,url\none,team/one\ntwo,{B}\n", "line 2 is neither a URL nor a folder"),
        (f'name,url\n"one,{A}\ntwo,{B}\n', "line 2: not valid CSV"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, text, cause):
    with pytest.raises(BuilderError, match=cause):
        repos(tmp_path, text)
