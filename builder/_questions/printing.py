"""The one renderer of code, lines and patches, so that no option looks unlike the others."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from builder._records import Edit
from builder._syntax.lines import indentation, quoted_lines

_DOCSTRING = re.compile(r"""(?s)(?<=:\n) +r?("{3}|'{3}).*?\1""")


def margin_of(lines: Sequence[str]) -> str:
    """The indentation to take off a function. Long strings may stand further left."""
    return indentation(lines[0]) if lines else ""


def dedented(code: str) -> str:
    """White space within a long string is data, and stays."""
    lines = code.split("\n")
    margin = margin_of(lines)
    data = quoted_lines(_DOCSTRING.sub(lambda found: "\n" * found[0].count("\n"), code))
    own = (line for n, line in enumerate(lines) if n not in data and line[:1] != "#")
    # A line further left may be within a kind of string that was not recognised.
    if not all(line.startswith(margin) or not line.strip() for line in own):
        return code
    lines = [line if n in data else line.removeprefix(margin) for n, line in enumerate(lines)]
    return "\n".join(line if n + 1 in data else line.rstrip() for n, line in enumerate(lines))


def fenced(text: str, language: str = "") -> str:
    """A code block that no run of backticks inside it can end."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def quoted(code: str) -> str:
    """Code within a sentence, on one line."""
    code = re.sub(r"(?<=[(\[]) | (?=[)\]])", "", " ".join(code.split()))
    code = code if len(code) <= 90 else code[:85] + " ..."
    return f"`` {code} ``" if "`" in code else f"`{code}`"


def title(symbol: str, path: str) -> str:
    return f"`{symbol}` in {PurePosixPath(path).name}"


def numbered(code: str, first: int) -> str:
    lines = dedented(code).split("\n")
    width = len(str(first + len(lines)))
    return "\n".join(
        f"{n:>{width}} | {line}" if line else f"{n:>{width}} |"
        for n, line in enumerate(lines, first)
    )


def patch(lines: Sequence[str], edits: Sequence[Edit], first: int) -> str:
    """Edits to a function whose first line has the number `first`."""
    if len(edits) == 1 and (insertion := _lone_insertion(lines, edits[0], first)):
        return insertion
    margin = margin_of(lines)
    printed = []
    for edit in edits:
        if edit.start == edit.end and edit.start:
            heading, rows = f"after line {first + edit.start - 1}:", [(" ", lines[edit.start - 1])]
        else:
            heading = f"line {first + edit.start}:"
            rows = [("-", line) for line in lines[edit.start : edit.end]]
        rows += [("+", line) for line in edit.added]
        printed += [
            heading,
            *(f"{mark} {line.removeprefix(margin)}".rstrip() for mark, line in rows),
        ]
    return "\n".join(printed)


def _lone_insertion(lines: Sequence[str], edit: Edit, first: int) -> str:
    """Placed by numbers alone, so that only the code can show whether the place is right."""
    depth = margin_of(edit.added)
    above = takewhile(lambda n: lines[n].startswith(depth), range(edit.start - 1, 0, -1))
    peers = [n for n in (*above, edit.start) if n < len(lines) and indentation(lines[n]) == depth]
    if edit.start != edit.end or not peers:
        return ""
    heading = f"after line {first + edit.start - 1}, indented like line {first + peers[0]}:"
    return "\n".join([heading, *(f"+ {line.removeprefix(depth)}".rstrip() for line in edit.added)])
