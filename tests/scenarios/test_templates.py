import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder._scenarios.dialects import dialect_of
from builder._scenarios.edits import MOST_HOLES, Editor
from builder._scenarios.templates import Template


def template(body, path="a.py", signatures=None):
    return Template(dialect_of(path), (), body, signatures or {})


@pytest.mark.parametrize("path", ["a.py", "a.js"])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.sampled_from("a'\"`\\${}\n\r\t\0\x1b\u2028é😀 ")))
def test_a_quoted_string_reads_back_as_itself(path, value):
    [slot] = template(f"show({dialect_of(path).quoted(value)})", path).slots
    assert slot.parts == (value,)


def test_keys_and_named_modes_are_not_varied():
    found = template('show(f({"key": "v"}, [1, 2], -3, True, mode="strict", names=["table"]))')
    assert [(slot.kind, slot.parts) for slot in found.slots] == [
        ("text", ("v",)),
        ("list", ("1", "2")),
        ("number", ("-3",)),
        ("truth", ("True",)),
    ]


def test_a_grid_reads_as_a_parametrised_test():
    found = template(
        'width = 4\nshow(wrap("{a", width, 0))', signatures={"wrap": ["t", "w", "gap"]}
    )
    design = found.original.with_slot(0, [("4", "5")]).with_slot(2, [("0", "1")])
    assert design.with_slot(1, [("{",), ("a", "\n"), ("", "b")]).text == (
        '@pytest.mark.parametrize("width", [4, 5])\n'
        '@pytest.mark.parametrize("part1", ["a", "\\n"])\n'
        '@pytest.mark.parametrize("part2", ["", "b"])\n'
        '@pytest.mark.parametrize("gap", [0, 1])\n'
        "def test_wrap(width, part1, part2, gap):\n"
        '    show(wrap(f"{{{part1}{part2}", width, gap))'
    )


def test_a_javascript_grid_cannot_be_broken_by_its_text():
    design = template("show(f('x'));", "a.js").original.with_slot(0, [("`${",), ("a", "'")])
    assert design.text == (
        "test.each(combinations({\n"
        "  part1: ['a', \"'\"],\n"
        "}))('result', ({ part1 }) => {\n"
        "  show(f(`\\`\\${${part1}`));\n"
        "});"
    )


@pytest.mark.parametrize("seed", range(30))
def test_a_grown_grid_is_valid_code_and_holds_each_of_its_cells(seed):
    source = random.Random(seed)
    found = template('size = 3\nshow(("a{b}, \\\\c\\n\'d\\"", [1, "x", None], size, 0.5, False))')
    editor = Editor(source, ["{", "\\", '"'])
    grid = editor.grown(editor.grown(found.original, 100), 3000)
    assert 1 < grid.cells <= 3000
    assert len(grid.holes) <= MOST_HOLES
    cell = [source.randrange(size) for size in grid.shape]
    values = {name: eval(column[n]) for (name, column), n in zip(grid.columns, cell, strict=True)}
    shown = []
    exec(grid.body, {"show": shown.append} | values)
    exec(grid.keeping([[n] for n in cell]).body, {"show": shown.append})
    assert shown[0] == shown[1]
