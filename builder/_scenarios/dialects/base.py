"""The questions that scenarios ask of a language, and the answers that all languages share."""

import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import ClassVar

from builder._syntax.languages import Language
from builder._syntax.lines import splice
from builder._syntax.tree import Node, parse_file

# The text of a file in the project, or None if there is none.
Read = Callable[[str], str | None]
# Each hole's name, and its values as source text.
Holes = Sequence[tuple[str, Sequence[str]]]

_parsed = lru_cache(maxsize=256)(parse_file)


@dataclass(frozen=True)
class Import:
    """One imported name. Those with equal `opening` and `closing` can share a statement."""

    name: str
    module: str
    opening: str
    item: str = ""
    closing: str = ""
    # What the module calls it.
    original: str = ""


@dataclass(frozen=True)
class Case:
    """One row of a parametrised test, or one turn of a loop, as statements that bind its names."""

    statements: tuple[str, ...]
    row: Node | None = None


class Dialect(ABC):
    # Types of node.
    FUNCTIONS: ClassVar[frozenset[str]]
    CLASSES: ClassVar[frozenset[str]]
    LISTS: ClassVar[frozenset[str]]
    # A value under a name, such as a keyword argument.
    PAIRS: ClassVar[frozenset[str]]
    # Modules with which a test sets up its surroundings, as a scenario cannot.
    TEST_TOOLS: ClassVar[re.Pattern[str]]
    # Code whose result may depend on the clock, the locale, chance or the machine.
    UNSTEADY: ClassVar[re.Pattern[str]]
    UNSTEADY_MODULES: ClassVar[frozenset[str]]
    TRUTHS: ClassVar[tuple[str, str]]
    RESERVED: ClassVar[frozenset[str]]
    DRIVER: ClassVar[str]
    # Statements that name a value; and that show whether a text holds another, whether two texts
    # are the same, and whether any two values are equal.
    ASSIGNMENT: ClassVar[str]
    HOLDS: ClassVar[str]
    SAME: ClassVar[str]
    EQUAL: ClassVar[str]
    # The text that `show` gives for a value, if a test can ask for it in a word.
    PRINTED: ClassVar[str] = ""

    def __init__(self, language: Language) -> None:
        self.language = language

    def parse(self, text: str) -> Node | None:
        return _parsed(self.language, text)

    @property
    def driver(self) -> str:
        return (files("builder._scenarios") / "drivers" / self.DRIVER).read_text(encoding="utf-8")

    def source(self, node: Node) -> str:
        """A node's code at the margin, without comments, and with each string on one line."""
        edits = list(self._tidied(node))
        text = splice(node.text, [(a - node.start, b - node.start, new) for a, b, new in edits])
        line = node.source[node.source.rfind("\n", 0, node.start) + 1 : node.start]
        margin = line[: len(line) - len(line.lstrip())]
        lines = (each.removeprefix(margin).rstrip() for each in text.split("\n"))
        return "\n".join(filter(None, lines)).replace("\t", "  ")

    def expression(self, node: Node) -> str:
        """On one line, unless it holds statements."""
        text = self.source(node)
        if node.find("block"):
            return text
        return re.sub(r"\n *", " ", re.sub(r"(?<=[(\[])\n *|,?\n *(?=[)\].])", "", text))

    def _tidied(self, node: Node) -> Iterator[tuple[int, int, str]]:
        if node.has("comment") or (node.has("docstring") and node.is_statement):
            yield node.start, node.end, ""
        elif (new := self.rewritten(node)) is not None:
            yield node.start, node.end, new
        elif (value := self.string(node)) is not None:
            yield node.start, node.end, self.quoted(value)
        else:
            for child in node.children:
                yield from self._tidied(child)

    def outside_functions(self, node: Node) -> Iterator[Node]:
        """The node and its descendants, down to the functions and classes in it."""
        yield node
        if node.type not in self.FUNCTIONS | self.CLASSES:
            for child in node.visible:
                yield from self.outside_functions(child)

    def lookup(self, node: Node) -> Node:
        """What a name was last given before it is used, as far as the text shows."""
        for outer in node.ancestors() if node.has("name") else ():
            for statement in reversed(outer.visible):
                parts = statement.operands if statement.end <= node.start else ()
                for part in (each for each in parts if each.has("assignment")):
                    target, value = part.part("assignment.target"), part.part("assignment.value")
                    if target and value and target.text == node.text:
                        return self.unwrapped(value)
        return self.unwrapped(node)

    def is_unsteady(self, entry: Import) -> bool:
        return entry.module.removeprefix("node:") in self.UNSTEADY_MODULES

    def is_name(self, word: str) -> bool:
        """Whether a variable may be called this."""
        return word not in self.RESERVED

    def unwrapped(self, node: Node) -> Node:
        return node.bare

    def rows(self, node: Node) -> list[Node] | None:
        """The elements of a list that is written out, here or under a name."""
        found = self.lookup(node)
        return found.operands if found.type in self.LISTS else None

    @staticmethod
    def dedented(text: str) -> str:
        return textwrap.dedent(text).lstrip("\n").rstrip(" ")

    @abstractmethod
    def string(self, node: Node) -> str | None:
        """The value of a plain string."""

    @abstractmethod
    def text_shown(self, shown: str) -> str | None:
        """The string for which `show` gives this, if there is one."""

    @abstractmethod
    def other(self, name: str) -> str:
        """A name for a second variable like this one."""

    @abstractmethod
    def quoted(self, value: str) -> str: ...

    @abstractmethod
    def joined(self, parts: Sequence[tuple[str, bool]]) -> str:
        """A string made of texts and, where marked, of variables."""

    @abstractmethod
    def rewritten(self, node: Node) -> str | None:
        """Other code for a node that could not stand outside its test, or reads badly there."""

    @abstractmethod
    def defined(self, statement: Node) -> str:
        """The name of the function or class that a statement defines, or ""."""

    @abstractmethod
    def imports(self, statement: Node) -> list[Import]: ...

    @abstractmethod
    def resolve(self, entry: Import, path: str, read: Read) -> list[str] | None:
        """The project's files that an import may mean. None if it is a third party's."""

    @abstractmethod
    def subjects(self, node: Node) -> list[list[str]] | None:
        """For an assertion, each thing that it looks at, as statements that end in `show`."""

    @abstractmethod
    def cases(self, parent: Node, child: Node) -> list[Case]:
        """The ways in which `parent`, a loop or a parametrised test, binds names for `child`."""

    @abstractmethod
    def set_up(self, parent: Node, child: Node, shared: Sequence[Node]) -> list[str]:
        """The statements that `parent` runs or defines before `child`, hooks and fixtures too."""

    @abstractmethod
    def arguments(self, function: Node, call: Node) -> list[str]:
        """Statements that give a function's parameters the values of a call."""

    @abstractmethod
    def compiles(self, statements: Node) -> bool:
        """Whether they can be a function's body. A clean parse is not enough."""

    def shared_files(self, path: str) -> list[str]:
        """Files whose fixtures a test may use without importing them."""
        return []

    @abstractmethod
    def function(self, name: str, parameters: Sequence[str], body: str) -> str: ...

    @abstractmethod
    def job(self, holes: Holes, call: str, template: int) -> str:
        """What the driver takes for one grid: a function of the holes, their values, a number."""

    @abstractmethod
    def module(self, head: str, tasks: Mapping[str, tuple[Sequence[str], str]]) -> str:
        """A file that registers each task: some jobs, and the driver's settings as JSON."""

    @abstractmethod
    def parametrised(self, name: str, holes: Holes, body: str) -> str:
        """A grid as a maintainer would write it."""
