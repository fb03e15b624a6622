"""Makes a real edit at other places where it fits: the right edit in the wrong place."""

from collections.abc import Iterator, Sequence

from builder._mutants.gaps import gap_of, gaps, is_on_another_path, is_too_early
from builder._mutants.layout import declares_for_later, mutable_nodes, stands_alone, whole_lines
from builder._mutants.mutation import Mutation
from builder._syntax.canonical import CONJUNCTIONS, LOGICAL, MIRRORED, NEGATED, shape
from builder._syntax.changes import Change, changes, copy_inside
from builder._syntax.flow import exclusive, flow_of, places
from builder._syntax.lines import indentation
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node
from builder._syntax.values import ARITHMETIC, is_number, is_truth, lookalikes

_PARTS = frozenset({"call.name", "member.name", "operator"})


def transplants(faulty: Function, fixed: Function) -> list[Mutation]:
    """The edit where it belongs, then elsewhere; nothing if it is not one edit that can move.

    The real one is made by the same means as the rest, so that it is laid out like them.
    """
    found = changes(faulty, fixed)
    if len(found) != 1 or not found[0].new:
        return []
    [change] = found
    if change.pair:
        return list(_of_replacement(faulty, fixed, *change.pair))
    if change.old:
        return []
    return list((_of_statements if change.is_of_statements else _of_element)(faulty, fixed, change))


def _transplant(
    node: Node, start: int, end: int, text: str, credibility: float, is_subtle: bool
) -> Mutation:
    description = "with the fix's edit made in another place"
    return Mutation(node, start, end, text, description, credibility, is_subtle, "transplant")


def _indent(function: Function, node: Node) -> str:
    return indentation(function.lines[node.line])


def _moved(text: str, old_indent: str, new_indent: str) -> str:
    return text.replace("\n" + old_indent, "\n" + new_indent)


def _needed_names(fixed: Function, nodes: Sequence[Node], hole: Node | None = None) -> set[str]:
    """The locals that new code reads and does not declare."""
    scopes = scopes_of(fixed)
    return {
        local.name
        for node in nodes
        for leaf in node.leaves()
        if (local := scopes.resolve(leaf)) and not (hole and hole.holds(leaf))
        if not any(each.holds(local.binding) for each in nodes)
    }


def _can_see(function: Function, offset: int, names: set[str]) -> bool:
    return names <= {local.name for local in scopes_of(function).visible_at(offset)}


def _of_statements(faulty: Function, fixed: Function, change: Change) -> Iterator[Mutation]:
    right, first, last = gap_of(faulty, change), change.new[0], change.new[-1]
    if right is None or not all(map(stands_alone, change.new)):
        return
    start, end = whole_lines(first, last)
    needed, jumps = _needed_names(fixed, change.new), any(n.find("jump") for n in change.new)
    # Of a check, only the condition counts: the failing test may not care what its body reads.
    read = set().union(*(places(fixed, node, into_blocks=False) for node in change.new))
    others = [
        gap
        for gap in gaps(faulty)
        if gap != right and _can_see(faulty, gap.offset, needed)
        if gap.block.within("loop") or not jumps
    ]
    for gap in (right, *others):
        at = len("\n".join(faulty.lines[: gap.line]))
        text = _moved("\n" + fixed.text[start:end], _indent(fixed, first), gap.indent)
        is_wrong = is_on_another_path(gap, right) or is_too_early(faulty, read, gap, right)
        yield _transplant(gap.block, at, at, text, 1, not is_wrong)


def _of_element(faulty: Function, fixed: Function, change: Change) -> Iterator[Mutation]:
    """An argument or an entry that was added at the end of a list."""
    own, added = change.parent, change.new[0]
    if not own.has("call.arguments", "collection") or not own.operands:
        return
    if change.offset != own.operands[-1].end:
        return
    needed = _needed_names(fixed, change.new)
    others = [
        node
        for node in mutable_nodes(faulty)
        if node is not own and node.operands and _heading(node) == _heading(own)
        if _can_see(faulty, node.start, needed) and shape(added) not in map(shape, node.operands)
    ]
    for node in (own, *others):
        last = node.operands[-1]
        indent = _indent(faulty, last)
        text = _moved(fixed.text[added.start : change.new[-1].end], _indent(fixed, added), indent)
        gap = ",\n" + indent if last.line != node.line else ", "
        is_subtle = _may_compensate(faulty, own, node)
        yield _transplant(node, last.end, last.end, gap + text, 1, is_subtle)


def _heading(node: Node) -> str:
    name = node.parent.part("call.name") if node.parent and node.has("call.arguments") else None
    first = next(iter(node.operands[0].leaves()), node)
    opening = first.type if first.has("string", "number") else first.text
    return f"{node.type} {name.text if name else opening}"


