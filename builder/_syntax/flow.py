"""Definitions, uses, control dependence and slices, within one function."""

from functools import lru_cache

from builder._syntax.tree import Function, Node

EXITS = ("return", "throw", "jump")


def place(function: Function, node: Node) -> str:
    """The variable, or the member of the receiver, that a node names; else ""."""
    receivers = function.language.settings.receivers
    if node.is_variable and not node.has("call.name"):
        return "" if node.text in receivers else node.text
    owner, name = node.part("member.object"), node.part("member.name")
    if node.has("member") and owner and name and owner.text in receivers:
        return "" if name.has("call.name") else f"{owner.text}.{name.text}"
    return ""


def places(function: Function, node: Node, *, into_blocks: bool = True) -> set[str]:
    inner = node.walk(into_blocks=into_blocks)
    return {place(function, each) for each in inner if each.has("name", "member")} - {""}


def always_exits(statement: Node) -> bool:
    return statement.core.has(*EXITS)


def is_guard(statement: Node) -> bool:
    """Whether a statement is a test that leaves early: `if missing: return`."""
    return statement.core.has("branch") and bool(statement.find(*EXITS))


class Flow:
    """What each statement reads and writes. A compound statement counts for its heading."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self.uses = {s: places(function, s, into_blocks=False) for s in function.statements}
        self.definitions = {s: self._written(s) for s in function.statements}

    def _written(self, statement: Node) -> set[str]:
        written: set[str] = set()
        for node in statement.walk(into_blocks=False):
            if node.has("binding", "assignment.target"):
                written |= places(self._function, node)
        # A call made for its effect may change whatever it is given.
        return written | self.uses[statement] if statement.core.has("call") else written

    def controllers(self, statement: Node) -> list[Node]:
        """The statements that decide whether this one runs: those around it, and earlier guards."""
        chain = [node for node in (statement, *statement.ancestors()) if node.is_statement]
        guards = [
            earlier
            for link in chain
            for earlier in (link.parent.operands if link.parent else [])
            if earlier.start < link.start and is_guard(earlier)
        ]
        return chain[1:] + guards

    def sources(self, statement: Node) -> list[Node]:
        """The statements whose writes this one may read."""
        loops = [node for node in statement.ancestors() if node.has("loop")]
        reach = loops[-1].end if loops else statement.start
        return [
            other
            for other, written in self.definitions.items()
            if other.start < reach and other is not statement and written & self.uses[statement]
        ]

    def backward_slice(self, statement: Node, *, control: bool = True) -> set[Node]:
        """The statement, and every other that can affect it."""
        found, pending = {statement}, [statement]
        while pending:
            current = pending.pop()
            for other in self.sources(current) + (self.controllers(current) if control else []):
                if other not in found:
                    found.add(other)
                    pending.append(other)
        return found

    def forward_slice(self, statement: Node) -> set[Node]:
        """The statement, and every later one that its writes can reach."""
        found, written = {statement}, set(self.definitions[statement])
        for other in self._function.statements:
            if other.start > statement.start and written & self.uses[other]:
                found.add(other)
                written |= self.definitions[other]
        return found


def exclusive(one: Node, other: Node) -> bool:
    """Whether two nodes stand on different arms of a branch, or an exit parts them."""
    first, second = sorted((one, other), key=lambda node: node.start)
    blocks = [node for node in first.ancestors() if node.has("block") and not node.holds(second)]
    if any(block.operands and always_exits(block.operands[-1]) for block in blocks):
        return True
    shared = next((node for node in first.ancestors() if node.holds(second)), None)
    return bool(blocks and shared and shared.has("branch"))


@lru_cache(maxsize=32)
def flow_of(function: Function) -> Flow:
    return Flow(function)
