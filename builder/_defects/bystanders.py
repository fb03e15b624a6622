"""Finds the lines that a fix rewrote without mending them, which are not at fault.

A fix often names a value, puts a value in place of its name, or parts a declaration from its value.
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
    meanings = _own_locals(fix.fixed, fix.faulty) | _constants(written, file_text)
    written += [_spelled_out(line, meanings) for line in written]
    lost = _own_locals(fix.faulty, fix.fixed)
    inlined = {
        word
        for line in fix.faulty_lines
        if _spelled_out(old[line], lost) in written
        for word in old[line]
        if word in lost
    }

    def is_rewritten(words: _Words) -> bool:
        if "=" in words and words[words.index("=") - 1] in inlined:
            return True
        return _spelled_out(words, lost) in written or any(_is_same(words, w) for w in written)

    replaced = {line for edit in fix.edits for line in range(edit.start, edit.end)}
    # A line that stands elsewhere word for word was moved or wrapped, which may be the whole point.
    moved = {text.strip() for edit in fix.edits for text in edit.added}
    kept = tuple(
        line
        for line in fix.faulty_lines
        if line not in replaced
        or (old[line] and (fix.faulty.lines[line].strip() in moved or not is_rewritten(old[line])))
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


def _spelled_out(words: _Words, meanings: dict[str, _Words]) -> _Words:
    return tuple(each for word in words for each in meanings.get(word, (word,)))


def _own_locals(function: Function, other: Function) -> dict[str, _Words]:
    """What each variable stands for that the other version lacks."""
    names = bound_names(function) - bound_names(other)
    meanings: dict[str, _Words] = {}
    for assignment in function.find("assignment") if names else ():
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
