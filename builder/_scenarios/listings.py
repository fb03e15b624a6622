"""The code that a reader needs to work out a grid: all that ran, and all that this names."""

import difflib
import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from builder import _limits
from builder._scenarios.dialects import dialect_of
from builder._scenarios.dialects.base import Dialect, Import, Read
from builder._scenarios.pieces import EXPORTS, File, Key, Piece
from builder._scenarios.templates import Template
from builder._syntax import file_role
from builder._syntax.tree import Node

Reached = Mapping[str, Collection[int]]
_CACHED = re.compile("cache|memo", re.I)
_CONSTRUCTORS = {"__init__", "__new__", "__init_subclass__", "__post_init__", "constructor"}


class UnfairError(Exception):
    """A result rests on something that no reader could work out."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        logging.getLogger(__name__).debug("A grid is left out, since %s", reason)


class Version:
    """The project's files, as they stand in the bug or in the fix."""

    def __init__(self, read: Read) -> None:
        self.read = read
        self._files: dict[str, File] = {}

    def file(self, path: str) -> File:
        if path not in self._files:
            text, dialect = self.read(path), dialect_of(path)
            root = dialect.parse(text) if dialect and text is not None else None
            if not (dialect and root):
                raise UnfairError(f"it needs {path}, which cannot be shown")
            self._files[path] = File(path, text or "", dialect, root)
        return self._files[path]


@dataclass(frozen=True)
class Change:
    bug: Version
    fix: Version
    # For each file in which they differ, those lines of the fix.
    lines: Reached

    def is_in(self, on_fix: Reached | None) -> bool:
        """Whether a run reached a changed line, or may have."""
        return on_fix is None or any({*on_fix.get(p, ())} & {*n} for p, n in self.lines.items())

    def is_steady(self, template: Template, test_path: str, on_fix: Reached) -> bool:
        """Two runs on one day cannot show that a result depends on the date."""
        with suppress(UnfairError):
            return not _Needs(self.fix, on_fix, template, test_path).unsteady
        return True

    def listing(
        self, template: Template, test_path: str, on_bug: Reached, on_fix: Reached
    ) -> tuple[dict[str, str], str]:
        """Each file's code in the bug, and the patch that makes it the fix's."""
        if not any(on_bug.get(path) or on_fix.get(path) for path in self.lines):
            raise UnfairError("the changed code was not seen to run")
        kept = set[Key]()
        for version, reached in ((self.bug, on_bug), (self.fix, on_fix)):
            needs = _Needs(version, reached, template, test_path)
            if needs.unsteady:
                raise UnfairError(f"{min(needs.unsteady)} may read the clock, the locale or chance")
            if needs.foreign:
                raise UnfairError(f"it uses {min(needs.foreign)}, which is not the project's")
            kept |= needs.kept
        for path in self.lines:
            kept |= _differing(self.bug.file(path), self.fix.file(path))
        code, patch = {}, list[str]()
        for path in sorted({path for path, *_ in kept}):
            code[path], after = (each.file(path).printed(kept) for each in (self.bug, self.fix))
            rows = code[path].split("\n"), after.split("\n")
            patch += difflib.unified_diff(*rows, path, path, lineterm="")
        if sum(map(len, code.values())) > _limits.GRID_CODE_CHARACTERS:
            raise UnfairError("it runs more code than a prompt holds")
        return code, "\n".join(patch)


def _differing(first: File, second: File) -> set[Key]:
    texts = [{(p.key, p.heading) for p in file.pieces} for file in (first, second)]
    keys = {key for key, _ in texts[0] ^ texts[1]}
    for piece in reversed([*first.pieces, *second.pieces]):
        if piece.key in keys and piece.owner:
            keys.add(piece.owner.key)
    return keys


