"""Makes a suite of short tests: the fix's own, and others that stand beside it."""

import ast
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from builder._execution.experiments.pieces import Piece, parsed, pieces_of
from builder._records import Edit, RegressionTest
from builder._syntax.comments import without_comments
from builder._syntax.languages import language_named
from builder._syntax.lines import apply_edits

_TEST_CHARACTERS = 900
_CHECKS = (ast.Assert, ast.Expr, ast.For, ast.With)


@dataclass(frozen=True)
class Test:
    text: str
    # The one case that runs, as in "[3-True]", if the test has parameters.
    parameters: str = ""


@dataclass(frozen=True)
class Suite:
    path: str
    # The file's text, with the tests in place of the class's or the module's own.
    text: str
    # As pytest names them.
    cases: tuple[str, ...]


class TestFile:
    def __init__(self, text: str, test: RegressionTest, case: str) -> None:
        self._text, self._path = text, test.path
        name, bracket, parameters = case.partition("[")
        self._prefix = name.rpartition("::")[0]
        shown = without_comments(language_named("python", test.path), test.text)
        self.regression = Test(shown, bracket + parameters)
        functions = [piece for piece in pieces_of(text) if piece.kind == "function"]
        owners = [piece.owner for piece in functions if piece.symbol == test.name]
        self._tests = [p for p in functions if p.owner in owners and p.names[0].startswith("test")]

    def neighbours(self, most: int, source: random.Random) -> list[Test]:
        """A sample of the other tests. Some may need what a part before them did."""
        plain = [piece for piece in self._tests if piece.text.lstrip().startswith("def ")]
        bodies = {text.partition("\n")[2]: text for piece in plain for text in _parts(piece)}
        texts = [text for body, text in bodies.items() if body not in self.regression.text]
        return [Test(text) for text in source.sample(texts, min(most, len(texts)))]

    def suite(self, tests: Sequence[Test]) -> Suite:
        """The tests are numbered, since a name may tell of the fix."""
        texts, cases = [], []
        for number, test in enumerate(tests, 1):
            texts.append(re.sub(r"\bdef \w+", f"def test_{number:02}", test.text, count=1))
            cases.append(f"{self._prefix}::test_{number:02}{test.parameters}")
        edits = [
            Edit(
                piece.rows.start, piece.rows.stop, tuple(texts) if piece is self._tests[-1] else ()
            )
            for piece in self._tests
        ]
        return Suite(self._path, "\n".join(apply_edits(self._text.split("\n"), edits)), (*cases,))


def _parts(test: Piece) -> Iterator[str]:
    """A short test whole, or each check of a long one with the statements that lead up to it."""
    if len(test.text) <= _TEST_CHARACTERS:
        yield test.text
        return
    lines, tree = test.text.split("\n"), parsed(test.text)
    if tree is None:
        return
    function = next(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    start = function.body[0].lineno - 1
    heading = lines[:start]
    for statement in function.body:
        if isinstance(statement, _CHECKS) and statement.end_lineno:
            text = "\n".join([*heading, *lines[start : statement.end_lineno]])
            start = statement.end_lineno
            if len(text) <= _TEST_CHARACTERS and parsed(text):
                yield text
