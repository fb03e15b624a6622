import random
import textwrap
import tomllib

import pytest

from builder._mutants import mutations, ranked, valid
from builder._mutants.oddities import oddities
from builder._mutants.operators import OPERATORS
from builder._syntax.languages import GRAMMARS, all_languages
from builder._syntax.tree import parse_function

LANGUAGES = {each.name: each for each in reversed(all_languages())}
FRAMES = {
    "python": ("def run(a, b):", ""),
    "ruby": ("def run(a, b)", "\nend"),
    "javascript": ("function run(a, b) {", "\n}"),
    "php": ("function run($a, $b) {", "\n}"),
    "go": ("func run(a int, b int) {", "\n}"),
    "rust": ("fn run(a: bool, b: bool) {", "\n}"),
}


def framed(language, body):
    opening, closing = FRAMES.get(language, ("int run(int a, int b) {", "\n}"))
    return f"{opening}\n{textwrap.indent(body, '    ')}{closing}"


@pytest.mark.parametrize(
    ("name", "example"), [(name, each) for name, it in OPERATORS.items() for each in it.EXAMPLES]
)
def test_an_operator_makes_just_what_its_examples_say(name, example):
    language, body, *results = example
    function = parse_function(LANGUAGES[language], framed(language, body))
    made = [each.result for each in mutations(function) if each.operator == name]
    assert made == [framed(language, each) for each in results]


@pytest.mark.parametrize("language", LANGUAGES)
def test_mutants_parse_in_every_language(language):
    examples = tomllib.loads((GRAMMARS / language / "examples.toml").read_text())["roles"]
    functions = [parse_function(LANGUAGES[language], each["code"].strip("\n")) for each in examples]
    made = [each for function in filter(None, functions) for each in mutations(function)]
    assert len({each.operator for each in made}) >= 2
    parsed = {e.result: parse_function(LANGUAGES[language], e.result) for e in made}
    assert [text for text, result in parsed.items() if not result or result.unparsed] == []


def test_a_forgotten_check_ranks_above_a_test_that_is_turned_round():
    body = "if a == b:\n    return 0\nreturn f(a)"
    made = mutations(parse_function(LANGUAGES["python"], framed("python", body)))
    for seed in range(20):
        order = [each.operator for each in ranked(made, random.Random(seed))]
        assert order.index("statement") < order.index("negation")


def test_no_valid_mutant_leaves_a_variable_unread():
    body = "limit = f(b)\nif a > limit:\n    return 0\nreturn a"
    function = parse_function(LANGUAGES["python"], framed("python", body))
    made = mutations(function)
    assert "statement" in {each.operator for each in made}
    assert all(each.result.count("limit") == 2 for each in valid(function, made))


@pytest.mark.parametrize(
    ("body", "odd"),
    [
        ("a = a.strip()\nreturn a", "a = a\n"),
        ("if a:\n    return 1\nif b:\n    return 7", "if a:\n        return 7"),
    ],
)
def test_no_valid_mutant_does_nothing_in_plain_sight(body, odd):
    function = parse_function(LANGUAGES["python"], framed("python", body))
    made = mutations(function)
    assert any(odd in each.result for each in made)
    assert not any(odd in each.result for each in valid(function, made))


@pytest.mark.parametrize(
    ("condition", "is_absurd"),
    [
        ("a >= len(b) and a + 1 < len(b)", True),
        ("a < b or a >= b", True),
        ("not a <= 3 and 3 > a", True),
        ("a == 1 and a == 2", True),
        ("a != 1 or a != 2", True),
        ("a is None and a.size", True),
        ("a or a[0]", True),
        ("a and not a", True),
        ("a > 0 and a < 5", False),
        ("a >= b and a <= b", False),
        ("a < b or a > b", False),
        ("a == 1 or a == 2", False),
        ("a is None or a.size", False),
        ("a and a[0]", False),
    ],
)
def test_a_condition_whose_parts_exclude_each_other_is_odd(condition, is_absurd):
    code = framed("python", f"if {condition}:\n    f(a, b)")
    assert oddities(parse_function(LANGUAGES["python"], code)) == is_absurd
