"""A forecast is the table that running its scenario gives."""

import json
import random
import shutil
import subprocess
from itertools import product

import numpy as np
import pytest

from builder._scenarios import diagram
from builder._scenarios.comparisons import Comparison
from builder._scenarios.dialects import dialect_of
from builder._scenarios.probes import forecasts
from builder._scenarios.templates import Design, Template

MARKS = ("", ".", "/", "a", "é\\")
# Each forgets something that the other keeps, and the fix refuses some texts.
PYTHON = (
    "def tidy(text, upper):\n return text.replace('/.', '/').strip('/')",
    "def tidy(text, upper):\n int('..' in text and 'x')\n return text.replace('//', '/')",
)
JAVASCRIPT = (
    "const tidy = (text) => text.replaceAll('/.', '/');",
    "const tidy = (text) => text.includes('..') ? null.x : text.replaceAll('//', '/');",
)


def in_python(version, design):
    shown, names = [], list(design.names.values())
    scope = {"show": lambda value: shown.append(repr(value))}
    exec(f"{version}\n{design.template.dialect.function('cell', names, design.body)}", scope)
    for values in product(*([eval(each) for each in column] for _, column in design.columns)):
        try:
            scope["cell"](*values)
        except ValueError:
            shown.append("raises ValueError")
    return shown


def in_node(version, design):
    loops = " ".join(f"for (const {n} of [{', '.join(values)}])" for n, values in design.columns)
    script = f"""
    const {{ inspect, isDeepStrictEqual }} = require('util'), shown = [];
    const show = (value) => shown.push(inspect(value));
    {version}
    {loops} try {{ {design.body} }} catch {{ shown.push('throws TypeError'); }}
    console.log(JSON.stringify(shown));"""
    ran = subprocess.run(["node"], input=script, text=True, capture_output=True, check=True)
    return json.loads(ran.stdout)


def compared(run, versions, design):
    texts, results = np.unique([run(each, design) for each in versions], return_inverse=True)
    return Comparison(design, texts.tolist(), results.reshape(2, *design.shape), 1)


def base(path, body):
    template = Template(dialect_of(path), (), body, {})
    return Design(template, ((("b/",), MARKS, MARKS, MARKS[1:]), *template.original.slots[1:]))


def agreeing(run, versions, design):
    found = list(forecasts(compared(run, versions, design), random.Random(0)))
    for each in found:
        assert np.array_equal(each.table, compared(run, versions, each.design).table)
        assert each.table.any()
    return [each.design.body.split("\n")[-1] for each in found]


@pytest.mark.parametrize(
    "body",
    [
        'show(tidy("x", upper=True))',
        'text = "x"\nresult = tidy(text, upper=False)\nshow(result)',
        'first = []\nfirst.append("x")\nshow(tidy(first.pop(), upper=False))',
    ],
)
def test_in_python(body):
    endings = agreeing(in_python, PYTHON, base("test_a.py", body))
    assert endings[0] == "show(expected in result)"
    assert "==" in endings[-1]


@pytest.mark.skipif(not shutil.which("node"), reason="Node is missing")
@pytest.mark.parametrize(
    ("value", "endings"),
    [
        ("tidy({ text }.text)", ["show(first === second);", "show(result.includes(expected));"]),
        ("[...tidy(text)]", ["show(isDeepStrictEqual(first, second));"]),
    ],
)
def test_in_javascript(value, endings):
    design = base("a.test.js", f"const text = 'x';\nshow({value});")
    assert sorted({*agreeing(in_node, JAVASCRIPT, design)}) == endings


def test_a_bug_that_only_raises_gives_none():
    versions = (PYTHON[1].replace("'..'", "'//'"), PYTHON[1])
    assert not any(
        "in result" in each
        for each in agreeing(in_python, versions, base("test_a.py", 'show(tidy("x", 1))'))
    )


def test_an_order_of_holes_alone_makes_no_table_hard():
    values = np.arange(4**3)
    same = np.equal.outer(values, values).reshape([4] * 6)
    assert diagram.difficulty(same) > 100
    assert diagram.hardness(same) == 10
