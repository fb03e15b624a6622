from hypothesis import given, settings
from hypothesis import strategies as st

from builder._records import Edit
from builder._syntax.lines import (
    added_lines,
    apply_edits,
    line_hunks,
    shared_ends,
    word_offsets,
    words,
)

texts = st.lists(st.sampled_from(["a", "  b", "}", "", "if x {", "end"]), max_size=12)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(texts, texts)
def test_hunks_turn_one_text_into_the_other(before, after):
    hunks = line_hunks(before, after)
    assert apply_edits(before, hunks) == after
    for hunk, lines in zip(hunks, added_lines(hunks), strict=True):
        assert tuple(after[line] for line in lines) == hunk.added


def test_an_inserted_block_does_not_borrow_its_neighbours_bracket():
    before = ["if (a) {", "  one();", "}", "rest();"]
    after = ["if (a) {", "  one();", "}", "if (b) {", "  one();", "}", "rest();"]
    assert line_hunks(before, after) == [Edit(3, 3, ("if (b) {", "  one();", "}"))]


def test_words_are_found_inside_names():
    assert words("parseHTTPHeader(max_size)") == {"parse", "http", "header", "max", "size"}


@settings(derandomize=True, max_examples=300, deadline=None)
@given(*[st.text("ab\n", max_size=14)] * 2)
def test_skipping_shared_ends_changes_no_hunk(before, after):
    old, new = before.split("\n"), after.split("\n")
    assert line_hunks(old, new, shared=shared_ends(before, after)) == line_hunks(old, new)


def test_a_word_is_found_only_where_it_stands_whole():
    assert list(word_offsets("size", "size resize size_t a.size()")) == [0, 21]
