"""One function as a tree of plain nodes, labelled with the roles that all languages share."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache, cached_property, lru_cache, wraps
from itertools import accumulate
from operator import attrgetter
from typing import Any, TypeVar

import tree_sitter

from builder import _limits
from builder._syntax.frames import Frame, framed
from builder._syntax.languages import Language
from builder._syntax.lines import has_word

T = TypeVar("T")
_NO_ROLES: frozenset[str] = frozenset()
# A name with one of these roles refers to no variable.
_LABELS = frozenset({"member.name", "label", "type", "function.name"})
_ATOMS = frozenset({"name", "number", "constant", "comment", "operator"})
_UNSEEN = frozenset({"comment", "docstring", "cosmetic"})
# There are few distinct sets of roles, so nodes share them.
_joined = cache(frozenset[str].union)
_FOLDED, _PARAMETERS = frozenset({"folded"}), frozenset({"parameters"})
# What can be folded besides statements.
_FOLDABLE = _UNSEEN | _PARAMETERS
# A statement of so few nodes is not worth folding.
_SMALL = 3


class FoldError(Exception):
    """The answer may lie within a folded statement. The arguments are pieces of its lines."""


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
        root: Node,
        unparsed: Sequence[str],
        folded: Sequence[str],
        bindings: Sequence[tree_sitter.Node],
    ) -> None:
        self.language = language
        self.text = text
        self.root = root
        # The lines that the grammar cannot read. An edit is sound only if it leaves them the same.
        self.unparsed = unparsed
        # The statements that are one token each, in the role "folded". See forest.py.
        self.folded = folded
        self._bindings = bindings
        self.analyses: dict[object, Any] = {}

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
        """Every name that may be a local's, in folded statements too."""
        if self.folded:
            return frozenset((node.text or b"").decode() for node in self._bindings)
        return frozenset(node.text for node in self.find("binding", "parameter"))

    def hides(self, name: str) -> bool:
        """Whether a name may be used in a folded statement."""
        return any(name in text and has_word(name, text) for text in self.folded)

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
    captures = tree_sitter.QueryCursor(language.outline_query).captures(tree)
    roles = tree_sitter.QueryCursor(language.roles_query).captures(tree)
    return _convert(tree, _roles_by_node(captures | roles), text, 0)


def function_in(
    language: Language, text: str, frame: Frame, same: Set[str] = frozenset()
) -> Function | None:
    """A statement whose lines are all among the `same` is folded into one token."""
    if frame.function is None:
        return None
    if not frame.roles:
        frame.roles.update(tree_sitter.QueryCursor(language.roles_query).captures(frame.function))
    captures = frame.captures | frame.roles
    captures["function"] = [*captures.get("function", []), frame.function]
    if frame.errors:
        # Such code may use any local, so none is renamed.
        captures["reflection"] = [*captures.get("reflection", []), frame.function]
    lines = text.split("\n")
    folds = _Folds(lines, same) if same and "reflection" not in captures else None
    shift = len(frame.opening.encode())
    if (root := _convert(frame.function, _roles_by_node(captures), text, shift, folds)) is None:
        return None
    unparsed = [lines[row].strip() for row in frame.errors]
    bound = [*captures.get("binding", ()), *captures.get("parameter", ())] if folds else []
    return Function(language, text, root, unparsed, folds.made if folds else [], bound)


class _Folds:
    """Where statements may be folded, and the texts of those that were."""

    def __init__(self, lines: list[str], same: Set[str]) -> None:
        self.made: list[str] = []
        ends = [0, *accumulate(len(line) + 1 for line in lines)]
        rows = [row for row, line in enumerate(lines) if line not in same]
        self._starts = [*(ends[row] for row in rows), ends[-1]]
        self._ends = [ends[row + 1] for row in rows]

    def fold(self, node: Node, size: int, depth: int) -> bool:
        # A node is no deeper than it is large, so a folded one hides no deep nesting.
        if size <= _SMALL or size + depth >= _limits.NESTING:
            return False
        if not _UNSEEN.isdisjoint(node.roles):
            return True
        if node.end > self._starts[bisect_right(self._ends, node.start)]:
            return False
        self.made.append(text := node.text)
        node.roles, node.shape = _FOLDED | node.roles & _PARAMETERS, f"\x02{text}\x03"
        return True


def _roles_by_node(captures: dict[str, list[tree_sitter.Node]]) -> dict[int, frozenset[str]]:
    roles: dict[int, frozenset[str]] = {}
    for role, nodes in captures.items():
        if not role.startswith("_"):
            added = frozenset({role})
            for key in map(attrgetter("id"), nodes):
                roles[key] = _joined(roles[key], added) if key in roles else added
    return roles


def _convert(
    top: tree_sitter.Node,
    roles: dict[int, frozenset[str]],
    text: str,
    shift: int,
    folds: _Folds | None = None,
) -> Node | None:
    """Mining spends much of its time here, hence the inlining."""
    # The character at each byte of the framed text.
    at: Sequence[int] = range(-shift, len(text) + 1)
    if not text.isascii() or top.end_byte > shift + len(text):
        inside = [index for index, character in enumerate(text) for _ in character.encode()]
        at = [0] * shift + inside + [len(text)] * (top.end_byte + 1)

    cursor = top.walk()

    def build(parent: Node | None, depth: int, is_statement: bool) -> Node:
        raw: Any = cursor.node
        node = Node()
        node.source = text
        node.start = at[raw.start_byte]
        node.end = at[raw.end_byte]
        node.type = raw.type
        node.named = raw.is_named
        node.roles = own = roles.get(raw.id, _NO_ROLES)
        node.parent = parent
        node.shape = None
        node.children = node.visible = ()
        is_foldable = folds and (is_statement or not _FOLDABLE.isdisjoint(own))
        if is_foldable and folds and folds.fold(node, raw.descendant_count, depth):
            return node
        if _ATOMS.isdisjoint(own) and cursor.goto_first_child():
            if depth > _limits.NESTING:
                raise RecursionError
            children, visible, is_block = [], [], "block" in own
            while True:
                children.append(child := build(node, depth + 1, is_block))  # noqa: F821
                if child.type not in ",;\n" and _UNSEEN.isdisjoint(child.roles):
                    visible.append(child)
                if not cursor.goto_next_sibling():
                    break
            cursor.goto_parent()
            node.children = children
            node.visible = visible if len(visible) < len(children) else children
            if ("string" in own or (parent and "string" in parent.roles)) and _is_plain_text(node):
                node.children = node.visible = ()
        return node

    try:
        return build(None, 0, False)
    except RecursionError:
        return None
    finally:
        del build  # It refers to itself, so it would keep the parser's tree until a collection.


def _is_plain_text(node: Node) -> bool:
    """Whether a string, or a piece of one, has no code in it and is read as one token."""
    return "name" not in node.roles and all(map(_is_plain_text, node.visible))
