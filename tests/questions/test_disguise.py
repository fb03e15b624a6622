"""A local keeps its name wherever something reaches it that a renaming would leave behind."""

import re

import pytest

from builder._questions.disguise import Disguise
from tests.support.questions import parsed

FRAMES = {
    "py": "def f(a):\n    size = a\n    {}\n",
    "js": "function f(a) {{\n  const size = a;\n  {}\n}}",
    "ts": "function f(a: number) {{\n  const size = a;\n  {}\n}}",
    "rs": "fn f(a: u8) {{\n    let size = a;\n    {}\n}}",
    "go": "func f(a int) any {{\n\tsize := a\n\t{}\n}}",
    "rb": "def f(a)\n  size = a\n  {}\nend",
    "php": "function f($a) {{\n  $size = $a;\n  {}\n}}",
    "c": "int f(int a) {{\n  int size = a;\n  {}\n}}",
    "cpp": "int f(int a) {{\n  int size = a;\n  {}\n}}",
    "cs": "object F(int a) {{\n  var size = a;\n  {}\n}}",
    "java": "Object f(int a) {{\n  int size = a;\n  {}\n}}",
}


def disguised(extension, line):
    function = parsed(FRAMES[extension].format(line), f"sample.{extension}")
    assert not function.unparsed
    return Disguise([function], set(), 0).function(function)


@pytest.mark.parametrize(
    ("extension", "line"),
    [
        ("py", 'return "%(size)d" % locals()'),
        ("py", 'return "{size}".format(**vars())'),
        ("py", 'return eval("size")'),
        ("py", 'return f"{size=}"'),
        ("py", "class Box:\n        size = 1\n    return Box.size"),
        ("py", "from box import size\n    return size"),
        ("py", "def size():\n        pass\n    return size"),
        ("py", "match a:\n        case Box(size=1):\n            return size"),
        ("js", "return { size };"),
        ("js", "return eval('size');"),
        ("ts", "return { size };"),
        ("rs", 'format!("{size}")'),
        ("rs", 'format!("{:size$}", a)'),
        ("rs", "record!(size = size)"),
        ("rs", "stringify!(size)"),
        ("rs", "Box { size }"),
        ("rb", "box(size:)"),
        ("rb", "template.result(binding)"),
        ("php", "return compact('size');"),
        ("c", "CHECK(a);\n  return size;"),
        ("cpp", "CLEAN_UP;\n  return size;"),
        ("cs", "return new { size };"),
        ("cs", "return nameof(size);"),
    ],
)
def test_a_name_that_is_spelled_out_stays(extension, line):
    assert "extent" not in disguised(extension, line)


@pytest.mark.parametrize(
    ("extension", "line"),
    [
        ("py", 'return f"{NAME:>{NAME}}", box(size=NAME), vars(a)'),
        ("js", "return { size: `${NAME}` };"),
        ("ts", "return `${NAME}`;"),
        ("rs", "Box { size: NAME }"),
        ("go", "return Box{size: NAME}"),
        ("rb", 'box(size: "#{NAME}")'),
        ("php", 'return box(size: "$NAME {$NAME} $NAME[0]");'),
        ("c", "return box(NAME).size;"),
        ("cpp", "return [NAME] { return NAME; }();"),
        ("cs", 'return Box(size: $"{NAME}");'),
        ("java", "return this.size + NAME;"),
    ],
)
def test_a_renaming_reaches_into_strings_and_spares_keys(extension, line):
    text = disguised(extension, line.replace("NAME", "size"))
    assert line.replace("NAME", "extent") in text
    assert re.search(r"extent :?= \$?a", text)
