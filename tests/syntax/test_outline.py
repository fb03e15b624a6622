import textwrap

from hypothesis import given, settings
from hypothesis import strategies as st

from builder._syntax.comments import without_comments
from builder._syntax.languages import language_of
from builder._syntax.outline import SourceFile
from builder._syntax.tree import parse_function

PYTHON = language_of("a.py")
PIECES = [
    "def plain(a):\n    return a\n",
    "@wraps(\n    1,\n)\n@other\nasync def wrapped(\n    a,\n):\n    def inner():\n        pass\n",
    'TEXT = """\ndef quoted():\n    pass\nclass Quoted:\n"""\n',
    "if flag:\n    def chosen():\n        pass\n",
    "class Wide(\n    Base,\n):\n    def method(self):\n        pass\n",
    "class Outer:\n    size = 1\n    class Inner:\n        def deep(self):\n            pass\n",
    "# def commented():\n",
    "def noted():\n    pass\n    # Its own.\n\n# Not its own.\n    # Nor this.\n",
    'def odd():\n    mark = \'"""\'  # """\n    return """\\"""\n@text\n# text"""\n',
    "def ragged():\n    return [\n1, 2]\nimport late\n",
    "def joined():\n    return 1 + \\\n2\n",
]
piece = st.sampled_from(PIECES)
in_class = piece.map(lambda text: "class Box:\n    x = 1\n" + textwrap.indent(text, "    "))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(piece | in_class, min_size=1, max_size=4))
def test_indentation_finds_what_parsing_the_file_does(pieces):
    text = "".join(pieces)
    quick, whole = SourceFile(PYTHON, text), SourceFile(PYTHON, text)
    whole._has_landmarks = False
    everything = whole.outline(range(len(whole.lines)))
    for line in range(len(whole.lines)):
        outline = quick.outline([line])
        assert outline.innermost(line) == everything.innermost(line)
        assert (line in outline.inert) == (line in everything.inert)
    for name in ("inner", "method", "quoted", "Outer"):
        assert quick.functions_named(name) == whole.functions_named(name)


def test_comments_and_blank_lines_go_but_not_from_strings():
    code = 'def f():\n    """Doc."""\n    # é\n\n    return """a # b\n\nc"""  # why'
    assert without_comments(PYTHON, code) == 'def f():\n    return """a # b\n\nc"""'


def test_a_long_docstring_keeps_its_start_and_its_end():
    code = 'def f():\n    """One.\n    Two.\n    Three.\n    """\n    return 1'
    assert without_comments(PYTHON, code, 1) == 'def f():\n    """One.\n    """\n    return 1'


def test_offsets_count_characters():
    function = parse_function(PYTHON, 'def f(é):\n    return "本" + é')
    assert [leaf.text for leaf in function.leaves][-3:] == ['"本"', "+", "é"]


def test_a_function_that_nests_too_deeply_is_refused():
    assert parse_function(PYTHON, "def f():\n    return " + "1 + " * 3000 + "1") is None
