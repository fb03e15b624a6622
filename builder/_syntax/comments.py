"""Takes the comments and blank lines out of a piece of code."""

from functools import lru_cache

from builder._syntax.frames import Frame, framed
from builder._syntax.languages import Language

# Marks where a comment stood. Source text with a NUL in it is never parsed.
_GAP = b"\0"


@lru_cache(maxsize=8)
def uncommented(language: Language, text: str, docstring_lines: int = 0) -> list[str | None]:
    """Each line without its comments, or None if it holds no code.

    A docstring keeps its first `docstring_lines` lines and its last; with 0, none.
    """
    frame = framed(language, text)
    opening, closing, captures = frame.opening, frame.closing, frame.captures
    spans = [(node.start_byte, node.end_byte) for node in captures.get("comment", [])]
    for node in captures.get("docstring", []):
        rows = (node.text or b"").split(b"\n")
        if not docstring_lines:
            spans.append((node.start_byte, node.end_byte))
        elif len(rows) > docstring_lines + 1:
            kept = sum(len(row) + 1 for row in rows[:docstring_lines])
            spans.append((node.start_byte + kept, node.end_byte - len(rows[-1]) - 1))
    source = bytearray((opening + text + closing).encode())
    for start, end in sorted(set(spans), reverse=True):
        end -= source[end - 1 : end] == b"\n"
        source[start:end] = _GAP + (b"\n" + _GAP) * source[start:end].count(b"\n")
    first = opening.count("\n")
    lines = source.decode().split("\n")[first : first + text.count("\n") + 1]
    return [
        (_closed_up(line) if "\0" in line else line)
        if line.strip()
        else (line if _is_quoted(language, frame, row) else None)
        for row, line in enumerate(lines, first)
    ]


def _is_quoted(language: Language, frame: Frame, row: int) -> bool:
    node = frame.parsed.tree.root_node.descendant_for_point_range((row, 0), (row + 1, 0))
    while node and "string" not in language.roles.by_type[node.type]:
        node = node.parent
    return node is not None


def _closed_up(line: str) -> str | None:
    return line.replace("\0 ", "").replace("\0", "").rstrip() or None


@lru_cache(maxsize=256)
def without_comments(language: Language, text: str, docstring_lines: int = 0) -> str:
    lines = uncommented(language, text, docstring_lines)
    return "\n".join(line for line in lines if line is not None)
