import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder._execution.experiments.pieces import pieces_of

STATEMENTS = [
    "import os.path, re as patterns",
    "TABLE = {\n    1: 2,  # Why.\n}",
    "TABLE.pop(1)",
    "a = 1; b = 2",
    "@cache\ndef f(x):\n    '''Doc.'''\n\n    return x",
    "async def g(): ...",
    "class Short: x = 1",
    "try:\n    import fast\nexcept ImportError:\n    fast = None",
    "TEXT = '''a\n\x0c\n# b'''",
]


def as_class(body):
    return "@final\nclass C(\n    Base,\n):\n    " + "\n".join(body).replace("\n", "\n    ")


statements = st.recursive(
    st.sampled_from(STATEMENTS), lambda inner: st.lists(inner, min_size=1).map(as_class)
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(statements, min_size=1, max_size=5))
def test_the_pieces_together_are_the_file(parts):
    text = "\n\n# A comment.\n".join(parts)
    pieces = pieces_of(text)
    assert [piece.number for piece in pieces] == list(range(len(pieces)))
    assert ast.dump(ast.parse("\n".join(p.source for p in pieces))) == ast.dump(ast.parse(text))


@pytest.mark.parametrize(
    ("statement", "names"),
    [
        (STATEMENTS[0], ("os", "patterns")),
        ("TABLE[key] = value", ("TABLE",)),
        (STATEMENTS[2], ("TABLE",)),
        (STATEMENTS[7], ("fast", "fast")),
    ],
)
def test_a_piece_names_what_it_defines_or_fills(statement, names):
    assert pieces_of(statement)[0].names == names


def test_a_file_that_does_not_parse_has_no_pieces():
    assert pieces_of("def f(:") == pieces_of("\0") == ()
