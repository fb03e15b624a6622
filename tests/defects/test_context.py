from pathlib import Path

import pytest

from builder._defects.context.project import _nearest_first
from tests.support.questions import mined

PRICING = """
def line_price(line):
    return round_cents(line.price) + os.get_rate() + line.get(1)


def unrelated():
    pass
"""
OTHERS = {
    "shop/money.py": "def round_cents(x):\n    return x\n\ndef add_tax(x):\n    return x\n",
    "shop/rates.py": "def get_rate():\n    pass\n\ndef get(x):\n    pass\n",
    "shop/order.py": "def total(x):\n    return ship_cost(line_price(x))\n"
    "\ndef ship_cost(x):\n    pass\n",
    "tests/test_order.py": "def test_it():\n    line_price(1)\n",
}


def test_callers_and_callees_are_found_across_files_and_strangers_are_not():
    _, context = mined(PRICING, "line.price", "add_tax(line.price)", others=OTHERS)
    assert [(each.relation, each.path, each.symbol) for each in context.definitions] == [
        ("callee", "shop/money.py", "round_cents"),
        ("caller", "shop/order.py", "total"),
        ("sibling", "shop/order.py", "ship_cost"),
        ("neighbour", "shop/sample.py", "unrelated"),
        ("added", "shop/money.py", "add_tax"),
    ]


@pytest.mark.parametrize(
    ("suffix", "code", "definition"),
    [
        (
            "py",
            "from shop.util import to_text\n\ndef f(x):\n    return to_text(x) + 1\n",
            "def to_text(x):\n    pass\n",
        ),
        (
            "js",
            "import { to_text } from './util.js';\nfunction f(x) {\n  return to_text(x) + 1;\n}\n",
            "export function to_text(x) {}\n",
        ),
        (
            "rs",
            "use crate::util::to_text;\nfn f(x: u8) -> u8 {\n    to_text(x) + 1\n}\n",
            "pub fn to_text(x: u8) {}\n",
        ),
    ],
)
@pytest.mark.parametrize("homes", [["other", "util"], ["other"]])
def test_an_imported_name_is_sought_only_where_it_is_imported_from(suffix, code, definition, homes):
    others = {f"shop/{home}.{suffix}": definition for home in homes}
    _, context = mined(code, "+ 1", "+ 2", path=f"shop/use.{suffix}", others=others)
    found = [Path(each.path).stem for each in context.definitions if each.relation == "callee"]
    assert found == homes[1:]


def test_an_overload_is_chosen_by_its_number_of_arguments():
    code = """
    class Cart {
      int size(int a) { return a; }
      int size(int a, int b) { return a + b; }
      int twice() { return size(1, 2) * 3; }
    }
    """
    _, context = mined(code, "* 3", "* 2", path="src/Cart.java")
    assert [each.start_line for each in context.definitions if each.relation == "callee"] == [3]


def test_files_are_searched_from_the_nearest_folder_outwards():
    paths = ["a/b/c/x.py", "a/b/x.py", "a/b.py", "a/b0/x.py", "a/x.py", "a.py", "a0/x.py"]
    assert list(_nearest_first(reversed(paths), "a/b/x.py")) == paths
    assert list(_nearest_first(paths, "a.py")) == sorted(paths)


@pytest.mark.parametrize(
    ("path", "code", "other"),
    [
        ("a/use.py", "def f(x):\n    return type(x) + 1\n", "class Use:\n  def type(self): pass\n"),
        (
            "a/use.py",
            "def f(x):\n    return x.to_text() + 1\n",
            "class Stranger:\n    def to_text(self):\n        pass\n",
        ),
        (
            "a/Use.java",
            "class Use {\n  Tree t;\n  int f(Map m) {\n    return m.getSize() + 1;\n  }\n}\n",
            "class Tree {\n  int getSize() { return 0; }\n}\n",
        ),
    ],
    ids=["a method for a built-in", "of a class that is never named", "of another declared type"],
)
def test_a_namesake_is_no_callee(path, code, other):
    others = {f"a/Tree{Path(path).suffix}": other}
    _, context = mined(code, "+ 1", "+ 2", path=path, others=others)
    assert not [each for each in context.definitions if each.relation == "callee"]
