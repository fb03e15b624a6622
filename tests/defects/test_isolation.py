import gc

import pytest

from builder._defects import isolate
from builder._fixes import judge
from builder._syntax.lines import apply_edits
from tests.support.commits import MemoryHistory
from tests.support.questions import mined

PATH = "shop/cart.py"
CART = """\
import math

LIMIT = 10


def size(items):
    count = len(items)
    return count + 1


def half(items):
    return size(items) // 2


def greet(name):
    return name.title()
"""


def isolated(*replacements, message="Fix a bug"):
    after = CART
    for old, new in replacements:
        assert old in after
        after = after.replace(old, new)
    return MemoryHistory({PATH: CART}, {PATH: after}, message).isolate()


@pytest.mark.parametrize(
    ("replacements", "reason"),
    [
        ([("LIMIT = 10", "LIMIT = 11")], "outside_function"),
        ([("LIMIT = 10", "LIMIT = 11"), ("count + 1", "count")], "outside_function"),
        ([("import math", "import math, os")], "imports_only"),
        ([("def greet", "def hail")], "adds_or_removes_functions"),
        ([("greet(name)", "greet(name, loud=False)")], "new_parameter"),
        ([("count + 1", "count"), (".title()", ".upper()")], "tangled"),
        ([("count + 1", "count +")], "unparsable"),
        ([("    return count", "    count += 1\n" * 50 + "    return count")], "change_too_large"),
        ([("LIMIT = 10", "LIMIT  =  10")], "no_behaviour_change"),
    ],
)
def test_drops(replacements, reason):
    result = isolated(*replacements)
    assert (result.dropped, result.harmless) == (reason, reason == "no_behaviour_change")


def test_a_fix_in_two_related_functions_is_one_defect():
    defect = isolated(("count + 1", "count"), ("// 2", "// 2 + 1")).defect
    assert [(site.symbol, site.lines) for site in defect.sites] == [("size", (8,)), ("half", (12,))]


@pytest.mark.parametrize("other", [("// 2", "// 2 + 1"), (".title()", ".upper()")])
def test_no_tree_is_left_for_the_garbage_collector(other):
    replacements = ("count + 1", "count"), other
    isolated(*replacements)  # First use loads the grammar.
    gc.collect()
    gc.disable()
    try:
        isolated(*replacements)
        assert gc.collect() == 0
    finally:
        gc.enable()


def test_clean_up_beside_a_fix_is_left_out_of_its_edits():
    defect = isolated(
        ("count + 1", "count  # No header row."),
        ("count", "total"),
        ("len(items)", "len( items )"),
        ("name.title()", "(name.title())"),
    ).defect
    assert (defect.lines, defect.other_sites) == ((8,), ())
    fixed = apply_edits(defect.before.split("\n"), defect.edits)
    assert fixed == ["def size(items):", "    count = len(items)", "    return count"]
    assert "total" in defect.after


def test_a_new_helper_may_come_with_the_fix():
    helper = "def rows(n):\n    return max(n, LEAST)\n\n\nLEAST = 1\n\n\ndef half"
    defect = isolated(("count + 1", "rows(count)"), ("def half", helper)).defect
    assert (defect.symbol, defect.evidence) == ("size", ("adds_definitions",))


def test_lines_that_are_only_indented_are_not_at_fault():
    code = "def send(queue, item):\n    item.seal()\n    queue.put(item)\n"
    assert mined(code, "    queue.put", "    if queue:\n        queue.put")[0].lines == (2,)


def test_the_fingerprint_ignores_context_and_mirrors_an_undoing():
    fixed = CART.replace("count + 1", "count")
    fix = MemoryHistory({PATH: CART}, {PATH: fixed}).isolate().defect
    undo = MemoryHistory({PATH: fixed}, {PATH: CART}).isolate().defect
    old_branch = CART.replace("len(items)", "len(list(items))")
    backport = mined(old_branch, "count + 1", "count", path="old/cart.py")[0]
    assert backport.fingerprint == fix.fingerprint
    assert backport.id != fix.id
    assert undo.fingerprint == fix.fingerprint[10:] + fix.fingerprint[:10]


def regression_tests(path, before, after):
    return mined(CART, "count + 1", "count", others={path: before}, added={path: after})[0].tests


def test_a_long_test_is_cut_down_to_what_is_new_and_what_that_needs():
    before = "def test_size():\n    cart = [1]\n    other = 2\n" + "    assert other\n" * 40
    (test,) = regression_tests(
        "tests/test_cart.py", before, before + "    assert size(cart) == 1\n"
    )
    assert test.text == "def test_size():\n    cart = [1]\n    assert size(cart) == 1"
    assert (test.added, test.is_whole) == ((2,), False)


def test_a_case_added_to_a_fixture_serves_as_the_test():
    (test,) = regression_tests("tests/cases.txt", "[] -> 0\n", "[] -> 0\n[1, 2] -> 2\n")
    assert (test.name, test.text) == ("", "[1, 2] -> 2")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("int end = -1;", "int end;"),
        ("use(text.length());", "int size = text.length();\n    use(size);"),
        ("int size = text.length();\n    use(size);", "use(text.length());"),
        ("use(count);", "// Mine.\n    use(this.count);"),
        ("use('+');", "use(PLUS);"),
        ("use(count);", "use(this.count);"),
        ("int end = read();", "int end;\n    try {\n      end = read();\n    } finally {}"),
    ],
)
def test_a_line_that_is_rewritten_to_the_same_effect_is_not_at_fault(old, new):
    code = "class A {{\nchar PLUS = '+';\n  int f() {{\n    {}\n    go();\n    {}\n  }}\n}}\n"
    before, after = code.format(old, "return limit + 1;"), code.format(new, "return limit;")
    lines = MemoryHistory({"A.java": before}, {"A.java": after}).isolate().defect.lines
    assert lines == (6 + old.count("\n"),)


def test_a_closing_bracket_is_not_at_fault():
    code = "class A {\n  void f() {\n    if (odd) {\n      return;\n    }\n    go();\n  }\n}\n"
    after = code.replace("    if (odd) {\n      return;\n    }\n", "")
    assert MemoryHistory({"A.java": code}, {"A.java": after}).isolate().defect.lines == (3, 4)


def test_a_word_that_opens_a_block_is_behaviour():
    code = "def read(io)\n  io.each\nrescue\n  0\nelse\n  io.close\nend\n"
    after = code.replace("else", "ensure").replace("each", "call")
    defect = MemoryHistory({"a.rb": code}, {"a.rb": after}).isolate().defect
    assert apply_edits(defect.before.split("\n"), defect.edits) == defect.after.split("\n")


@pytest.mark.parametrize(
    "body",
    [
        "* wip\n\n* Fix wrong size when the cart is empty\n\n* review",
        "* Add a failing test\n\n* Fix wrong size when the cart is empty",
        "The size was wrong when the cart is empty.\n\nFixes #11",
    ],
)
def test_a_squashed_merge_without_a_test_is_kept_on_the_word_of_its_body(body):
    fixed = CART.replace("count + 1", "count")
    history = MemoryHistory({PATH: CART}, {PATH: fixed}, f"Cart (#12)\n\n{body}")
    verdict = judge(history.commit, history)
    assert verdict.is_fix
    assert isolate(history.commit, history, "shop", verdict.probability).defect
