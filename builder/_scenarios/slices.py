"""Cuts one assertion out of a test file, with just the set-up that it needs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product

from builder._records import RegressionTest
from builder._scenarios.dialects.base import Case, Dialect, Import, Read
from builder._syntax.tree import Node

_MOST_ROWS = 6
_MOST_LINES = 40
_MOST_CHARACTERS = 2000
_HELPER_DEPTH = 2
_PRINTS = re.compile(r"print\(|console\.")


@dataclass(frozen=True)
class Slice:
    """Statements that need nothing but their imports, and that `show` what a test asserted."""

    imports: tuple[Import, ...]
    body: str


@dataclass(frozen=True)
class _Step:
    text: str
    # The names that it gives a value, whatever they held before; and all that it may.
    sets: frozenset[str]
    binds: frozenset[str]
    uses: frozenset[str]
    imports: tuple[Import, ...] = ()
    is_definition: bool = False


def slices(dialect: Dialect, tests: Sequence[RegressionTest], read: Read) -> Iterator[Slice]:
    """From some tests of one file. The assertions and rows that the fix added come first."""
    path = tests[0].path
    text = read(path) or ""
    if not (root := dialect.parse(text)):
        return
    shared = [tree for p in dialect.shared_files(path) if (tree := dialect.parse(read(p) or ""))]
    file = _TestFile(dialect, root, shared, tests)
    seen = set()
    for statements in file.programs():
        found = _sliced(dialect, statements)
        if found and found not in seen:
            seen.add(found)
            yield found


class _TestFile:
    def __init__(
        self, dialect: Dialect, root: Node, shared: Sequence[Node], tests: Sequence[RegressionTest]
    ) -> None:
        self._dialect, self._root, self._shared = dialect, root, shared
        self._changed, self._added = _offsets(root.source, tests)
        self._set_ups: dict[tuple[Node, Node], list[str]] = {}
        self._helpers = {
            name: function
            for node in root.walk()
            if (name := dialect.defined(node)) and not name.startswith("test")
            for function in islice((n for n in node.walk() if n.type in dialect.FUNCTIONS), 1)
            if function.parent and node.type not in dialect.CLASSES
        }
        self._outside = [text for tree in shared[::-1] for text in dialect.set_up(tree, tree, ())]

    def programs(self) -> Iterator[list[str]]:
        """Each way through the file to an assertion, as the statements on the way."""
        found = [
            n for n in self._root.walk() if self._overlaps(n, self._changed) and self._checks(n)
        ]
        found.sort(key=lambda node: not self._overlaps(node, self._added))
        for node in found or self._in_loops_over_added_rows():
            for before, ending in product(self._ways_to(node, self._root), self._endings(node)):
                yield [*self._outside, *before, *ending]

    def _checks(self, node: Node) -> bool:
        return self._dialect.subjects(node) is not None or self._helper(node) is not None

    def _in_loops_over_added_rows(self) -> Iterator[Node]:
        for node in self._root.walk():
            last = node.operands[-1] if node.operands else node
            if any(self._is_new(case) for case in self._dialect.cases(node, last)):
                yield from filter(self._checks, last.walk())

    def _helper(self, node: Node) -> tuple[Node, Node] | None:
        """The function that a statement calls for its assertions, and the call."""
        call = node.operands[0] if node.is_statement and len(node.operands) == 1 else None
        name = call.part("call.name") if call and call.has("call") else None
        function = self._helpers.get(name.text) if name else None
        if (
            call
            and function
            and any(self._dialect.subjects(n) is not None for n in function.walk())
        ):
            return function, call
        return None

    def _endings(self, node: Node, depth: int = 0) -> list[list[str]]:
        helper = self._helper(node)
        if not helper or depth == _HELPER_DEPTH:
            return self._dialect.subjects(node) or []
        function, call = helper
        given = self._dialect.arguments(function, call)
        given = [each for each in given if not re.fullmatch(r"(?:\w+ )?(\w+) = \1;?", each)]
        return [
            [*given, *before, *ending]
            for inner in islice(filter(self._checks, function.walk()), 3)
            for before in self._ways_to(inner, function.operands[-1])[:2]
            for ending in self._endings(inner, depth + 1)
        ]

    def _ways_to(self, node: Node, top: Node) -> list[list[str]]:
        levels: list[list[Sequence[str]]] = []
        while node is not top and (parent := node.parent):
            if (parent, node) not in self._set_ups:
                self._set_ups[parent, node] = self._dialect.set_up(parent, node, self._shared)
            levels.append([self._set_ups[parent, node]])
            cases = self._dialect.cases(parent, node)
            if cases := [case for case in cases if self._is_new(case)] or cases:
                levels.append([case.statements for case in cases[:_MOST_ROWS]])
            node = parent
        ways = islice(product(*reversed(levels)), _MOST_ROWS)
        return [[text for level in way for text in level] for way in ways]

    def _is_new(self, case: Case) -> bool:
        return case.row is not None and self._overlaps(case.row, self._added)

    @staticmethod
    def _overlaps(node: Node, spans: Sequence[range]) -> bool:
        return any(span.start < node.end and node.start < span.stop for span in spans)


def _offsets(text: str, tests: Sequence[RegressionTest]) -> tuple[list[range], list[range]]:
    """Where the tests' lines stand in their file, and where those that the fix added do."""
    changed, added = list[range](), list[range]()
    for test in tests:
        lines = test.text.split("\n")
        # The test may have gaps. Its longest new line is the likeliest to occur only once.
        anchor = max(test.added, key=lambda number: len(lines[number]), default=0)
        whole = text.find(test.text)
        start = whole + len("\n".join(lines[:anchor])) if whole >= 0 else 0
        start = text.find(lines[anchor], start)
        places = {anchor: start}
        for number in range(anchor + 1, len(lines)):
            places[number] = text.find(lines[number], places[number - 1] + len(lines[number - 1]))
        for number in range(anchor - 1, -1, -1):
            places[number] = text.rfind(lines[number], 0, max(places[number + 1], 0))
        spans = {n: range(at, at + len(lines[n])) for n, at in places.items() if at >= 0}
        changed += [span for n, span in spans.items() if lines[n].strip()]
        added += [span for n, span in spans.items() if n in test.added and lines[n].strip()]
    return changed, added


