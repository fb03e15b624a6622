"""Finds the pieces that a reader needs in order to follow some runs of a test."""

import re
from collections.abc import Iterable, Sequence

from builder._syntax import file_role
from builder._verify.experiments.laboratory import Key, Laboratory, Trace
from builder._verify.experiments.pieces import Piece

# These run on import, and may fill the tables of a class.
_CLASS_MAKERS = {"__new__", "__init_subclass__"}


def needed(laboratory: Laboratory, traces: Sequence[Trace], test: Key, fewest: int) -> list[Key]:
    """All that ran, the tables and constants that it names, and the headings of their classes.

    Other functions of the same files fill them up to `fewest` lines. The test is not among them.
    """
    kept = {test, *(key for trace in traces for key in (*trace.rows, *trace.classes))}
    kept = _with_owners(laboratory, kept)
    paths = sorted({path for path, _ in kept})
    others = [((path, piece.number), piece) for path in paths for piece in laboratory.pieces(path)]
    named = _names(laboratory.piece(test).text).union(*map(_names_that_ran, traces))
    while more := [
        (key, piece)
        for key, piece in others
        if key not in kept and piece.kind == "other" and _is_named(key, piece, named, kept)
    ]:
        kept.update(key for key, _ in more)
        named = named.union(*(_names(piece.text) for _, piece in more))
    kept |= {key for key, piece in others if _is_named(key, piece, _CLASS_MAKERS, kept)}
    kept |= _imports(others, kept)
    kept.discard(test)

    lines = sum(len(laboratory.piece(key).lines) for key in kept)
    spare = [key for key, piece in others if piece.kind == "function" and key not in kept]
    spare = [key for key in spare if file_role(key[0]) == "source"]
    for key in sorted(spare, key=lambda key: _distance(key, kept)) if lines < fewest else ():
        if lines < fewest:
            kept.add(key)
            lines += len(laboratory.piece(key).lines)
    return sorted(_with_owners(laboratory, kept))


def _names(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def _names_that_ran(trace: Trace) -> set[str]:
    """A function's first lines count too, since they hold its defaults and decorators."""
    names = set()
    for key, piece in trace.pieces.items():
        rows = trace.rows[key]
        heading = range(piece.rows.start, min(rows)) if piece.kind == "function" else ()
        names |= _names(" ".join(piece.lines.get(row, "") for row in (*heading, *rows)))
    return names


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
