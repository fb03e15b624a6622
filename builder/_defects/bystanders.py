"""Finds the lines that a fix rewrote without mending them, which are not at fault.

A fix often names a value, puts a value in place of its name, or parts a declaration from its value.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from builder._defects.cleanup import Fix
from builder._syntax.canonical import shape
from builder._syntax.comments import uncommented
from builder._syntax.lines import tokens
from builder._syntax.tree import Function, Node

_Words = tuple[str, ...]
_STRUCTURE = frozenset({"{", "}", "(", ")", "else"})
_ONLY_CLOSES = re.compile(r"[)\]};,]+|end")
_CONSTANT = re.compile(r"[A-Z][A-Z0-9_]+")


def lines_at_fault(fix: Fix, file_text: str) -> tuple[int, ...]:
    """The faulty lines without the bystanders, unless all are."""
    if len(fix.faulty_lines) < 2:
        return fix.faulty_lines
    added = {text.strip() for edit in fix.edits for text in edit.added}
    replaced = {line for edit in fix.edits for line in range(edit.start, edit.end)}
    texts = {line: fix.faulty.lines[line].strip() for line in fix.faulty_lines if line in replaced}
    bystanders = {line for line, text in texts.items() if _ONLY_CLOSES.fullmatch(text)}
    # A line that stands elsewhere word for word was moved or wrapped, which may be the whole point.
    changed = [line for line, text in texts.items() if text not in added]
    bystanders |= _rewritten(fix, changed, added, file_text)
    return tuple(line for line in fix.faulty_lines if line not in bystanders) or fix.faulty_lines


def without_idle_lines(fix: Fix, ran: Collection[str]) -> Fix:
    """A statement that no failing test ran is not at fault, though the fix may have to adapt it."""
    function = fix.faulty

    def has_run(statement: Node) -> bool:
        rows = function.lines[statement.line : statement.last_line + 1]
        return any(row.strip() in ran for row in rows)

    idle = (each for each in function.statements if not has_run(each))
    rows = {row for each in idle for row in range(each.line, each.last_line + 1)}
    # A line that stands for a gap beside it need not have run.
    rows &= {row for edit in fix.edits for row in range(edit.start, edit.end)}
    kept = tuple(line for line in fix.faulty_lines if line not in rows)
    return replace(fix, faulty_lines=kept or fix.faulty_lines)


def _rewritten(fix: Fix, lines: list[int], added: set[str], file_text: str) -> set[int]:
    """Those of the lines that some added line says in other words."""
    old, new = _words_by_line(fix.faulty), _words_by_line(fix.fixed)
    code = uncommented(fix.fixed.language, fix.fixed.text)
    written = [words for line, words in new.items() if (code[line] or "").strip() in added]
    named = _own_locals(fix.fixed, fix.faulty) | _constants(written, file_text)
    written += [_spelled_out(words, named) for words in written]
    lost = _own_locals(fix.faulty, fix.fixed)
    found = {
        line
        for line in lines
        for words in written
        if _is_same(old[line], words) or _spelled_out(old[line], lost) == words
    }
    inlined = {(word, "=") for line in found for word in old[line] if word in lost}
    return found | {line for line in lines if inlined.intersection(pairwise(old[line]))}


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
    names = {n for n in function.bound_names - other.bound_names if not function.folds.binds(n)}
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