@lru_cache(maxsize=4096)
def _step(dialect: Dialect, text: str) -> _Step | None:
    """None for a statement that a scenario has no use for."""
    root = dialect.parse(text)
    if not root or not root.operands or _PRINTS.match(text):
        return None
    node = root.operands[0]
    if any(each.type == "ERROR" for each in root.walk()):
        return None
    if imports := dialect.imports(node):
        names = frozenset(each.name for each in imports)
        return _Step(text, names, names, frozenset(), tuple(imports))
    name = dialect.defined(node)
    outer = [] if name else list(dialect.outside_functions(node))
    if any(dialect.subjects(each) is not None for each in outer):
        return None
    binds = frozenset([name] if name else (n.text for n in outer if n.has("binding")))
    own = {n.text for n in node.find("binding", "parameter")} - binds
    read = [n for n in node.walk() if n.is_variable and not n.has("binding", "container.name")]
    is_plain = name or (node.operands and node.operands[0].has("assignment"))
    uses = frozenset(each.text for each in read) - own
    return _Step(text, binds if is_plain else frozenset(), binds, uses, is_definition=bool(name))


def _sliced(dialect: Dialect, statements: Sequence[str]) -> Slice | None:
    steps = [step for text in statements if (step := _step(dialect, text))]
    if not steps or steps[-1].text != next(filter(None, reversed(statements))):
        return None
    # A function sees its names as they stand when it is called, so they are needed throughout.
    late: frozenset[str] = frozenset()
    while True:
        kept, free = _needed(steps, late)
        more = late.union(*(step.uses for step in kept if step.is_definition))
        more |= {name for step in steps if step.is_definition for name in step.binds & free}
        if more == late:
            break
        late = more
    used = frozenset[str]().union(*(step.uses for step in kept))
    entries = [each for step in kept for each in step.imports if each.name in used]
    entries = [*{each.name: each for each in entries}.values()]
    entries += [each for step in steps for each in step.imports if each.name == "*"]
    body = "\n".join(step.text for step in kept if not step.imports)
    is_short = body.count("\n") < _MOST_LINES and len(body) <= _MOST_CHARACTERS
    is_closed = not dialect.UNSTEADY.search(body) and not any(
        dialect.TEST_TOOLS.match(each.module) or dialect.is_unsteady(each) for each in entries
    )
    if not is_closed or not is_short or "show(" not in body or not _stands_alone(dialect, body):
        return None
    return Slice(tuple(entries), body) if entries or "require(" in body else None


def _needed(steps: Sequence[_Step], late: frozenset[str]) -> tuple[list[_Step], frozenset[str]]:
    """The last step, those that set its names, and those that may change what they stand for."""
    origins: dict[str, frozenset[str]] = {}
    for step in steps:
        if not (step.imports or step.is_definition):
            sources = frozenset[str]().union(*(origins.get(name, ()) for name in step.uses))
            origins.update(dict.fromkeys(step.binds, sources | step.binds))
    kept, free = [steps[-1]], steps[-1].uses | late
    for step in reversed(steps[:-1]):
        touches = not step.sets and any(origins.get(name, set()) & free for name in step.uses)
        if touches or step.binds & free:
            kept.append(step)
            free = (free - step.sets) | step.uses
    return kept[::-1], free


def _stands_alone(dialect: Dialect, body: str) -> bool:
    """Whether it can be indented, asserts nothing, and cannot spoil a file that it shares."""
    root = dialect.parse(body)
    if not root or any("\n" in node.text for node in root.find("string")):
        return False
    outer = [node for each in root.operands for node in dialect.outside_functions(each)]
    return (
        not any(dialect.subjects(node) is not None for node in root.walk())
        and not any(node.has("return") for node in outer)
        and dialect.compiles(root)
    )
