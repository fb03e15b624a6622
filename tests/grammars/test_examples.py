"""Runs every language's examples.toml. docs/languages.md describes the format."""

import tomllib

import pytest

from builder._syntax.languages import GRAMMARS, all_languages, file_role, language_of
from builder._syntax.outline import SourceFile
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import parse_function
from tests.support.commits import MemoryHistory

EXAMPLES = {
    file.parent.name: tomllib.loads(file.read_text(encoding="utf-8"))
    for file in sorted(GRAMMARS.glob("*/examples.toml"))
}


def examples(kind):
    return [
        pytest.param(name, example, id=f"{name}-{example.get('title', number)}")
        for name, tables in EXAMPLES.items()
        for number, example in enumerate(tables.get(kind, []))
    ]


@pytest.mark.parametrize("language", all_languages(), ids=lambda each: each.grammar.extensions[0])
def test_every_language_has_working_queries_and_examples_of_each_kind(language):
    assert language.outline_query.pattern_count
    assert language.roles.by_type and language.roles.blocks
    assert set(EXAMPLES[language.name]) == {"paths", "outline", "roles", "change"}


@pytest.mark.parametrize("name", EXAMPLES)
def test_paths(name):
    expected = EXAMPLES[name]["paths"]
    assert {path: file_role(path) for path in expected} == expected


@pytest.mark.parametrize(("name", "example"), examples("outline"))
def test_outline(name, example):
    language = language_of(example["path"], example["code"])
    file = SourceFile(language, example["code"])
    spans = file.outline(range(len(file.lines))).spans
    functions = [span for span in spans if not span.is_test]
    assert language.name == name
    assert [span.symbol for span in functions] == example.get("functions", [])
    assert [span.name for span in spans if span.is_test] == example.get("tests", [])
    for span in functions:
        assert not parse_function(language, file.text_of(span)).unparsed, span.symbol


@pytest.mark.parametrize(("name", "example"), examples("roles"))
def test_roles(name, example):
    function = parse_function(language_of(example["path"], example["code"]), example["code"])
    found = {role: [node.text for node in function.find(role)] for role in example["expect"]}
    assert found == example["expect"]
    assert [local.name for local in scopes_of(function).locals] == example["locals"]


@pytest.mark.parametrize(("name", "example"), examples("change"))
def test_change(name, example):
    before = after = example["code"]
    for old, new in example["replace"]:
        assert old in after
        after = after.replace(old, new)
    result = MemoryHistory({example["path"]: before}, {example["path"]: after}).isolate()
    assert result.dropped == example.get("dropped", "")
    if defect := result.defect:
        lines = [before.split("\n")[number - 1].strip() for number in defect.lines]
        expected = (name, example["symbol"], example["kind"], example["lines"])
        assert (defect.language, defect.symbol, defect.kind, lines) == expected
