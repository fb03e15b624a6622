"""Which local variable each name in a function refers to."""

import re
from dataclasses import dataclass, field

from builder._syntax.tree import Function, Node, once_per_function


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
            if node.has("scope"):
                break
        return ""


class Scopes:
    def __init__(self, function: Function) -> None:
        self._by_node: dict[Node, Local] = {}
        self._root = function.root
        receivers = function.language.settings.receivers
        foreign = {node.text for node in function.find("nonlocal")}.union(receivers)
        names = [node for node in function.nodes if node.is_variable and node.text not in foreign]
        self._declare_first = function.language.settings.declare_first
        self._declared: dict[tuple[Node, str], Local] = {}
        for node in names:
            if node.has("binding", "parameter") and not (
                node.has("rebinding") and self._find(node)
            ):
                scope = self._scopes_around(node)[0]
                self._declared.setdefault((scope, node.text), Local(node.text, scope, node))
        self.locals = list(self._declared.values())
        known = {local.name for local in self.locals}
        for node in names:
            if node.text in known and (local := self._find(node)):
                local.occurrences.append(node)
                self._by_node[node] = local
        # Names that are spelled out where a renaming would not reach, as in `{name}`.
        marked = (c.text for n in function.nodes for c in n.children if "shorthand" in c.roles)
        spelled = set(re.findall(r"\w+", " ".join(marked)))
        reflects = bool(function.find("reflection"))
        self.renamable = [
            local for local in self.locals if not reflects and local.name.lstrip("$") not in spelled
        ]

    def _scopes_around(self, node: Node) -> list[Node]:
        return [
            outer for outer in node.ancestors() if "scope" in outer.roles or outer is self._root
        ]

    def _find(self, node: Node) -> Local | None:
        for scope in self._scopes_around(node):
            local = self._declared.get((scope, node.text))
            if local and not (self._declare_first and _precedes(node, local.binding)):
                return local
        return None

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


def _precedes(use: Node, binding: Node) -> bool:
    """Whether a name is read before it is declared, as the second `n` in `let n = n + 1` is."""
    return use.start < binding.start or any(
        node.has("outside")
        and node.parent
        and node.parent.holds(binding)
        and not node.holds(binding)
        for node in (use, *use.ancestors())
    )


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


@once_per_function
def scopes_of(function: Function) -> Scopes:
    return Scopes(function)