class _Needs:
    """Follows names from what ran to the tables, classes and imports that they stand for."""

    def __init__(self, version: Version, reached: Reached, template: Template, path: str) -> None:
        self._version = version
        self._reached = {each: frozenset(lines) for each, lines in reached.items()}
        self.kept = set[Key]()
        # The third parties' modules that it uses, and the calls and modules that are not steady.
        self.foreign, self.unsteady = set[str](), set[str]()
        self._files = {
            each: version.file(each)
            for each, lines in reached.items()
            if lines and (version.read(each) is not None or file_role(each) != "test")
        }
        # The names that each file's kept code uses, or that are imported from it.
        self._variables = defaultdict[str, set[str]](set)
        # A member can belong to any file.
        self._members = {each.text for each in template.root.find("member.name")}
        # What is called while a file loads, which no tracer sees.
        self._called = set[str]()
        self._imports = {(template.dialect, each, path) for each in template.imports}
        self._variables[path] |= {each.text for each in template.root.find("name")}
        for file in self._files.values():
            for piece in file.pieces:
                if file.ran(piece, self._reached[file.path]):
                    self._keep(file, piece)
        while self._advanced():
            pass

    def _advanced(self) -> bool:
        before = self._progress()
        for dialect, entry, path in list(self._imports):
            if entry.name == "*" or entry.name in self._variables[path]:
                self._follow(dialect, entry, path)
        for file in list(self._files.values()):
            for piece in file.pieces:
                # Which of a file's exports count depends on what is wanted by now.
                if EXPORTS in piece.names or (
                    piece.key not in self.kept and self._is_wanted(file, piece)
                ):
                    self._keep(file, piece)
        return self._progress() > before

    def _progress(self) -> int:
        names = (self.kept, self._files, self._members, self._called, *self._variables.values())
        return sum(map(len, names))

    def _follow(self, dialect: Dialect, entry: Import, path: str) -> None:
        paths = dialect.resolve(entry, path, self._version.read)
        self.foreign.update([entry.module] if paths is None else [])
        self.unsteady.update([entry.module] if dialect.is_unsteady(entry) else [])
        for each in paths or ():
            self._files[each] = self._version.file(each)
            wanted = self._variables[path] if entry.name == "*" else {entry.original or entry.name}
            self._variables[each] |= wanted
            self._members |= {entry.original}

    def _is_wanted(self, file: File, piece: Piece) -> bool:
        if piece.owner and piece.owner.key not in self.kept:
            return False
        if piece.is_function:
            # A cache may have been filled before the tracer started.
            is_named = piece.names & (self._variables[file.path] | self._members)
            if is_named and _CACHED.search(piece.decorators):
                self._called |= piece.names
            is_made = piece.owner is not None and piece.owner.names & self._called
            return bool(piece.names & self._called or (is_made and piece.names & _CONSTRUCTORS))
        # The language itself reads a class's data, such as the members of an enumeration.
        if piece.owner or "*" in piece.names or piece.names & self._variables[file.path]:
            return True
        return not piece.imports and bool(piece.names & self._members)

    def _keep(self, file: File, piece: Piece) -> None:
        if piece.owner and piece.owner.key not in self.kept:
            self._keep(file, piece.owner)
        self.kept.add(piece.key)
        variables, dialect = self._variables[file.path], file.dialect
        for node, is_on_load in self._live(file, piece):
            if entries := dialect.imports(node):
                self._imports.update((dialect, each, file.path) for each in entries)
            elif piece.imports:
                continue
            elif node.has("call") and dialect.UNSTEADY.search(_called_text(node)):
                self.unsteady.add(_called_text(node))
            elif node.has("name"):
                variables.update([node.text] if node.is_variable else [])
                self._members.update([node.text] if node.has("member.name", "shorthand") else [])
                is_decorator = node.parent is not None and node.parent.type == "decorator"
                if is_decorator or (is_on_load and node.has("call.name")):
                    self._called.add(node.text)

    def _live(self, file: File, piece: Piece) -> Iterator[tuple[Node, bool]]:
        """The nodes that can bear on a result, and whether each runs when its file loads."""
        lines = self._reached.get(file.path, frozenset())
        is_loaded = piece.is_function and not file.ran(piece, lines) and piece.names & self._called
        wanted = self._members | self._variables[file.path] if EXPORTS in piece.names else None
        stack = [(piece.node, True)]
        while stack:
            node, is_on_load = stack.pop()
            may_be_idle = node.is_statement and not is_on_load
            if wanted is not None and is_on_load and _is_entry(node, file.dialect):
                may_be_idle = node.leaves()[0].text not in wanted
            if node is piece.body or (may_be_idle and lines.isdisjoint(file.lines(node))):
                continue
            yield node, is_on_load
            is_function = node.type in file.dialect.FUNCTIONS and not is_loaded
            body = node.operands[-1] if is_function and node.operands else None
            stack += [(each, is_on_load and each is not body) for each in node.visible]


def _is_entry(node: Node, dialect: Dialect) -> bool:
    """Whether this is one of the outermost names in a table of exports."""
    is_named = node.has("shorthand") or node.type in dialect.PAIRS
    return is_named and not any(each.type in dialect.PAIRS for each in node.ancestors())


def _called_text(call: Node) -> str:
    """Without its arguments, which are looked at on their own."""
    arguments = call.part("call.arguments")
    if not arguments:
        return call.text
    return call.source[call.start : arguments.start] + ("(" if arguments.operands else "()")
