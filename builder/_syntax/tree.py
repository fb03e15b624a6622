"""One function as a tree of plain nodes, labelled with the roles that all languages share."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, wraps
from typing import Any, TypeVar

import tree_sitter

from builder import _limits
from builder._syntax.folds import MARK, Folds
from builder._syntax.frames import Frame, framed
from builder._syntax.languages import Language
from builder._syntax.roles import Captures, roles_by_node

T = TypeVar("T")
# A name with one of these roles refers to no variable.
_LABELS = frozenset({"member.name", "label", "type", "function.name"})


class Node:
    """A piece of syntax. Offsets count characters of the function's text."""

    __slots__ = (
        "children",
        "end",
        "named",
        "parent",
        "roles",
        "shape",
        "source",
        "start",
        "type",
        "visible",
    )

    source: str
    start: int
    end: int
    type: str
    named: bool
    roles: frozenset[str]
    parent: "Node | None"
    children: Sequence["Node"]
    # The children that bear on behaviour.
    visible: Sequence["Node"]
    # Filled in by canonical.shape.
    shape: str | None

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.count("\n", 0, self.start)

    @property
    def last_line(self) -> int:
        return self.source.count("\n", 0, max(self.end - 1, self.start))

    @property
    def operands(self) -> list["Node"]:
        """The visible children, without keywords, brackets and operators."""
        return [child for child in self.visible if child.named and "operator" not in child.roles]

    @property
    def bare(self) -> "Node":
        """This node, without the brackets around it."""
        node = self
        while "group" in node.roles and len(node.operands) == 1:
            node = node.operands[0]
        return node

    @property
    def operator(self) -> str:
        return " ".join(child.text for child in self.children if child.has("operator"))

    @property
    def is_variable(self) -> bool:
        return "name" in self.roles and _LABELS.isdisjoint(self.roles)

    @property
    def is_statement(self) -> bool:
        return self.named and self.parent is not None and "block" in self.parent.roles

    @property
    def statement(self) -> "Node | None":
        """The innermost statement that holds this node."""
        return next((node for node in (self, *self.ancestors()) if node.is_statement), None)

    @property
    def core(self) -> "Node":
        """What a statement consists of: the call in `call();`."""
        node = self
        while not node.roles - {"scope"} and len(node.visible) == 1:
            node = node.visible[0]
        return node

    def has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)

    def holds(self, other: "Node") -> bool:
        return self.start <= other.start and other.end <= self.end

    def within(self, *roles: str) -> bool:
        return any(node.has(*roles) for node in (self, *self.ancestors()))

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def walk(self, *, into_blocks: bool = True) -> Iterator["Node"]:
        """This node and its visible descendants, in reading order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if below := node.visible:
                stack += (
                    below[::-1] if into_blocks else [n for n in below[::-1] if not n.has("block")]
                )

    def find(self, *roles: str) -> list["Node"]:
        return [node for node in self.walk() if not node.roles.isdisjoint(roles)]

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if not node.children]

    def part(self, role: str) -> "Node | None":
        """The nearest descendant in a role such as "call.name", unless it is another call's."""
        family = role.partition(".")[0]
        queue = deque(self.children)
        while queue:
            node = queue.popleft()
            if node.has(role):
                return node
            if not node.has(family, "call.arguments", "block"):
                queue += node.children
        return None


class Function:
    """A function's whole lines, parsed apart from its file."""

    def __init__(
        self,
        language: Language,
        text: str,
        unparsed: Sequence[str],
        folds: Folds,
        grow: Callable[[], Node],
    ) -> None:
        self.language = language
        self.text = text
        # The lines that the grammar cannot read. An edit is sound only if it leaves them the same.
        self.unparsed = unparsed
        # Each is one token, in the role "folded".
        self.folds = folds
        self.analyses: dict[object, Any] = {}
        self._grow = grow

    @cached_property
    def root(self) -> Node:
        """Often only a function's text is wanted, and nodes cost more than parsing does."""
        root = self._grow()
        del self._grow
        return root

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def nodes(self) -> list[Node]:
        nodes, stack = [], [self.root]
        while stack:  # As Node.walk does, without the cost of a generator.
            nodes.append(node := stack.pop())
            if node.visible:
                stack += node.visible[::-1]
        return nodes

    @cached_property
    def leaves(self) -> list[Node]:
        return [node for node in self.nodes if not node.children]

    @cached_property
    def statements(self) -> list[Node]:
        found = [child for block in self.find("block") for child in block.visible if child.named]
        return sorted(found, key=lambda node: (node.start, -node.end))

    @cached_property
    def bound_names(self) -> frozenset[str]:
        """Every name that may be a local's."""
        return frozenset(node.text for node in self.find("binding", "parameter"))

    def find(self, *roles: str) -> list[Node]:
        wanted = {each for each in self._role_sets if not each.isdisjoint(roles)}
        return [node for node in self.nodes if node.roles in wanted] if wanted else []

    @cached_property
    def _role_sets(self) -> set[frozenset[str]]:
        return {node.roles for node in self.nodes}


