"""Finds constants: the patterns, tables and other values that are declared outside functions."""

from collections.abc import Iterable, Iterator

import tree_sitter

from builder._syntax.outline import Outline, SourceFile, Span


def constants_at(file: SourceFile, outline: Outline, lines: Iterable[int]) -> Iterator[Span]:
    """Those that hold one of these lines, and no function."""
    # Mining imports no context unless it builds items.
    from builder._defects.context.declarations import declared_name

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
            if declared := declared_name(file.lines[rows.start]):
                symbol = settings.separator.join([*owners, declared])
                yield Span(symbol, declared, rows.start, rows.stop, is_test=False)
