"""Drops a commit in which the fix cannot be told from whatever else was done."""

import re
from collections.abc import Sequence

from builder import _limits
from builder._defects.drops import DroppedError
from builder._defects.files import ChangedFile
from builder._defects.places import Place
from builder._records import RegressionTest
from builder._syntax.lines import tokens
from builder._syntax.outline import Span
from builder._syntax.tree import Function

_MOST_EDITS, _MOST_PROVED_EDITS = 5, 8
_MOST_FAULTY_LINES = 12
_ADMITS_MORE = re.compile(
    r"(?i)\b(?:refactor|reformat|clean ?up|simplif|tidy|rework|while (?:at it|here))"
)


def require_one_small_fix(files: list[ChangedFile], places: list[Place], message: str) -> None:
    require_small(places)
    if sum(len(place.site.edits) for place in places) > 2 and _ADMITS_MORE.search(message):
        raise DroppedError("tangled")
    _require_one_subject(places)
    _require_additions_to_serve(files, places)
    _require_more_than_interface(places)


def require_one_proved_fix(
    files: list[ChangedFile],
    places: list[Place],
    new_files: list[str],
    tests: Sequence[RegressionTest],
) -> None:
    """The tests need every edit, so none is clean-up. But they pass a feature as readily."""
    require_small(places, _MOST_PROVED_EDITS)
    _require_no_move(places, [*new_files, *(text for _, text in _helpers(files))])
    _require_more_than_interface(places)
    keywords = {word for test in tests for word in re.findall(r"(\w+)=(?!=)", test.text)}
    for place in places:
        if keywords & (_parameters(place.fix.fixed) - _parameters(place.fix.faulty)):
            raise DroppedError(
                "new_parameter", f"the tests use a new parameter of {place.site.symbol}"
            )


def require_small(places: list[Place], most_edits: int = _MOST_EDITS) -> None:
    edits = [edit for place in places for edit in place.site.edits]
    faulty = sum(len(place.site.lines) for place in places)
    if faulty > _MOST_FAULTY_LINES or faulty + sum(len(e.added) for e in edits) > _limits.FIX_LINES:
        raise DroppedError("change_too_large")
    if len(edits) > most_edits:
        raise DroppedError("tangled")


def _require_one_subject(places: list[Place]) -> None:
    for place in places:
        others = [other for other in places if other is not place]
        if others and not any(_are_related(place, other) for other in others):
            raise DroppedError("tangled", f"{place.site.symbol} shares nothing with the rest")


def _require_more_than_interface(places: list[Place]) -> None:
    fix = places[0].fix
    if len(places) == 1 and _arity(fix.faulty) != _arity(fix.fixed):
        raise DroppedError("new_parameter", f"{places[0].site.symbol} gains or loses a parameter")
    edited = [node for c in places[0].changes for node in (*c.old, *c.new)]
    if edited and all(node.within("import") for node in edited):
        raise DroppedError("imports_only")


def _helpers(files: list[ChangedFile]) -> list[tuple[Span, str]]:
    return [(span, file.after.text_of(span)) for file in files for span in file.functions.added]


def _require_additions_to_serve(files: list[ChangedFile], places: list[Place]) -> None:
    """A new helper, constant or field is harmless if it is only there for the fix to use."""
    helpers = _helpers(files)
    used = set().union(*(place.names for place in places))
    for span, _ in helpers:
        calls = (tokens(text) for other, text in helpers if other is not span)
        if span.name not in used and not any(span.name in each for each in calls):
            raise DroppedError("tangled", f"the fix may lie in {span.symbol}, which is new")
    _require_no_move(places, [text for _, text in helpers])
    used.update(token for _, text in helpers for token in tokens(text))
    for file in files:
        outside = set(tokens(" ".join(file.functions.added_outside)))
        is_new = (
            name.isidentifier() and not file.before.lines_naming(name) for name in outside & used
        )
        if outside and not file.functions.removed_outside and not any(is_new):
            raise DroppedError("outside_function", file.change.path)


def _require_no_move(places: list[Place], new_code: list[str]) -> None:
    """A line that only moved is not at fault."""
    new_lines = {line.strip() for text in new_code for line in text.split("\n")}
    removed = {p.fix.faulty.lines[line].strip() for p in places for line in p.fix.faulty_lines}
    if sum(len(tokens(line)) > 3 for line in removed & new_lines) > 1:
        raise DroppedError("tangled", "code was moved into a new function")


def _parameters(function: Function) -> set[str]:
    return {leaf.text for node in function.find("parameters")[:1] for leaf in node.leaves()}


def _arity(function: Function) -> int:
    return sum(len(node.operands) for node in function.find("parameters")[:1])


def _are_related(one: Place, other: Place) -> bool:
    """Whether two changes touch the same names, make the same edit, or one calls the other."""
    calls = one.name in tokens(other.site.after) or other.name in tokens(one.site.after)
    return calls or bool(one.names & other.names) or one.tokens == other.tokens
