"""The places between statements, and which of them would not do for a missing statement."""

from dataclasses import dataclass

from builder._mutants.removals import stands_alone
from builder._questions.case import Place
from builder._syntax.changes import Change
from builder._syntax.flow import always_exits, flow_of, is_guard, places
from builder._syntax.lines import indentation
from builder._syntax.tree import Function, Node


@dataclass(frozen=True)
class Gap:
    block: Node
    # The line that an insertion would become, and its indentation.
    line: int
    indent: str
    offset: int


@dataclass(frozen=True)
class WrongGap:
    gap: Gap
    reason: str
    # It is on a path that the failing test may take, so only a run can tell that it is wrong.
    is_near_miss: bool = False


def gaps(function: Function) -> list[Gap]:
    found = []
    for block in function.find("block"):
        statements = [node for node in block.operands if not node.has("handler", "string")]
        if statements and all(stands_alone(function, node) for node in statements):
            indent, last = indentation(function.lines[statements[0].line]), statements[-1]
            found += [Gap(block, node.line, indent, node.start) for node in statements]
            if not always_exits(last) and not last.core.has("result"):
                found.append(Gap(block, last.last_line + 1, indent, last.end))
    return found


def gap_of(function: Function, change: Change) -> Gap | None:
    """Where a change inserts statements."""
    if change.old or not change.is_of_statements:
        return None
    later = [g for g in gaps(function) if g.block is change.parent and g.offset >= change.offset]
    return min(later, key=lambda gap: gap.offset, default=None)


def wrong_gaps(place: Place, change: Change, right: Gap) -> list[WrongGap]:
    """The gaps in which the inserted statements would not have the same effect."""
    judged = (_judged(place, change, right, gap) for gap in gaps(place.faulty) if gap != right)
    return [each for each in judged if each]


def _judged(place: Place, change: Change, right: Gap, gap: Gap) -> WrongGap | None:
    if gap.block not in _enclosing(right):
        return _on_another_path(right, gap)
    flow, fixed = flow_of(place.faulty), flow_of(place.fixed)
    low, high = sorted((gap.offset, right.offset))
    between = [s for s in place.faulty.statements if low <= s.start and s.end <= high]
    # Of a check, only the condition counts: the failing test may not care what its body reads.
    read = set().union(*(places(place.fixed, node, into_blocks=False) for node in change.new))
    if gap.offset < right.offset:
        setters = [s for s in between if flow.definitions[s] & read and s.core.has("assignment")]
        is_sure = any(_surely_changes(place.faulty, setter, right) for setter in setters)
        reason = "it would come before the value that it needs is set"
        return WrongGap(gap, reason, is_near_miss=not is_sure) if setters else None
    if right.block is not gap.block and always_exits(right.block.operands[-1]):
        return WrongGap(gap, "it would be past the exit that the faulty path takes")
    inserted = [inner for node in change.new for inner in node.walk() if inner.is_statement]
    written = set().union(*(fixed.definitions[statement] for statement in inserted))
    # Most code works as well a little later, if the failing test does not take the path between.
    if any(flow.uses[statement] & written for statement in between):
        return WrongGap(gap, "it would come after the value is used", is_near_miss=True)
    if any(map(is_guard, change.new)) and any(flow.uses[s] & read for s in between):
        return WrongGap(gap, "it would come after the code that it protects", is_near_miss=True)
    return None


def _surely_changes(function: Function, setter: Node, right: Gap) -> bool:
    """The failing run may skip a branch, and `x = tidy(x)` may leave `x` as it was.

    An assignment to one member of an object may leave alone the member that is read.
    """
    targets = {node.text for node in setter.find("assignment.target") if node.is_variable}
    read = set().union(*(places(function, node) for node in setter.find("assignment.value")))
    return setter.parent in _enclosing(right) and bool(targets - read)


def _enclosing(gap: Gap) -> list[Node]:
    """By the tree and not by range, since a block's only statement spans the whole block."""
    return [gap.block, *gap.block.ancestors()]


def is_on_the_way(gap: Gap, right: Gap) -> bool:
    """Whether every run that reaches `right` has passed `gap`."""
    return gap.block in _enclosing(right) and gap.offset < right.offset


def _on_another_path(right: Gap, gap: Gap) -> WrongGap | None:
    apart = [node for node in _enclosing(gap) if node not in _enclosing(right)]
    shared = apart[-1].parent
    if shared and shared.has("branch"):
        return WrongGap(gap, "it would be in another branch")
    blocks = [node for node in apart if node.has("block") and node.operands]
    exits = [node.operands[-1] for node in blocks if always_exits(node.operands[-1])]
    if gap.offset < right.offset and exits:
        # After a `continue` or a `break`, the run may yet come to the fault.
        may_return = all(each.core.has("jump") for each in exits)
        return WrongGap(gap, "it would be on a path that leaves before the fault", may_return)
    if any(node.has("branch", "handler", "loop") for node in apart):
        reason = "it would run on only some of the paths that need it"
        return WrongGap(gap, reason, is_near_miss=True)
    return None
