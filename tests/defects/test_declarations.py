import pytest

from builder._defects.context.declarations import declared_name


@pytest.mark.parametrize(
    "line",
    [
        "LIMIT = 3",
        "LIMIT: dict[str, int] = {}",
        "const LIMIT = 3;",
        "export const LIMIT: number[] = [3];",
        "var LIMIT = 3",
        "var LIMIT int = 3",
        "\tLIMIT uint8 = 3",
        "\tLIMIT := 3",
        "    private static final int LIMIT = 3;",
        "static const char *LIMIT[] = {",
        "pub(crate) const LIMIT: usize = 3;",
        "    private const LIMIT = 3;",
        "#define LIMIT 3",
        "  let(:LIMIT) { 3 }",
    ],
)
def test_a_declaration_gives_its_name(line):
    assert declared_name(line) == "LIMIT"


@pytest.mark.parametrize("line", ["if (a == b) {", "const fs = require('fs');", "call(a)"])
def test_other_lines_declare_nothing(line):
    assert not declared_name(line)
