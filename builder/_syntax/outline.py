"""Where a file's functions, tests, imports and comments stand."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import tree_sitter

from builder import _limits
from builder._syntax.frames import host_of
from builder._syntax.landmarks import Block, Landmarks, MisleadingIndentationError
from builder._syntax.languages import Language
from builder._syntax.lines import has_word, word_offsets

_HANDLER = re.compile(r"""\s*[$\w]+(?:\.|->|::)[$\w.]+\(["'`]""")


@dataclass(frozen=True)
class Span:
    """The lines of a function or a test, from `start` up to `end`, counted from 0."""

    symbol: str
    # "" for the statement that holds an anonymous function.
    name: str
    start: int
    end: int
    is_test: bool

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass
class Outline:
    spans: list[Span] = field(default_factory=list)
    # Lines outside functions that cannot hold a defect: imports, comments, test modules.
    inert: set[int] = field(default_factory=set)
    imports: set[int] = field(default_factory=set)

    def innermost(self, line: int) -> Span | None:
        holders = [span for span in self.spans if span.start <= line < span.end]
        return min(holders, key=lambda span: span.end - span.start, default=None)


class SourceFile:
    """A file's text, parsed no further than the lines asked about."""

    def __init__(self, language: Language, text: str, path: str = "") -> None:
        self._path = path
        # The tree of the whole file, or else the last that was made of a part, with its lines.
        self._tree: tree_sitter.Node | None = None
        self._parsed: set[int] | None = set()
        self.language = language
        self.text = text
        self.lines = text.split("\n")
        self._has_landmarks = bool(language.settings.landmarks)

    @cached_property
    def _landmarks(self) -> Landmarks:
        return Landmarks(self.language.settings, self.text, self.lines)

    def _by_landmarks(self, find: Callable[[Landmarks], list[Block]]) -> list[Span] | None:
        """None if only the grammar can tell."""
        if not self._has_landmarks:
            return None
        try:
            blocks = find(self._landmarks)
        except MisleadingIndentationError:
            self._has_landmarks = False
            return None
        join = self.language.settings.separator.join
        return [Span(join(b.names), b.names[-1], b.start, b.end, is_test=False) for b in blocks]

    def tree(self, lines: Collection[int]) -> tree_sitter.Node:
        """A tree that is complete for the given lines."""
        if self._tree and (self._parsed is None or self._parsed.issuperset(lines)):
            return self._tree
        if self._by_landmarks(lambda landmarks: landmarks.functions_around(lines)) is not None:
            self._parsed = self._landmarks.lines_around(lines)
            kept = [line if row in self._parsed else "" for row, line in enumerate(self.lines)]
            self._tree = self._parse("\n".join(kept).rstrip("\n") + "\n")
            if not self._tree.has_error:
                return self._tree
        self._parsed, self._tree = None, self._parse(self.text)
        return self._tree

    def _parse(self, text: str) -> tree_sitter.Node:
        return self.language.parse_version(self._path, text).tree.root_node

    @property
    def is_generated(self) -> bool:
        return _says_generated(self.language, self.text[:1500])

    def text_of(self, span: Span) -> str:
        return "\n".join(self.lines[span.start : span.end])

    def spans(self, lines: Collection[int]) -> list[Span]:
        """The spans of `outline`. Where that saves parsing, only the named ones."""
        found = self._by_landmarks(lambda landmarks: landmarks.functions_around(lines))
        return self.outline(lines).spans if found is None else found

    def outline(self, lines: Collection[int]) -> Outline:
        """An outline that is complete for the given lines."""
        if not lines:
            return Outline()
        spans = self._by_landmarks(lambda landmarks: landmarks.functions_around(lines))
        tree = self.tree(lines)
        cursor = tree_sitter.QueryCursor(self.language.outline_query)
        cursor.set_point_range((min(lines), 0), (max(lines) + 1, 0))
        outline = _read_outline(self, [captures for _, captures in cursor.matches(tree)])
        if spans is None:
            return outline
        return replace(outline, spans=spans + [span for span in outline.spans if not span.name])

    def lines_naming(self, name: str) -> list[int]:
        found, line, offset = [], 0, 0
        for start in word_offsets(name, self.text):
            line += self.text.count("\n", offset, start)
            offset = start
            found.append(line)
        return found

    @cached_property
    def _all_functions(self) -> Outline:
        """Kept in place of the tree, which is far larger, for a file that is searched often."""
        outline = Outline(self.outline(range(len(self.lines))).spans)
        self._tree = None
        return outline

    def functions_named(self, name: str) -> list[Span]:
        found = self._by_landmarks(lambda landmarks: landmarks.functions_named(name))
        if found is None and has_word(name, self.text):
            return [span for span in self._all_functions.spans if span.name == name]
        return found or []

    def functions_at(self, lines: Collection[int]) -> list[Span]:
        found = self._by_landmarks(lambda landmarks: landmarks.functions_around(lines))
        outline = self._all_functions if found is None else Outline(found)
        return list(dict.fromkeys(filter(None, map(outline.innermost, lines))))


@lru_cache(maxsize=256)
def _says_generated(language: Language, head: str) -> bool:
    """Cached, since the head of a file seldom changes."""
    return bool(re.search(language.settings.generated, head))


def _rows(node: tree_sitter.Node) -> range:
    end = node.end_point
    return range(node.start_point.row, end.row + (end.column > 0))


def _text(nodes: Iterable[tree_sitter.Node]) -> str:
    return " ".join(b"".join(node.text or b"" for node in nodes).decode().split())


def _read_outline(file: SourceFile, matches: list[dict[str, list[tree_sitter.Node]]]) -> Outline:
    outline = Outline()
    tests = [node for match in matches for node in match.get("test", [])]
    # A decorated function matches twice under one name; the wider match is the whole of it.
    named: dict[int, tuple[tree_sitter.Node, str, str, bool]] = {}
    for match in matches:
        for node in (*match.get("import", []), *match.get("test", [])):
            outline.inert.update(_rows(node))
        outline.imports.update(*map(_rows, match.get("import", [])))
        for node in (*match.get("comment", []), *match.get("docstring", [])):
            first = file.lines[node.start_point.row].encode()[: node.start_point.column]
            outline.inert.update(_rows(node)[bool(first.strip()) :])
        for role in ("container", "function", "test"):
            if role in match and f"{role}.name" in match:
                node, names = match[role][0], match[f"{role}.name"]
                known = named.get(names[0].start_byte)
                if not known or node.start_byte < known[0].start_byte:
                    owner = _text(match.get("function.owner", []))
                    entry = (node, owner, _text(names).strip("\"'`"), role != "container")
                    named[names[0].start_byte] = entry
    tests.sort(key=lambda node: node.start_byte)
    test_starts = [node.start_byte for node in tests]
    enclosing: list[tuple[int, str]] = []
    for node, owner, name, has_span in sorted(named.values(), key=lambda e: e[0].start_byte):
        enclosing = [(end, outer) for end, outer in enclosing if end >= node.end_byte]
        enclosing.append((node.end_byte, name))
        if has_span:
            parts = [*(outer for _, outer in enclosing[:-1]), owner, name]
            symbol = file.language.settings.separator.join(filter(None, parts))
            earlier = tests[: bisect_right(test_starts, node.end_byte - 1)]
            is_test = any(test.end_byte >= node.end_byte for test in earlier)
            rows = _rows(node)
            outline.spans.append(Span(symbol, name, rows.start, rows.stop, is_test))
    callbacks = [node for match in matches for node in match.get("callback", [])]
    for host in _hosts(file, callbacks, outline.spans):
        rows = _rows(host)
        around = [name for node, _, name, _ in named.values() if _holds(node, host)]
        symbol = file.language.settings.separator.join([*around, _label(file.lines[rows.start])])
        is_test = any(_holds(test, host) for test in tests)
        outline.spans.append(Span(symbol, "", rows.start, rows.stop, is_test))
    return outline


def _holds(outer: tree_sitter.Node, inner: tree_sitter.Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def _hosts(
    file: SourceFile, callbacks: list[tree_sitter.Node], named: list[Span]
) -> Iterator[tree_sitter.Node]:
    """The outermost statements with an anonymous function, outside every named one.

    One that holds named functions wraps a module, unless it hands over a route or an event.
    """
    if not callbacks:
        return
    taken = {row for span in named for row in range(span.start, span.end)}
    for callback in sorted(callbacks, key=lambda node: node.start_byte):
        if callback.start_point.row not in taken and (host := host_of(file.language, callback)):
            rows = _rows(host)
            inner = [span for span in named if span.start in rows and not span.is_test]
            is_handler = _HANDLER.match(file.lines[rows.start])
            own = {row for span in inner if is_handler for row in range(span.start, span.end)}
            if len(rows) <= _limits.FUNCTION_LINES and taken.intersection(rows) <= own:
                taken.update(rows)
                yield host


def _label(line: str) -> str:
    """What to call an anonymous function: the variable that holds it, or `router.get("/fee")`."""
    if declared := re.match(r"[^(\"']*?([$\w]+)\s*(?::[^=(]+)?=(?![=>~])", line):
        return declared[1]
    call = re.search(r"([$@\w][$\w.:>\\-]*)[\s(]*([\"'`][^\"'`]{0,60}[\"'`]|:\w+)?", _bare(line))
    return f"{call[1]}({call[2] or ''})" if call else "()"


def _bare(line: str) -> str:
    return re.sub(r"^\s*(?:(?:export|default|await|void|new)\s+)+", "", line)