def once_per_function(analyse: Callable[[Function], T]) -> Callable[[Function], T]:
    """Keeps each result with its function, since a cache would keep the tree alive."""

    @wraps(analyse)
    def recall(function: Function) -> T:
        if analyse not in function.analyses:
            function.analyses[analyse] = analyse(function)
        result: T = function.analyses[analyse]
        return result

    return recall


@lru_cache(maxsize=128)
def parse_function(language: Language, text: str) -> Function | None:
    """None if the text is not one whole function, or nests too deeply. See `Function.unparsed`."""
    return function_in(language, text, framed(language, text))


def parse_file(language: Language, text: str) -> Node | None:
    """A whole file, or some statements. None if it nests too deeply."""
    tree = language.parse(text)
    if _nests_too_deeply(tree):
        return None
    captures = tree_sitter.QueryCursor(language.outline_query).captures(tree)
    return _convert(language, tree, captures | language.roles.captures(tree), text, 0)


def function_in(
    language: Language, text: str, frame: Frame, folds: Folds | None = None
) -> Function | None:
    if (top := frame.function) is None or _nests_too_deeply(top):
        return None

    def grow() -> Node:
        captures = frame.captures | language.roles.captures(top)
        captures["function"] = [*captures.get("function", []), top]
        if frame.errors:
            # Such code may use any local, so none is renamed.
            captures["reflection"] = [*captures.get("reflection", []), top]
        if folds:
            marks = MARK.finditer(frame.parsed.source)
            found = (top.descendant_for_byte_range(*mark.span()) for mark in marks)
            captures["folded"] = list(filter(None, found))
        return _convert(language, top, captures, text, len(frame.opening.encode()))

    unparsed = [text.split("\n")[row].strip() for row in frame.errors]
    return Function(language, text, unparsed, folds or Folds(language, text), grow)


def _nests_too_deeply(top: tree_sitter.Node) -> bool:
    """A node is no deeper than it is large, so only the large ones are opened."""
    level = [top]
    for room in range(_limits.NESTING + 2, 0, -1):
        level = [below for node in level if node.descendant_count > room for below in node.children]
        if not level:
            return False
    return True


def _convert(
    language: Language, top: tree_sitter.Node, captures: Captures, text: str, shift: int
) -> Node:
    """Mining spends much of its time here, hence the inlining."""
    kind_of, captured = language.roles.kind, roles_by_node(captures).get

    def build(parent: Node | None, raws: list[tree_sitter.Node]) -> tuple[list[Node], list[Node]]:
        children, visible = [], []
        for raw in raws:
            node = Node()
            node.type, node.named, own, is_visible, is_atom = kind_of(raw.kind_id, captured(raw.id))
            node.roles = own
            node.source = text
            node.start = raw.start_byte - shift
            node.end = raw.end_byte - shift
            node.parent = parent
            node.shape = None
            if is_atom or not raw.child_count:
                node.children = node.visible = ()
            else:
                node.children, node.visible = build(node, raw.children)  # noqa: F821
                is_quoted = "string" in own or (parent and "string" in parent.roles)
                if is_quoted and _is_plain_text(node):
                    node.children = node.visible = ()
            children.append(node)
            if is_visible:
                visible.append(node)
        return children, visible if len(visible) < len(children) else children

    # A node of the parser's keeps the children that it was asked for, so this is a copy.
    [root] = build(None, list(filter(None, [top.walk().node])))[0]
    del build  # It refers to itself, so it would keep the parser's tree until a collection.
    if not text.isascii() or root.end > len(text):
        _count_in_characters(root)
    return root


def _count_in_characters(root: Node) -> None:
    """Offsets were of bytes, and may lie in the frame."""
    text, nodes = root.source, [root]
    at = [index for index, character in enumerate(text) for _ in character.encode()]
    at += [len(text)] * (root.end + 1)
    for node in nodes:
        node.start, node.end = at[node.start], at[node.end]
        nodes += node.children


def _is_plain_text(node: Node) -> bool:
    """Whether a string, or a piece of one, has no code in it and is read as one token."""
    return "name" not in node.roles and all(map(_is_plain_text, node.visible))
