import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder._syntax import forest
from builder._syntax.languages import language_of
from tests.support.commits import MemoryHistory

STATEMENTS = [
    "total = first(items) + 1",
    "total = first(items) + 2",
    "amount = first(items) + 1",
    "save(total, items.total)",
    "save(amount, items.total)",
    "save( total , items.total )",
    "log.debug('saving %s', total)",
    "msg = 'it is too large'",
    "msg = 'it is much too large'",
    "send(msg)",
    "if total > 3:\n        save(total, 0)",
    "if total > 3:\n        save(total, 0)\n        items.clear()",
    "while total > 3:\n        save(total, 0)",
    "for i in items:\n        save(i, 1)",
    "for j in items:\n        save(j, 1)",
    "# A remark.",
]
statement = st.sampled_from(STATEMENTS)


def function(statements):
    return "\n    ".join(["def f(items):", *statements, "return done(items)"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(statement, min_size=2, max_size=6, unique=True),
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 1), st.lists(statement, max_size=1))),
)
def test_folding_changes_no_result(statements, edits):
    edited = list(statements)
    for start, removed, added in edits[:2]:
        edited[start : start + removed] = added
    history = MemoryHistory({"a.py": function(statements)}, {"a.py": function(edited)})
    folded = history.isolate()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(forest, "_touched_lines", lambda *_: set())
        assert history.isolate() == folded


@pytest.mark.parametrize("between", [[], ["# A remark."]])
def test_a_line_that_is_indented_into_the_block_above_changes_behaviour(between):
    above = ["if total > 3:\n        save(total, 0)", *between]
    before, after = (function([*above, line]) for line in ("send(msg)", "    send(msg)"))
    assert MemoryHistory({"a.py": before}, {"a.py": after}).isolate().defect


def test_only_untouched_statements_are_folded():
    before, after = (function([first, "send(msg)"]) for first in STATEMENTS[:2])
    trees = forest.Forest(language_of("a.py"))
    folded = trees.compare(before, after, lambda _, new: new)
    assert STATEMENTS[1] in folded
    assert not any(word in folded for word in ("send", "done"))
    assert folded.count("\n") == after.count("\n")
