"""Which local variable each name in a function refers to."""

from dataclasses import dataclass, field
from functools import lru_cache

from builder._syntax.tree import Function, Node


@dataclass(eq=False)
class Local:
    """A parameter or a local variable."""

    name: str
    scope: Node
    binding: Node
    occurrences: list[Node] = field(default_factory=list)

    @property
    def is_parameter(self) -> bool:
        return self.binding.has("parameter")

    @property
    def declared_type(self) -> str:
        """The type that it is declared with, as written, or ""."""
        for node in list(self.binding.ancestors())[:3]:
            if node.has("block", "function", "parameters"):
                break
            for child in node.children:
                if child.has("declared_type"):
                    around = node.source[child.end : self.binding.start]
                    marks = "".join(mark for mark in around if mark in "*&")
                    return "".join(child.text.split()).lstrip(":") + marks
        return ""


class Scopes:
    def __init__(self, function: Function) -> None:
        self.locals: list[Local] = []
        self._by_node: dict[Node, Local] = {}
        self._root = function.root
        receivers = function.language.settings.receivers
        foreign = {node.text for node in function.find("nonlocal")}.union(receivers)
        names = [node for node in function.nodes if node.is_variable and node.text not in foreign]
        declared: dict[tuple[Node, str], Local] = {}
        for node in names:
            if node.has("binding", "parameter"):
                key = (self._scopes_around(node)[0], node.text)
                if key not in declared:
                    declared[key] = Local(node.text, key[0], node)
        self.locals = list(declared.values())
        known = {local.name for local in self.locals}
        for node in names:
            if node.text in known:
                keys = ((scope, node.text) for scope in self._scopes_around(node))
                if local := next(filter(None, map(declared.get, keys)), None):
                    local.occurrences.append(node)
                    self._by_node[node] = local

    def _scopes_around(self, node: Node) -> list[Node]:
        return [outer for outer in node.ancestors() if outer.has("scope") or outer is self._root]

    def resolve(self, node: Node) -> Local | None:
        return self._by_node.get(node)

    def visible_at(self, offset: int) -> list[Local]:
        """The locals that surely have a value at an offset."""
        return [
            local
            for local in self.locals
            if local.scope.start <= offset <= local.scope.end
            and any(_reaches(node, offset) for node in local.occurrences)
        ]


def _reaches(occurrence: Node, offset: int) -> bool:
    """Whether every path to the offset passes this occurrence, which shows the name is bound."""
    if occurrence.has("parameter"):
        return occurrence.end <= offset
    statement = occurrence.statement
    if statement is None or statement.parent is None or occurrence.end > offset:
        return False
    if offset < statement.end:
        return any(block.start <= offset <= block.end for block in statement.find("block"))
    inner = any(n.has("scope", "loop") and statement.holds(n) for n in occurrence.ancestors())
    return not inner and offset <= statement.parent.end


@lru_cache(maxsize=128)
def scopes_of(function: Function) -> Scopes:
    return Scopes(function)