def _of_replacement(faulty: Function, fixed: Function, old: Node, new: Node) -> Iterator[Mutation]:
    hole = copy_inside(new, old) if old.named else None
    # Elsewhere, `self.a` for `self` or a name for a null is nonsense. A block needs its heading.
    is_bound = old.has("block", "constant") or old.text in faulty.language.settings.receivers
    others = [] if is_bound and not new.has("constant") else mutable_nodes(faulty)
    needed = _needed_names(fixed, [new], hole)
    # In `x and x.size`, the new part is about `x`, so it only suits a place that is too.
    subjects = needed & {leaf.text for leaf in old.leaves()} if hole else set()
    only_narrows = bool(hole) and new.bare.operator in CONJUNCTIONS and not old.within("not")
    for node in [old, *(each for each in others if each is not old)]:
        credibility = 1.0 if node is old else _fit(faulty, old, node, is_wrapped=bool(hole))
        if node is not old and not (credibility and _can_see(faulty, node.start, needed)):
            continue
        # Brackets that the real edit needed would look odd beside another operator.
        if new.has("group") and _operator_around(node) != _operator_around(old):
            continue
        if not subjects <= {leaf.text for leaf in node.leaves()}:
            credibility *= 0.2
        indents = _indent(fixed, new), _indent(faulty, node)
        text = _wrapped(fixed, new, hole, node, indents) if hole else _moved(new.text, *indents)
        # A case that one check misses may end just as well in another that is widened.
        # New statements may do their work anywhere on the failing path.
        may_catch = is_truth(node) and not only_narrows
        may_work = (may_catch or node.is_statement) and not exclusive(old, node)
        is_subtle = may_work or _may_compensate(faulty, old, node)
        yield _transplant(node, node.start, node.end, text, credibility, is_subtle)


def _operator_around(node: Node) -> str:
    return node.parent.operator if node.parent else ""


def _binds_tightly(node: Node | None) -> bool:
    return node is not None and node.has("binary", "member", "not")


def _wrapped(fixed: Function, new: Node, hole: Node, node: Node, indents: tuple[str, str]) -> str:
    """`new`, with `node` in place of `hole`."""
    deeper = _indent(fixed, hole).removeprefix(_indent(fixed, new))
    text = node.text.replace("\n", "\n" + deeper) if node.is_statement else node.text
    binds_loosely = node.has("binary", "conditional") and node.operator != hole.bare.operator
    is_safe = _operator_around(hole) in LOGICAL and node.operator not in ("", "or", "||")
    if binds_loosely and _binds_tightly(hole.parent) and not is_safe:
        text = f"({text})"
    before, after = fixed.text[new.start : hole.start], fixed.text[hole.end : new.end]
    text = _moved(before, *indents) + text + _moved(after, *indents)
    around = _operator_around(node)
    is_same = _operator_around(new) == around != "" or (
        new.operator in ARITHMETIC and around in (*MIRRORED, *NEGATED, *LOGICAL)
    )
    is_loose = new.has("binary", "conditional") and _binds_tightly(node.parent) and not is_same
    return f"({text})" if is_loose else text


def _fit(function: Function, old: Node, node: Node, *, is_wrapped: bool) -> float:
    """How credible an edit that was made to `old` is at `node`; 0 if it is not."""
    if node.holds(old) or old.holds(node) or node.has("binding", "assignment.target", "label"):
        return 0
    if node.roles & _PARTS != old.roles & _PARTS:
        return 0
    if old.is_statement or node.is_statement:
        is_alike = old.is_statement and node.is_statement and old.core.roles == node.core.roles
        is_free = stands_alone(node) and not declares_for_later(function, [node])
        return float(is_wrapped and is_alike and is_free)
    is_set_alike = bool(old.parent and node.parent and old.parent.type == node.parent.type)
    if shape(node) == shape(old) and is_truth(node) == is_truth(old):
        return 1.5 if is_set_alike else 0.5
    if not is_wrapped:
        return 0
    if is_truth(old) or is_truth(node):
        wholes = (each for each in (node, node.parent) if each and each.bare is node)
        return float(is_truth(old) and any(each.has("condition") for each in wholes))
    if old.is_variable and node.is_variable:
        return 0.7 * (node.text in dict(lookalikes(function, old)))
    if is_number(function, old) and is_number(function, node) and not node.has("number"):
        return 0.6
    return 0.3 * (old.named and old.type == node.type and is_set_alike)


def _may_compensate(function: Function, faulty: Node, other: Node) -> bool:
    """Whether an edit at `other` could have the effect of one at `faulty`."""
    here, there = faulty.statement, other.statement
    if here is None or there is None:
        return True
    if exclusive(faulty, other):
        return False
    if here is there:
        shared = next(node for node in (faulty, *faulty.ancestors()) if node.holds(other))
        return shared.operator in ("+", "-", *LOGICAL) or is_truth(other)
    flow = flow_of(function)
    linked = flow.backward_slice(here, control=False) | flow.forward_slice(here)
    return there in linked or there.holds(here) or here.holds(there)
