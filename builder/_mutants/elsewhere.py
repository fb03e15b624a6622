"""Edits of the same sort as the real one, made at other places of the function."""

from collections.abc import Iterator
from dataclasses import dataclass

from builder._mutants import bank
from builder._mutants.placements import may_compensate, placements
from builder._mutants.removals import Removal, removals
from builder._mutants.swaps import swappable, swaps_for
from builder._questions.case import Case, Place
from builder._syntax.canonical import shape
from builder._syntax.changes import Change
from builder._syntax.languages import Language
from builder._syntax.lines import splice, tokens
from builder._syntax.tree import Node

_OTHER_KIND = 0.15


@dataclass(frozen=True)
class Rival:
    text: str
    line: int
    origin: str
    credibility: float = 1
    is_near_miss: bool = False


def edits_elsewhere(case: Case, place: Place) -> list[Rival]:
    """The edit from `place.faulty` to `place.fixed`, then its rivals; none if it is unlike any.

    The real edit is made by the same means as the rest, so that it is laid out like them.
    """
    if len(place.changes) != 1:
        return []
    change = place.changes[0]
    return list(_removing(place, change)) or list(_swapping(case, place, change)) or _carried(place)


def _essence(text: str) -> list[str]:
    return [token for token in tokens(text) if token not in "(),;{}"]


def _removing(place: Place, change: Change) -> Iterator[Rival]:
    goal, function = _essence(place.fixed.text), place.faulty
    if not change.old or len(goal) >= len(_essence(function.text)):
        return
    found = removals(function, run=len(change.old))
    near = [each for each in found if any(_overlap(each.node, node) for node in change.old)]
    real = next((each for each in near if _essence(each.text) == goal), None)
    if real is None:
        return
    yield Rival(real.text, real.node.line, "")
    gone = change.old if real.node.is_statement else (real.node,)
    for each in found:
        lines = range(
            each.node.line, each.node.line + function.text.count("\n") - each.text.count("\n")
        )
        if any(_overlap(each.node, node) or node.line in lines for node in gone):
            continue
        # Dropping one test of a condition leaves the other to do its work.
        is_beside = (
            each.kind == real.kind == "operand" and each.node.statement is real.node.statement
        )
        if credibility := _credibility(function.language, each, real):
            is_near_miss = not is_beside and may_compensate(function, real.node, each.node)
            origin = f"It takes out another {each.kind}."
            yield Rival(each.text, each.node.line, origin, credibility, is_near_miss)


def _credibility(language: Language, removal: Removal, real: Removal) -> float:
    """Most calls cannot lose an argument, or be dropped, and still make sense."""
    converters = {
        token for old, new in bank.rewrites(language) if old == "$a" for token in tokens(new)
    }
    if removal.callee and removal.callee not in {real.callee, *converters}:
        return 0
    if removal.kind == real.kind:
        return 1
    return 0 if removal.kind in ("argument", "run of statements", "loop") else _OTHER_KIND


def _overlap(one: Node, other: Node) -> bool:
    return one.holds(other) or other.holds(one)


def _swapping(case: Case, place: Place, change: Change) -> Iterator[Rival]:
    function = place.faulty
    if change.pair is None:
        return
    old, new = change.pair
    kinds = {
        swap.kind
        for swap in swaps_for(case, function, old)
        if _essence(swap.text) == _essence(new.text)
    }
    if old.children or new.children:
        if not kinds:
            return
    elif old.type == new.type or old.has("operator", "constant"):
        kinds = kinds or {_kind_of(old)}
    else:
        return
    yield Rival(splice(function.text, [(old.start, old.end, new.text)]), old.line, "")
    for node in swappable(function):
        if node.statement is old.statement or bool(node.children) != bool(old.children):
            continue
        for swap in swaps_for(case, function, node)[:2]:
            is_twin = shape(node) == shape(old) and swap.text == new.text
            yield Rival(
                splice(function.text, [(node.start, node.end, swap.text)]),
                node.line,
                f"It makes a typical slip, of the sort called {swap.kind!r}, at another place.",
                swap.credibility * (3 if is_twin else 1 if swap.kind in kinds else _OTHER_KIND),
                may_compensate(function, old, node),
            )


def _kind_of(leaf: Node) -> str:
    for roles, kind in (
        (("operator",), "operator"),
        (("call.name",), "call"),
        (("member.name",), "member"),
        (("name",), "variable"),
    ):
        if leaf.has(*roles):
            return kind
    return "constant"


def _carried(place: Place) -> list[Rival]:
    origin = "It makes the real edit at another place."
    return [
        Rival(each.applied(place), each.line, origin, each.credibility, each.is_near_miss)
        for each in placements(place)
    ]
