"""Tells the lines that change a function's behaviour from the clean-up beside them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from builder._defects.drops import DroppedError
from builder._records import Edit
from builder._syntax.canonical import behaviour, has_telling_word
from builder._syntax.changes import Change, changes
from builder._syntax.comments import uncommented
from builder._syntax.forest import Forest
from builder._syntax.languages import Language
from builder._syntax.lines import apply_edits, indentation, line_hunks, splice, tokens
from builder._syntax.messages import is_logging
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, once_per_function

# Each hunk costs a parse, and this many cannot be one small fix.
_MOST_HUNKS = 30
# A function's lines, with None for each that holds no code.
_CodeLines = list[str | None]


@dataclass(frozen=True)
class Fix:
    """A function, the edits that mend it, and the function with those edits alone."""

    faulty: Function
    edits: tuple[Edit, ...]
    fixed: Function
    # Counted from 0. For an insertion, the line before it.
    faulty_lines: tuple[int, ...]
    changes: list[Change]


def without_cleanup(before: Function, after: Function, forest: Forest) -> Fix | None:
    """None if the two versions behave alike."""
    written = line_hunks(before.lines, after.lines)
    if not _plainly_matter(written, before, after) and behaviour(before) == behaviour(after):
        return None
    after = _with_old_names(before, after, forest)
    old_lines, new_lines = (uncommented(each.language, each.text) for each in (before, after))
    quiet = _without_logging(before, old_lines), _without_logging(after, new_lines)
    fix = _smallest_fix(before, after, *quiet, forest)
    if fix is None and quiet != (old_lines, new_lines):
        fix = _smallest_fix(before, after, old_lines, new_lines, forest)
    if fix is None:
        raise DroppedError("unparsable")
    return fix if fix.edits else None


def _without_logging(function: Function, lines: _CodeLines) -> _CodeLines:
    """A log line stays if its block would be left empty."""
    quiet = list(lines)
    for block in function.find("block"):
        logs = [each for each in block.operands if is_logging(function, each)]
        for statement in logs if len(logs) < len(block.operands) else ():
            span = slice(statement.line, statement.last_line + 1)
            if "\n".join(function.lines[span]).strip() == statement.text:
                quiet[span] = [None] * len(quiet[span])
    return quiet


def _smallest_fix(
    before: Function, after: Function, old_lines: _CodeLines, new_lines: _CodeLines, forest: Forest
) -> Fix | None:
    edits = _code_hunks(old_lines, new_lines, line_hunks(before.lines, after.lines))
    if len(edits) > _MOST_HUNKS:
        raise DroppedError("change_too_large")

    before.folds.require_clear_of(edits)
    whole = len(edits)

    def applied(chosen: Sequence[Edit]) -> Function | None:
        text = "\n".join(apply_edits(before.lines, chosen))
        if text == after.text or (
            len(chosen) == whole
            and _code(before.language, text) == _code(after.language, after.text)
        ):
            return after
        function = forest.parse(text)
        if function is None or function.unparsed != after.unparsed:
            return None
        if _out_of_line(function) - _out_of_line(after) - _out_of_line(before):
            return None
        return function if behaviour(function) == behaviour(after) else None

    for edit in list(edits):
        rest = [other for other in edits if other != edit]
        if rest and not _plainly_matter([edit], before, after) and applied(rest):
            edits = rest
    fixed = applied(edits)
    if fixed is None:
        return None
    edits, found = _joined(edits), changes(before, fixed)
    lines = {line for edit in edits for line in _faulty_lines(edit, old_lines)}
    # A line that was only wrapped or renamed in the midst of the fix holds no change to the tree.
    lines = {line for line in lines if any(_touches(before, c, line) for c in found)} or lines
    return Fix(before, tuple(edits), fixed, tuple(sorted(lines)), found)


@once_per_function
def _out_of_line(function: Function) -> set[str]:
    """The lines that start a statement at another depth than the first of its block does.

    A grammar may overlook this even where the language forbids it.
    """
    found = set[str]()
    for block in function.find("block"):
        starts = ((function.lines[each.line], each.text) for each in block.operands)
        lines = [line for line, text in starts if text.startswith(line.strip()[:8])]
        depths = [len(indentation(line)) for line in lines]
        found.update(line for line, depth in zip(lines, depths, strict=True) if depth != depths[0])
    return found


def _touches(before: Function, change: Change, line: int) -> bool:
    if change.old:
        # Code inserted before a statement, or around it, is counted at the line above.
        return change.old[0].line - change.is_of_statements <= line <= change.old[-1].last_line
    following = (node.line for node in change.parent.visible if node.start >= change.offset)
    first = before.text.count("\n", 0, change.offset)
    return first - 1 <= line <= next(following, change.parent.last_line + 1)


def _code(language: Language, text: str) -> list[str]:
    return [line for line in uncommented(language, text) if line is not None]


def _plainly_matter(edits: Sequence[Edit], before: Function, after: Function) -> bool:
    """Whether edits are sure to change behaviour. Most are, which spares a closer look."""
    old = [number for edit in edits for number in range(edit.start, edit.end)]
    added = [line for edit in edits for line in edit.added]
    new = [number for number, line in enumerate(after.lines) if line in added]
    removed = "\n".join(before.lines[number] for number in old)
    return has_telling_word(after, new, removed) or has_telling_word(before, old, "\n".join(added))


def _with_old_names(before: Function, after: Function, forest: Forest) -> Function:
    """Undoes each renaming of a local that the commit made beside the fix."""
    if before.bound_names <= after.bound_names:
        return after
    old_tokens = tokens(before.text)
    old_names = dict.fromkeys(local.name for local in scopes_of(before).locals)
    for new in [local.name for local in scopes_of(after).locals if local.name not in old_names]:
        used = {node.text for node in after.nodes if node.is_variable}
        uses = [node for node in after.nodes if node.is_variable and node.text == new]
        if any(node.has("shorthand") for node in uses):
            continue  # The name is a field's too, as in `const { size } = box`.
        texts = [after.text] + [
            splice(after.text, [(node.start, node.end, old) for node in uses])
            for old in old_names
            if old not in used
        ]
        if len(texts) > 1:
            closest = min(texts, key=lambda text: Indel.distance(tokens(text), old_tokens))
            after = forest.parse(closest) or after
    return after


def _code_hunks(old_lines: _CodeLines, new_lines: _CodeLines, written: list[Edit]) -> list[Edit]:
    """The hunks between the two versions' code, as small as they go, without any comment."""
    numbers = [number for number, line in enumerate(old_lines) if line is not None]
    old = [line for line in old_lines if line is not None]
    new = [line for line in new_lines if line is not None]
    numbers.append(len(old_lines))
    edits = []
    for hunk in line_hunks(old, new):
        if hunk.start == hunk.end:
            # Comments may stand in the gap; insert where the commit did.
            gap = range(numbers[hunk.start - 1] + 1 if hunk.start else 0, numbers[hunk.start] + 1)
            line = max((each.end for each in written if each.end in gap), default=gap[-1])
            edits.append(Edit(line, line, hunk.added))
        elif hunk.end - hunk.start == len(hunk.added):
            pairs = zip(numbers[hunk.start :], hunk.added, strict=False)
            edits += [Edit(line, line + 1, (text,)) for line, text in pairs]
        else:
            edits.append(Edit(numbers[hunk.start], numbers[hunk.end - 1] + 1, hunk.added))
    return edits


def _joined(edits: list[Edit]) -> list[Edit]:
    joined: list[Edit] = []
    for edit in edits:
        if joined and joined[-1].end == edit.start:
            previous = joined.pop()
            edit = Edit(previous.start, edit.end, previous.added + edit.added)
        joined.append(edit)
    return joined


def _faulty_lines(edit: Edit, old_lines: _CodeLines) -> Iterator[int]:
    """Lines that only move sideways, as when they are wrapped in a test, are not at fault."""
    numbers = [number for number in range(edit.start, edit.end) if old_lines[number]]
    old = [(old_lines[number] or "").strip() for number in numbers]
    hunks = line_hunks(old, [line.strip() for line in edit.added])
    telling = [
        hunk for hunk in hunks if not _only_closes([*old[hunk.start : hunk.end], *hunk.added])
    ]
    if not hunks:
        yield from numbers
    for hunk in telling or hunks:
        if hunk.start < hunk.end:
            yield from numbers[hunk.start : hunk.end]
        else:
            yield numbers[hunk.start - 1] if hunk.start else max(edit.start - 1, 0)


def _only_closes(lines: list[str]) -> bool:
    return all(re.fullmatch(r"[)\]};,\s]*|end", line) for line in lines)
