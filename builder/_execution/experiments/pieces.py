"""Cuts a Python file into the pieces that can be shown, or altered, one by one."""

import ast
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from builder._syntax.comments import uncommented
from builder._syntax.languages import language_named

# Stands for a piece that is left out, so that the others keep their numbers. It is not shown.
NOTHING = "pass"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True, eq=False)
class Piece:
    """A function, the heading of a class, or another statement of a module or a class."""

    kind: Literal["function", "class", "import", "other"]
    # Its place among the file's pieces, which is the same in every version of the file.
    number: int
    # Lines of the file, counted from 0.
    rows: range
    source: str
    # The heading of the class that it stands in.
    owner: "Piece | None"
    names: tuple[str, ...]

    @property
    def symbol(self) -> str:
        return f"{self.owner.symbol}.{self.names[0]}" if self.owner else self.names[0]

    @cached_property
    def lines(self) -> dict[int, str]:
        """The lines that hold code, without comments, by their rows."""
        lines = uncommented(language_named("python", "piece.py"), self.source)
        return {row: line for row, line in zip(self.rows, lines, strict=True) if line is not None}

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines.values())


@lru_cache(maxsize=64)
def pieces_of(text: str) -> tuple[Piece, ...]:
    """Empty if the text does not parse."""
    pieces: list[Piece] = []
    if tree := parsed(text):
        _cut(tree.body, None, text.split("\n"), pieces)
    return tuple(pieces)


def parsed(text: str) -> ast.Module | None:
    """The text may be indented, as a method is. Its lines keep their numbers."""
    is_indented = text.startswith((" ", "\t"))
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"if True:\n{text}" if is_indented else text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return ast.increment_lineno(tree, -1) if is_indented else tree


def _cut(
    body: Sequence[ast.stmt], owner: Piece | None, lines: list[str], found: list[Piece]
) -> None:
    for node in body:
        rows = range(_first_row(node), node.end_lineno or node.lineno)
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or (found and rows.start < found[-1].rows.stop):
            continue
        if isinstance(node, ast.ClassDef):
            rows = range(rows.start, max(_first_row(node.body[0]), node.lineno))
        source = "\n".join(lines[rows.start : rows.stop])
        names = tuple(_bound_names(node))
        found.append(piece := Piece(_kind(node), len(found), rows, source, owner, names))
        if isinstance(node, ast.ClassDef):
            _cut(node.body, piece, lines, found)


def _first_row(node: ast.stmt) -> int:
    return min(int(each.lineno) for each in (node, *getattr(node, "decorator_list", ()))) - 1


def _kind(node: ast.stmt) -> Literal["function", "class", "import", "other"]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return "import"
    if isinstance(node, _FUNCTIONS):
        return "function"
    return "class" if isinstance(node, ast.ClassDef) else "other"


def _bound_names(node: ast.AST) -> Iterator[str]:
    """The names that a statement defines or fills, as `TABLE.pop(key)` does `TABLE`."""
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        yield node.name
    elif isinstance(node, ast.alias):
        yield (node.asname or node.name).partition(".")[0]
    elif isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.Attribute):
        yield from (*_bound_names(node.value), node.attr)
    else:
        for part in _naming_parts(node):
            yield from _bound_names(part)


def _naming_parts(node: ast.AST) -> Sequence[ast.AST]:
    match node:
        case ast.Assign(parts) | ast.Delete(parts) | ast.Tuple(parts):
            return parts
        case ast.AnnAssign(part) | ast.AugAssign(part) | ast.Subscript(part):
            return [part]
        case ast.Expr(ast.Call(ast.Attribute(part))):
            return [part]
    inner = ast.iter_child_nodes(node)
    return [each for each in inner if isinstance(each, ast.stmt | ast.ExceptHandler | ast.alias)]
