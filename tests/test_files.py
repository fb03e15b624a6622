import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder._errors import BuilderError
from builder._files import read_records, write_atomically, write_records


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from("\n\r\x85\u2028\\"))))
def test_records_come_back_and_each_is_one_line(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("records") / "texts.jsonl"
    write_records(path, texts)
    assert list(read_records(path, str)) == texts
    assert len(path.read_text(encoding="utf-8").splitlines()) == len(texts)


def test_a_file_saved_by_an_editor_reads_like_a_clean_one(tmp_path):
    (tmp_path / "rows").write_bytes(b"\xef\xbb\xbf1\r\n\r\n 2")
    assert list(read_records(tmp_path / "rows", int)) == [1, 2]


@pytest.mark.parametrize(("content", "cause"), [(b"1\n{", "line 2"), (b"\xff", "not UTF-8")])
def test_a_bad_file_is_named(tmp_path, content, cause):
    (tmp_path / "rows").write_bytes(content)
    with pytest.raises(BuilderError, match=cause):
        list(read_records(tmp_path / "rows", int))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def interrupted():
        yield b"new"
        raise KeyboardInterrupt

    write_atomically(tmp_path / "file", b"old")
    with pytest.raises(KeyboardInterrupt):
        write_atomically(tmp_path / "file", interrupted())
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
