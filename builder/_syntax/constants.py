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
    taken: set[int] = set()
    pending: list[tuple[tree_sitter.Node, list[str]]] = [(file.tree(wanted), [])]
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
        elif taken.isdisjoint(rows) and rows.start not in outline.inert and _is_bare(file, rows):
            taken.update(rows)
            if declared := _name(node):
                symbol = settings.separator.join([*owners, declared])
                yield Span(symbol, declared, rows.start, rows.stop, is_test=False)


def _is_bare(file: SourceFile, rows: range) -> bool:
    return not any(s.start < rows.stop and rows.start < s.end for s in file.outline(rows).spans)


def _name(node: tree_sitter.Node) -> str:
    """Where the grammar has no field for it, the word before the equals sign."""
    while inner := next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None):
        node = inner
    found = re.search(r"([$#\w]+)\s*(?:=|\Z)", (node.text or b"").decode())
    return found[1] if found else ""
