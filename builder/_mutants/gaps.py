"""The places between statements, and which of them would surely not do for a missing statement."""

from dataclasses import dataclass

from builder._mutants.layout import stands_alone
from builder._syntax.changes import Change
from builder._syntax.flow import always_exits, flow_of, places
from builder._syntax.lines import indentation
from builder._syntax.tree import Function, Node


@dataclass(frozen=True)
class Gap:
    block: Node
    # The line that an insertion would become, and its indentation.
    line: int
    indent: str
    offset: int


def gaps(function: Function) -> list[Gap]:
    found = []
    for block in function.find("block"):
        statements = [node for node in block.operands if not node.has("handler", "string")]
        if statements and all(map(stands_alone, statements)):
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


def is_on_another_path(gap: Gap, right: Gap) -> bool:
    """Whether no run of the function can pass both gaps."""
    if any(node.has("loop") for node in _enclosing(gap) if node in _enclosing(right)):
        return False
    first, second = sorted((gap, right), key=lambda each: each.offset)
    apart = [node for node in _enclosing(first) if node not in _enclosing(second)]
    lasts = [node.operands[-1] for node in apart if node.has("block") and node.operands]
    if any(last.core.has("return") for last in lasts) or any(
        last.core.has("throw") and not last.within("try") for last in lasts
    ):
        return True
    shared = apart[-1].parent if apart else None
    # The cases of a switch can fall through, unless each ends in an exit.
    falls = shared and not shared.part("condition") and not any(map(always_exits, lasts))
    return bool(shared and shared.has("branch") and second.block is not shared and not falls)


def is_too_early(faulty: Function, needed: set[str], gap: Gap, right: Gap) -> bool:
    """Whether one of the values that the missing code reads is always set anew after `gap`.

    The failing run may skip a branch, and `x = tidy(x)` may leave `x` as it was.
    """
    flow = flow_of(faulty)
    for setter in faulty.statements:
        is_between = gap.offset <= setter.start and setter.end <= right.offset
        if is_between and setter.core.has("assignment") and setter.parent in _enclosing(right):
            targets = {node.text for node in setter.find("assignment.target") if node.is_variable}
            read = set().union(*(places(faulty, node) for node in setter.find("assignment.value")))
            if (targets - read) & needed & flow.definitions[setter]:
                return True
    return False


def _enclosing(gap: Gap) -> list[Node]:
    """By the tree and not by range, since a block's only statement spans the whole block."""
    return [gap.block, *gap.block.ancestors()]
