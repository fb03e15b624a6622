"""Finds the constants and classes that are declared around a function, by indentation alone."""

import re
from collections.abc import Iterator
from itertools import takewhile

from builder._syntax.lines import indentation, quoted_lines
from builder._syntax.outline import SourceFile, Span

MOST_LINES = 120
_LONGEST_LINE = 400
_DECLARES = re.compile(
    r"\s*(?:(?:(?:export|pub|public|private|static|final|sealed) )*"
    r"(?:class|struct|type|# *define) +(\w+)|(?:let!?|subject)\(:(\w+)\)"
    # In Go, a type follows the name.
    r"|(?:var |const |(?<=\t)(?!var |const |let ))(\w+) +[\w.*\[\]]+ += (?!.*;)"
    r"|(?:pub\(\w+\) )?(?:[\w<>\[\],.?*&]+ +)*?[$*]?(\w+)(?:\[\])?(?: *:[^=]+)? *:?=(?![=>]))"
)
_CONTINUES = re.compile(r"""[)\]}{"'`]|end\b|(?:public|protected|private):""")
_LOOP = re.compile(r"^\s*for\b|\.(?:forEach|each\w*|map)\b")


def declared_name(line: str) -> str:
    """What a line declares, or "". An import declares nothing that is worth showing."""
    declared = _DECLARES.match(line[:_LONGEST_LINE])
    if not declared or re.search(r"\b(?:require|import)\b", line):
        return ""
    return next(filter(None, declared.groups()))


def lines_in_scope(file: SourceFile, span: Span) -> Iterator[int]:
    """The lines that start a statement in a block around a span, the nearest first."""
    lines, quoted = file.lines, quoted_lines(file.text)
    for numbers in (range(span.start - 1, -1, -1), range(span.end, len(lines))):
        depth = len(indentation(lines[span.start]))
        for number in numbers:
            own = len(indentation(lines[number]))
            if own <= depth and lines[number].strip() and number not in quoted:
                # A directive stands at the margin, whatever block it is in.
                depth = depth if lines[number].startswith("#") else own
                yield number


def loop_around(file: SourceFile, span: Span) -> range:
    """The head of the loop that a span stands in, with any table of cases that it holds."""
    depth = len(indentation(file.lines[span.start]))
    outer = (n for n in lines_in_scope(file, span) if len(indentation(file.lines[n])) < depth)
    last = next(takewhile(lambda number: number < span.start, outer), None)
    if last is None:
        return range(0)
    first = last
    while first and _CONTINUES.match(file.lines[first].lstrip()):
        first = next(outer, 0)
    is_loop = _LOOP.search(f"{file.lines[first]} {file.lines[last]}")
    return range(first, last + 1) if is_loop else range(0)


def statement_at(file: SourceFile, start: int) -> str:
    lines, quoted = file.lines, quoted_lines(file.text)
    depth, end = len(indentation(lines[start])), start + 1
    while end < len(lines) and end - start <= MOST_LINES:
        line = lines[end]
        is_deeper = len(indentation(line)) > depth or not line.strip()
        closes = len(indentation(line)) == depth and _CONTINUES.match(line.lstrip())
        if not (end in quoted or is_deeper or closes):
            break
        end += 1
    return "\n".join(lines[start:end]).rstrip()
