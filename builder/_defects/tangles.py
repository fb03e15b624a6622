"""Drops a commit in which the fix cannot be told from whatever else was done."""

import re

from builder import _limits
from builder._defects.drops import DroppedError
from builder._defects.files import ChangedFile
from builder._defects.places import Place
from builder._syntax.lines import tokens
from builder._syntax.tree import Function

_MOST_EDITS = 5
_MOST_FAULTY_LINES = 12
_ADMITS_MORE = re.compile(
    r"(?i)\b(?:refactor|reformat|clean ?up|simplif|tidy|rework|while (?:at it|here))"
)


def require_one_small_fix(
    files: list[ChangedFile], places: list[Place], message: str, is_proved: bool = False
) -> None:
    """`is_proved` if the tests need every edit, so that none is mere clean-up."""
    edits = [edit for place in places for edit in place.site.edits]
    faulty = sum(len(place.site.lines) for place in places)
    if faulty > _MOST_FAULTY_LINES or faulty + sum(len(e.added) for e in edits) > _limits.FIX_LINES:
        raise DroppedError("change_too_large")
    if len(edits) > _MOST_EDITS or (
        len(edits) > 2 and not is_proved and _ADMITS_MORE.search(message)
    ):
        raise DroppedError("tangled")
    for place in places:
        others = [other for other in places if other is not place]
        if others and not any(_are_related(place, other) for other in others):
            raise DroppedError("tangled", f"{place.site.symbol} shares nothing with the rest")
    _require_additions_to_serve(files, places)
    fix = places[0].fix
    if len(places) == 1 and _arity(fix.faulty) != _arity(fix.fixed):
        raise DroppedError("new_parameter", places[0].site.symbol)
    edited = [node for c in places[0].changes for node in (*c.old, *c.new)]
    if edited and all(node.within("import") for node in edited):
        raise DroppedError("imports_only")


def _require_additions_to_serve(files: list[ChangedFile], places: list[Place]) -> None:
    """A new helper, constant or field is harmless if it is only there for the fix to use."""
    helpers = [(span, file.after.text_of(span)) for file in files for span in file.functions.added]
    used = set().union(*(place.names for place in places))
    for span, _ in helpers:
        calls = (tokens(text) for other, text in helpers if other is not span)
        if span.name not in used and not any(span.name in each for each in calls):
            raise DroppedError("tangled", f"the fix may lie in {span.symbol}, which is new")
    helper_lines = {line.strip() for _, text in helpers for line in text.split("\n")}
    removed = {p.fix.faulty.lines[line].strip() for p in places for line in p.fix.faulty_lines}
    if sum(len(tokens(line)) > 3 for line in removed & helper_lines) > 1:
        raise DroppedError("tangled", "code was moved into a new function")
    used.update(token for _, text in helpers for token in tokens(text))
    for file in files:
        outside = set(tokens(" ".join(file.functions.added_outside)))
        is_new = (
            name.isidentifier() and not file.before.lines_naming(name) for name in outside & used
        )
        if outside and not file.functions.removed_outside and not any(is_new):
            raise DroppedError("outside_function", file.change.path)


def _arity(function: Function) -> int:
    return sum(len(node.operands) for node in function.find("parameters")[:1])


def _are_related(one: Place, other: Place) -> bool:
    """Whether two changes touch the same names, make the same edit, or one calls the other."""
    calls = one.name in tokens(other.site.after) or other.name in tokens(one.site.after)
    return calls or bool(one.names & other.names) or one.tokens == other.tokens
