import difflib
import gzip
import random

import pytest

from builder._errors import BuilderError
from builder._release import found_in_corpora
from builder._tables import unpacked
from tests.support.releases import unlike_defect
from tests.support.tables import FORMS, columnar, jsonl, zipped

DEFECTS = [unlike_defect(number) for number in range(20)]
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:abc\nsize 123\n"


def patch(defect):
    return list(difflib.unified_diff(defect.before.split("\n"), defect.after.split("\n")))


def found(path, tell=lambda _: None):
    ids = found_in_corpora(DEFECTS, [str(path)], tell)
    return [number for number, defect in enumerate(DEFECTS) if defect.id in ids]


@pytest.mark.parametrize("name", FORMS)
def test_the_same_rows_exclude_the_same_defects_in_every_form(tmp_path, name):
    filled = [
        {"text": DEFECTS[0].commit},
        {"text": DEFECTS[1].commit[:7].upper()},
        {"text": f"https://example.com/commit/{DEFECTS[2].commit[:12]}"},
        {"text": f'say("a, b"; 1)\n{DEFECTS[3].before}'},
        {"text": "\n".join(patch(DEFECTS[4]))},
        {"lines": DEFECTS[5].after.split("\n")},
        {"lines": DEFECTS[6].before.splitlines(keepends=True)},
        {"lines": patch(DEFECTS[7])[3:]},
        {"text": DEFECTS[8].commit[:7] + "0" * 5},
    ]
    (tmp_path / name).write_bytes(FORMS[name]([{"text": "", "lines": []} | row for row in filled]))
    assert found(tmp_path / name) == found(tmp_path) == list(range(8))


def test_a_folder_is_read_through_its_links_and_says_what_it_read(tmp_path):
    for folder in ("corpus", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "corpus/linked").symlink_to("../elsewhere")
    (tmp_path / "elsewhere/loop").symlink_to("../corpus")
    (tmp_path / "elsewhere/a.jsonl").write_bytes(jsonl([{"sha": DEFECTS[0].commit}, {}]))
    code = "# caf\xe9\n" + DEFECTS[1].after.replace("order", "cart").replace(" ", "  ")
    (tmp_path / "corpus/old.py").write_bytes(code.encode("latin-1"))
    (tmp_path / "corpus/logo.png").write_bytes(b"\x89PNG\0")
    said = []
    assert found(tmp_path / "corpus", said.append) == [0, 1]
    assert said == [
        f"exclude: read 2 rows in 1 table and 1 text file from {tmp_path / 'corpus'}, "
        "and skipped 1 media or compiled file."
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.parquet", POINTER, "git lfs pull"),
        ("a.zip", zipped("a.jsonl", POINTER), "git lfs pull"),
        ("a.parquet", columnar([{"a": 1}])[:-9], "not valid Parquet"),
        ("a.parquet", b"<html>Sign in</html>", "not valid Parquet"),
        ("a.jsonl.gz", gzip.compress(b"{}\n" * 99)[:-9], "Cannot read"),
        ("a.zip", zipped("a.txt", "text")[:-30], "Cannot read"),
        ("a.json", '{"a": 1}'.encode("utf-16"), "not UTF-8"),
        ("a.txt", "abcdef1".encode("utf-16"), "not UTF-8"),
        ("a.jsonl", b'{}\n\n{"a": "cut', "line 3: not valid JSON"),
        ("a.csv", b'a,b\n1,"open\n', "line 2: not valid CSV"),
        ("a.xlsx", zipped("[Content_Types].xml", ""), "Save it as CSV"),
        ("a.db", b"SQLite format 3\0", "Export it as JSONL"),
        ("a.jsonl", b"", "would exclude nothing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    for path in (tmp_path, tmp_path / name):
        with pytest.raises(BuilderError, match=cause):
            found(path)


def test_a_missing_corpus_or_a_broken_link_is_refused(tmp_path):
    (tmp_path / "gone").symlink_to("unmounted")
    for path in (tmp_path, tmp_path / "absent"):
        with pytest.raises(BuilderError, match="does not exist"):
            found(path)


def test_a_list_in_a_cell_reads_back_as_python_and_numpy_print_it():
    import numpy as np

    rng = random.Random(0)
    for _ in range(200):
        lines = ["".join(rng.choices("a '\"\\,[]\n", k=rng.randrange(30))) for _ in range(4)]
        assert unpacked(str(lines)) == unpacked(str(np.array(lines, object))) == lines
