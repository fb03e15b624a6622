"""Carries the real edit to other places where it fits: the right edit in the wrong place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from builder._mutants.gaps import gap_of, wrong_gaps
from builder._mutants.removals import declares_for_later, stands_alone
from builder._mutants.swaps import swappable
from builder._questions.case import Place
from builder._syntax.canonical import LOGICAL, shape
from builder._syntax.changes import Change, copy_inside
from builder._syntax.flow import exclusive, flow_of
from builder._syntax.lines import indentation, splice
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node
from builder._syntax.values import is_number, is_truth, lookalikes

# A range of the fixed function's characters, and what to put there.
Replacement = tuple[int, int, str]


@dataclass(frozen=True)
class Placement:
    """Replaces `start` to `end` of the faulty function with pieces of text.

    A piece that is a range is copied from the fixed function.
    """

    start: int
    end: int
    pieces: tuple[str | range, ...]
    line: int
    # The indentation that the copied lines have, and that they are to get.
    shift: tuple[str, str]
    reason: str = ""
    credibility: float = 1
    is_near_miss: bool = False

    def applied(self, place: Place, replacements: Sequence[Replacement] = ()) -> str:
        texts = []
        for piece in self.pieces:
            if isinstance(piece, range):
                inside = [
                    (a - piece.start, b - piece.start, x) for a, b, x in replacements if a in piece
                ]
                copied = splice(place.fixed.text[piece.start : piece.stop], inside)
                texts.append(copied.replace("\n" + self.shift[0], "\n" + self.shift[1]))
            else:
                texts.append(piece)
        return splice(place.faulty.text, [(self.start, self.end, "".join(texts))])


def placements(place: Place) -> list[Placement]:
    """The right placement, then the wrong ones; none if the edit cannot be carried."""
    if len(place.changes) != 1 or not place.changes[0].new:
        return []
    change = place.changes[0]
    if change.pair:
        return list(_of_replacement(place, *change.pair))
    if change.old:
        return []
    return list((_of_statements if change.is_of_statements else _of_elements)(place, change))


def _indent(function: Function, node: Node) -> str:
    return indentation(function.lines[node.line])


def _needed_names(place: Place, nodes: Sequence[Node], hole: Node | None = None) -> set[str]:
    """The locals that new code reads and does not declare."""
    scopes = scopes_of(place.fixed)
    return {
        local.name
        for node in nodes
        for leaf in node.leaves()
        if (local := scopes.resolve(leaf)) and not (hole and hole.holds(leaf))
        if not any(each.holds(local.binding) for each in nodes)
    }


def _can_see(place: Place, offset: int, names: set[str]) -> bool:
    return names <= {local.name for local in scopes_of(place.faulty).visible_at(offset)}


def _of_statements(place: Place, change: Change) -> Iterator[Placement]:
    right, first, last = gap_of(place.faulty, change), change.new[0], change.new[-1]
    if right is None or not all(stands_alone(place.fixed, node) for node in change.new):
        return
    copied = range(
        first.start,
        first.start + len("\n".join(place.fixed.lines[first.line : last.last_line + 1]).strip()),
    )
    needed, jumps = _needed_names(place, change.new), any(n.find("jump") for n in change.new)
    options = [(right, "", False)] + [
        (each.gap, each.reason, each.is_near_miss)
        for each in wrong_gaps(place, change, right)
        if _can_see(place, each.gap.offset, needed) and (each.gap.block.within("loop") or not jumps)
    ]
    for gap, reason, is_near_miss in options:
        end = len("\n".join(place.faulty.lines[: gap.line]))
        shift = (_indent(place.fixed, first), gap.indent)
        yield Placement(
            end, end, ("\n" + gap.indent, copied), gap.line, shift, reason, 1, is_near_miss
        )


def _of_elements(place: Place, change: Change) -> Iterator[Placement]:
    """An argument or an entry that was added at the end of a list."""
    own = change.parent
    if not own.has("call.arguments", "collection") or not own.operands:
        return
    if change.offset != own.operands[-1].end:
        return
    copied, needed = (
        range(change.new[0].start, change.new[-1].end),
        _needed_names(place, change.new),
    )
    others = [
        node
        for node in swappable(place.faulty)
        if node is not own and node.operands and _heading(node) == _heading(own)
        if _can_see(place, node.start, needed)
        and shape(change.new[0]) not in map(shape, node.operands)
    ]
    for node in (own, *others):
        last = node.operands[-1]
        indent = _indent(place.faulty, last)
        gap = ",\n" + indent if last.line != node.line else ", "
        shift = (_indent(place.fixed, change.new[0]), indent)
        reason = "" if node is own else "it changes a list that the failure does not depend on"
        yield Placement(last.end, last.end, (gap, copied), last.line, shift, reason)


def _heading(node: Node) -> str:
    name = node.parent.part("call.name") if node.parent and node.has("call.arguments") else None
    return f"{node.type} {name.text if name else _first_token(node)}"


def _first_token(node: Node) -> str:
    first = next(iter(node.operands[0].leaves()), node)
    return first.type if first.has("string", "number") else first.text


def _of_replacement(place: Place, old: Node, new: Node) -> Iterator[Placement]:
    hole = copy_inside(new, old) if old.named else None
    needed = _needed_names(place, [new], hole)
    # In `x and x.size`, the new part is about `x`, so it only suits a place that is too.
    subjects = needed & {leaf.text for leaf in old.leaves()} if hole else set()
    for node in [old, *(each for each in swappable(place.faulty) if each is not old)]:
        credibility = 1.0 if node is old else _fit(place.faulty, old, node, is_wrapped=bool(hole))
        if node is not old and not (credibility and _can_see(place, node.start, needed)):
            continue
        # Brackets that the real edit needed would look odd beside another operator.
        if (
            new.has("group")
            and node.parent
            and old.parent
            and node.parent.operator != old.parent.operator
        ):
            continue
        if not subjects <= {leaf.text for leaf in node.leaves()}:
            credibility *= 0.2
        indent = _indent(place.faulty, node)
        shift = (_indent(place.fixed, new), indent)
        pieces = _wrapped(place, new, hole, node) if hole else (range(new.start, new.end),)
        reason = "" if node is old else "it leaves the faulty expression as it is"
        is_near_miss = node is not old and may_compensate(place.faulty, old, node)
        yield Placement(
            node.start, node.end, pieces, node.line, shift, reason, credibility, is_near_miss
        )


def _wrapped(place: Place, new: Node, hole: Node, node: Node) -> tuple[str | range, ...]:
    deeper = _indent(place.fixed, hole).removeprefix(_indent(place.fixed, new))
    text = node.text.replace("\n", "\n" + deeper) if node.is_statement else node.text
    binds_loosely = node.has("binary", "conditional") and node.operator != hole.bare.operator
    around = hole.parent
    if binds_loosely and around and around.has("binary", "member", "not"):
        is_safe = around.operator in LOGICAL and node.operator not in ("", "or", "||")
        text = text if is_safe else f"({text})"
    pieces = (range(new.start, hole.start), text, range(hole.end, new.end))
    if (
        new.has("binary", "conditional")
        and node.parent
        and node.parent.has("binary", "member", "not")
    ):
        is_same = new.parent is not None and new.parent.operator == node.parent.operator != ""
        return pieces if is_same else ("(", *pieces, ")")
    return pieces


def _fit(function: Function, old: Node, node: Node, *, is_wrapped: bool) -> float:
    """How credible an edit that was made to `old` is at `node`; 0 if it is not."""
    if node.holds(old) or old.holds(node) or node.has("binding", "assignment.target", "label"):
        return 0
    if node.roles & {"call.name", "member.name", "operator"} != old.roles & {
        "call.name",
        "member.name",
        "operator",
    }:
        return 0
    if old.is_statement or node.is_statement:
        is_alike = old.is_statement and node.is_statement and old.core.roles == node.core.roles
        is_free = stands_alone(function, node) and not declares_for_later(function, [node])
        return float(is_wrapped and is_alike and is_free)
    if shape(node) == shape(old) and is_truth(node) == is_truth(old):
        return 1.5 if old.parent and node.parent and old.parent.type == node.parent.type else 0.5
    if not is_wrapped:
        return 0
    if is_truth(old) or is_truth(node):
        is_whole = any(
            each.has("condition") and each.bare is node for each in (node, node.parent) if each
        )
        return float(is_truth(old) and is_whole)
    if old.is_variable and node.is_variable:
        return 0.7 * any(name == node.text for name, _ in lookalikes(function, old))
    if is_number(function, old) and is_number(function, node) and not node.has("number"):
        return 0.6
    has_same_type = old.named and old.type == node.type
    return (
        0.3
        if has_same_type and old.parent and node.parent and old.parent.type == node.parent.type
        else 0
    )


def may_compensate(function: Function, faulty: Node, other: Node) -> bool:
    """Whether an edit at `other` could have the effect of one at `faulty`."""
    here, there = faulty.statement, other.statement
    if here is None or there is None:
        return True
    if here is there and not exclusive(faulty, other):
        shared = next(node for node in faulty.ancestors() if node.holds(other))
        return shared.operator in ("+", "-", *LOGICAL) or (
            shape(faulty) == shape(other) and is_truth(other)
        )
    if exclusive(faulty, other):
        return False
    flow = flow_of(function)
    is_linked = there in flow.backward_slice(here, control=False) or there in flow.forward_slice(
        here
    )
    return is_linked or there.holds(here) or here.holds(there)
