"""Finds the lines that a fix rewrote without mending them, which are not at fault.

A fix often names a value that it now needs twice, or parts a declaration from its value.
"""

import re
from collections import defaultdict

from builder._defects.cleanup import Fix
from builder._syntax.canonical import shape
from builder._syntax.lines import added_lines, tokens
from builder._syntax.scopes import bound_names
from builder._syntax.tree import Function

_Words = tuple[str, ...]
_STRUCTURE = frozenset({"{", "}", "(", ")", "else"})
_CONSTANT = re.compile(r"[A-Z][A-Z0-9_]+")


def lines_at_fault(fix: Fix, file_text: str) -> tuple[int, ...]:
    """The faulty lines without the bystanders, unless all are."""
    if len(fix.faulty_lines) < 2:
        return fix.faulty_lines
    old, new = _words_by_line(fix.faulty), _words_by_line(fix.fixed)
    written = [new[line] for lines in added_lines(fix.edits) for line in lines if new[line]]
    meanings = _new_locals(fix) | _constants(written, file_text)
    written += [tuple(w for word in line for w in meanings.get(word, (word,))) for line in written]
    replaced = {line for edit in fix.edits for line in range(edit.start, edit.end)}
    # A line that stands elsewhere word for word was moved or wrapped, which may be the whole point.
    moved = {text.strip() for edit in fix.edits for text in edit.added}
    kept = tuple(
        line
        for line in fix.faulty_lines
        if line not in replaced
        or fix.faulty.lines[line].strip() in moved
        or not any(_is_same(old[line], each) for each in written)
    )
    return kept or fix.faulty_lines


def _words_by_line(function: Function) -> defaultdict[int, _Words]:
    """Without brackets, `else` and `this.`, which come and go as code is rearranged."""
    lines: defaultdict[int, _Words] = defaultdict(tuple)
    settings, previous = function.language.settings, ""
    implied = settings.receivers if settings.implicit_receiver else ()
    for leaf in function.leaves:
        word = shape(leaf)
        if word not in _STRUCTURE and word not in implied and previous not in implied:
            lines[leaf.line] += (word,)
        previous = word
    return lines


def _new_locals(fix: Fix) -> dict[str, _Words]:
    """What each variable that the fix brought in stands for."""
    names = bound_names(fix.fixed) - bound_names(fix.faulty)
    meanings: dict[str, _Words] = {}
    for assignment in fix.fixed.find("assignment") if names else ():
        target, value = assignment.part("assignment.target"), assignment.part("assignment.value")
        if target and value and target.text in names:
            words = (word for word in map(shape, value.leaves()) if word not in _STRUCTURE)
            meanings.setdefault(target.text, tuple(words))
    return meanings


def _constants(lines: list[_Words], file_text: str) -> dict[str, _Words]:
    """The literal that each named constant of these lines has in its file."""
    meanings: dict[str, _Words] = {}
    for name in {word for line in lines for word in line if _CONSTANT.fullmatch(word)}:
        if found := re.search(rf"{name} = (\d\w*|'[^'\n]*'|\"[^\"\n]*\");?\n", file_text):
            meanings[name] = (re.sub("^'|'$", '"', found[1]),)
    return meanings


def _is_same(old: _Words, new: _Words) -> bool:
    """Also if a declaration was parted from its value, or lost one that is never read."""
    if old == new or "=" not in old:
        return old == new
    cut = old.index("=")
    is_unused = cut > 1 and new == old[:cut] and len(tokens("".join(old[cut + 1 :]))) <= 2
    return is_unused or (cut > 1 and new == old[cut - 1 :])
