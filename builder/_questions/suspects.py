"""Tells, without a run, where else a bug might be mended as well."""

from builder._questions.case import Place
from builder._syntax.canonical import LOGICAL
from builder._syntax.flow import exclusive, flow_of, places
from builder._syntax.tree import Function, Node


def suspects(place: Place, blamed: Node) -> set[Node]:
    """The statements that the fix touched, and those at which an edit might do its work."""
    function, flow = place.faulty, flow_of(place.faulty)
    old = [node for change in place.changes for node in change.old]
    old += [each.parent for each in place.changes if not each.old and not each.is_of_statements]
    new = [node for change in place.changes for node in change.new]
    touched = {blamed, *(node.statement for node in old if node.statement)}
    # An operator or a literal is about the values beside it.
    around = (node if node.children or node.is_variable else node.parent or node for node in old)
    read = set().union(
        *(places(function, node) for node in around), *(places(place.fixed, node) for node in new)
    )
    found = set()
    for statement in touched:
        found |= {s for s in function.statements if s.holds(statement) or statement.holds(s)}
        found |= _upstream(function, statement, read) | _downstream(function, statement)
        if statement.core.has("call"):
            # What is done to an object can as well be done by any other of its users.
            users = [s for s in function.statements if flow.uses[s] & flow.uses[statement]]
            found |= {s for s in function.statements if any(map(s.holds, users))}
        if any(node.find("conditional") or node.bare.operator in LOGICAL for node in new):
            # A case that the fix tests for might be kept out by any check before it.
            found |= set(flow.controllers(statement))
        if statement.find("block"):
            # A case that a condition misses can be caught by a like one, or by what it falls to.
            tested = read | flow.uses[statement]
            found |= {s for s in function.statements if flow.uses[s] & tested}
            found |= set(flow.controllers(statement))
    if any(
        change.is_of_statements and len(change.new) > len(change.old) for change in place.changes
    ):
        found |= {s for s in function.statements if _could_host(function, s, blamed, read)}
    return found


def _upstream(function: Function, statement: Node, read: set[str]) -> set[Node]:
    """A value can be mended where it is made, or be kept out by an earlier check."""
    flow = flow_of(function)
    found = {each for each in flow.controllers(statement) if flow.uses[each] & read}
    for source in function.statements:
        is_before = source.start < statement.start or source in flow.sources(statement)
        if is_before and flow.definitions[source] & read:
            found |= flow.backward_slice(source, control=False)
    return found


def _downstream(function: Function, statement: Node) -> set[Node]:
    """It can also be mended where it is read, and further on while it has one reader."""
    flow = flow_of(function)
    later = (each for each in function.statements if each.start > statement.start)
    readers = [each for each in later if flow.uses[each] & flow.definitions[statement]]
    return {*readers, *_downstream(function, readers[0])} if len(readers) == 1 else {*readers}


def _could_host(function: Function, statement: Node, blamed: Node, read: set[str]) -> bool:
    """New statements may work anywhere on the failing path, once their values are there."""
    if exclusive(statement, blamed) and not blamed.within("loop"):
        return False
    between = (s for s in function.statements if statement.end <= s.start < blamed.start)
    return not any(node.text in read for each in between for node in each.find("binding"))
