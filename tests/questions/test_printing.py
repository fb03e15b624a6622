import ast
import random

import pytest

from builder._questions.printing import dedented


@pytest.mark.parametrize("seed", range(20))
def test_no_string_changes_its_value_when_a_method_is_dedented(seed):
    source = random.Random(seed)
    rows = [" " * source.randrange(10) + "a" + " " * source.randrange(3) for _ in range(5)]
    value = "\n".join(rows)
    shown = dedented(f'    def test(self):\n        text = """{value}"""\n        check(text)')
    assert shown.startswith("def test(self):\n    text")
    assert ast.parse(shown).body[0].body[0].value.value == value


def test_a_docstring_moves_with_its_function():
    code = '    def f():\n        """One.\n\n        Two.\n        """\n        return 1'
    assert dedented(code) == 'def f():\n    """One.\n\n    Two.\n    """\n    return 1'


def test_code_around_an_unknown_kind_of_string_stays_where_it_is():
    code = '    void Test() {\n        Read(@"a:\n  b:\n    c: 1");\n    }'
    assert dedented(code) == code
