"""Finds constants: the patterns, tables and other values that are declared outside functions."""

import re
from collections.abc import Iterable, Iterator

import tree_sitter

from builder._syntax.outline import Outline, SourceFile, Span

_NAME_FIELDS = ("name", "left", "property", "declarator")


def constants_at(file: SourceFile, outline: Outline, lines: Iterable[int]) -> Iterator[Span]:
    """Those that hold one of these lines, and no function."""
    wanted = {line for line in lines if not outline.innermost(line)}
    if not wanted - outline.inert:
        return
    settings = file.language.settings
    functions = file.outline(range(len(file.lines))).spans
    taken = {row for span in functions for row in range(span.start, span.end)}
    pending: list[tuple[tree_sitter.Node, list[str]]] = [(file.language.parse(file.text), [])]
    while pending:
        node, owners = pending.pop()
        end = node.end_point
        rows = range(node.start_point.row, end.row + (end.column > 0))
        if wanted.isdisjoint(rows):
            continue
        if node.type not in settings.constants:
            name = node.child_by_field_name("name")
            inner = [*owners, name.text.decode()] if name and name.text else owners
            pending += [(child, inner) for child in node.named_children]
        elif taken.isdisjoint(rows) and rows.start not in outline.inert:
            taken.update(rows)
            if declared := _name(node):
                symbol = settings.separator.join([*owners, declared])
                yield Span(symbol, declared, rows.start, rows.stop, is_test=False)


def _name(node: tree_sitter.Node) -> str:
    """Where the grammar has no field for it, the word before the equals sign."""
    while inner := next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None):
        node = inner
    found = re.search(r"([$#\w]+)\s*(?:=|\Z)", (node.text or b"").decode())
    return found[1] if found else ""
