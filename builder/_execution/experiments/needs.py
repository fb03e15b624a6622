"""Finds the pieces that a reader needs in order to follow some runs of tests."""

import re
from collections.abc import Iterable, Sequence

from builder import _limits
from builder._execution.experiments.laboratory import Key, Laboratory, Trace
from builder._execution.experiments.pieces import Piece
from builder._syntax import file_role

# These run on import, and may fill the tables of a class.
_CLASS_MAKERS = {"__new__", "__init_subclass__"}


def needed(laboratory: Laboratory, traces: Sequence[Trace], also: Iterable[Key] = ()) -> set[Key]:
    """All that ran, the tables and constants that it names, and the headings of their classes."""
    kept = {key for trace in traces for key in (*trace.rows, *trace.classes)}
    kept = _with_owners(laboratory, {*kept, *also})
    others = _pieces_beside(laboratory, kept)
    makers = {key: piece for key, piece in others if _is_named(key, piece, _CLASS_MAKERS, kept)}
    named = names_that_ran(traces).union(*(_names(piece.text) for piece in makers.values()))
    while more := [
        (key, piece)
        for key, piece in others
        if key not in kept and piece.kind == "other" and _is_named(key, piece, named, kept)
    ]:
        kept.update(key for key, _ in more)
        named = named.union(*(_names(piece.text) for _, piece in more))
    return kept.union(makers)


def listed(laboratory: Laboratory, kept: set[Key]) -> list[Key]:
    """The pieces in order, with their imports. Functions beside them make a short listing long."""
    others, shown = _pieces_beside(laboratory, kept), set(kept)
    lines = sum(len(laboratory.piece(key).lines) for key in kept)
    spare = [key for key, piece in others if piece.kind == "function" and key not in kept]
    spare = [key for key in spare if file_role(key[0]) == "source"]
    is_short = lines < _limits.HARD_PROMPT_LINES
    for key in sorted(spare, key=lambda key: _distance(key, kept)) if is_short else ():
        if lines < _limits.HARD_PROMPT_LINES:
            shown.add(key)
            lines += len(laboratory.piece(key).lines)
    return sorted(_with_owners(laboratory, shown | _imports(others, shown)))


def _pieces_beside(laboratory: Laboratory, keys: set[Key]) -> list[tuple[Key, Piece]]:
    paths = sorted({path for path, _ in keys})
    return [((path, piece.number), piece) for path in paths for piece in laboratory.pieces(path)]


def _names(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def names_that_ran(traces: Sequence[Trace]) -> set[str]:
    """A function's first lines count too, since they hold its defaults and decorators."""
    lines: set[str] = set()
    for trace in traces:
        for key, piece in trace.pieces.items():
            rows = trace.rows[key]
            heading = range(piece.rows.start, min(rows)) if piece.kind == "function" else ()
            lines.update(piece.lines.get(row, "") for row in (*heading, *rows))
    return _names(" ".join(lines))


def _is_named(key: Key, piece: Piece, named: set[str], kept: set[Key]) -> bool:
    is_in_use = piece.owner is None or (key[0], piece.owner.number) in kept
    return is_in_use and not named.isdisjoint(piece.names)


def _imports(pieces: Sequence[tuple[Key, Piece]], kept: set[Key]) -> set[Key]:
    named: dict[str, set[str]] = {}
    for key, piece in pieces:
        named.setdefault(key[0], set()).update(_names(piece.text) if key in kept else ())
    return {
        key
        for key, piece in pieces
        if piece.kind == "import" and _is_named(key, piece, named[key[0]], kept)
    }


def _with_owners(laboratory: Laboratory, keys: Iterable[Key]) -> set[Key]:
    found = set()
    for path, number in keys:
        piece: Piece | None = laboratory.piece((path, number))
        while piece:
            found.add((path, piece.number))
            piece = piece.owner
    return found


def _distance(key: Key, kept: set[Key]) -> int:
    return min((abs(number - key[1]) for path, number in kept if path == key[0]), default=0)
