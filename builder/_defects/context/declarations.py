"""Finds the constants and classes that are declared around a function, by indentation alone."""

import re
from collections.abc import Iterator

from builder._syntax.lines import indentation
from builder._syntax.outline import Span

MOST_LINES = 120
_LONGEST_LINE = 400
_DECLARES = re.compile(
    r"\s*(?:(?:export )?(?:class|struct|type|# *define) +(\w+)|(?:let!?|subject)\(:(\w+)\)"
    r"|(?:[\w<>\[\],.?*&]+ +)*?[$*]?(\w+)(?:\[\])?(?: *:[^=]+| [\w.*\[\]]+)? *:?=(?![=>]))"
)
_CONTINUES = re.compile(r"""[)\]}{"'`]|end\b""")


def declared_name(line: str) -> str:
    """What a line declares, or "". An import declares nothing that is worth showing."""
    declared = _DECLARES.match(line[:_LONGEST_LINE])
    if not declared or re.search(r"\b(?:require|import)\b", line):
        return ""
    return next(filter(None, declared.groups()))


def lines_in_scope(lines: list[str], span: Span) -> Iterator[int]:
    """The lines that start a statement in a block around a span, the nearest first."""
    for numbers in (range(span.start - 1, -1, -1), range(span.end, len(lines))):
        depth = len(indentation(lines[span.start]))
        for number in numbers:
            line = lines[number]
            own = len(indentation(line))
            # At the margin between two methods, a line is most likely part of a long string.
            is_code = own or not depth or re.match(r"\w+ \w|\w+\(|[@}]", line)
            if line.strip() and own <= depth and is_code:
                depth = own
                yield number


def statement_at(lines: list[str], start: int) -> str:
    depth, end = len(indentation(lines[start])), start + 1
    while end < len(lines):
        line, text = lines[end], "\n".join(lines[start:end])
        in_string = any(text.count(quote) % 2 for quote in ('"""', "'''", "`"))
        is_deeper = len(indentation(line)) > depth or not line.strip()
        closes = len(indentation(line)) == depth and _CONTINUES.match(line.lstrip())
        if end - start > MOST_LINES or not (in_string or is_deeper or closes):
            break
        end += 1
    return "\n".join(lines[start:end]).rstrip()
