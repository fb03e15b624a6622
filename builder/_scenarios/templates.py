"""A slice whose literals can be exchanged, and the designs that say what stands in their place."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import count, pairwise
from typing import Literal

from builder._scenarios.dialects.base import Dialect, Holes, Import
from builder._syntax.lines import splice
from builder._syntax.tree import Node

# The parameters of the project's functions, by the name that a call uses.
Signatures = Mapping[str, Sequence[str]]
# The values that one part of a literal takes. A hole has more than one.
Part = tuple[str, ...]

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,8})(?:\.[0-9]{1,6})?")
_SETTING = re.compile(r"[\w.-]{4,}")
# A name that reads well with a number after it.
_STEM = re.compile(r"\w+[A-Za-z]{2}")
_DEFAULT_NAMES = {"text": "part", "list": "item", "number": "n", "truth": "flag"}


@dataclass(frozen=True)
class Slot:
    """A literal. A text's parts are pieces of its value; the others' parts are source text."""

    kind: Literal["text", "list", "number", "truth"]
    start: int
    end: int
    parts: tuple[str, ...]
    # What the code calls it, or "".
    name: str
    # The whole statement, if all that it does is to give the literal that name.
    statement: range | None


@dataclass(frozen=True, eq=False)
class Template:
    dialect: Dialect
    imports: tuple[Import, ...]
    body: str
    signatures: Signatures
    is_derived: bool = False

    @cached_property
    def root(self) -> Node:
        root = self.dialect.parse(self.body)
        assert root  # Its slice was parsed.
        return root

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        statements = (each for each in self.root.operands if not self.dialect.defined(each))
        return tuple(slot for each in statements for slot in self._slots_in(each))

    @cached_property
    def original(self) -> "Design":
        return Design(self, tuple(tuple((p,) for p in slot.parts) for slot in self.slots))

    @cached_property
    def subject(self) -> str:
        """The last thing that it calls, as a name for a test."""
        names = [each.text for each in self.root.find("call.name")]
        return next((name for name in reversed(names) if name in self.signatures), "result")

    def function(self, name: str) -> str:
        """With a parameter for each slot, so that one function serves all designs."""
        edits = [(slot.start, slot.end, f"_{n}") for n, slot in enumerate(self.slots)]
        return self.dialect.function(name, [new for *_, new in edits], splice(self.body, edits))

    def _slots_in(self, node: Node) -> Iterator[Slot]:
        if slot := self._slot(node):
            yield slot
        elif not node.has("string") and not node.text.startswith("require("):
            for child in node.visible:
                yield from self._slots_in(child)

    def _slot(self, node: Node) -> Slot | None:
        parent, value = node.parent, self.dialect.string(node)
        is_paired = parent is not None and parent.type in self.dialect.PAIRS
        kind: Literal["text", "list", "number", "truth"]
        if value is not None:
            is_key = is_paired and parent is not None and parent.operands[0] is node
            is_named = any(each.type in self.dialect.PAIRS for each in node.ancestors())
            # A word under a name selects a mode, and any other spelling of it is nonsense.
            if is_key or (is_named and _SETTING.fullmatch(value)):
                return None
            kind, parts = "text", [value]
        elif _NUMBER.fullmatch(node.text) and not node.has("name") and node.named:
            kind, parts = "number", [node.text]
        elif node.text in self.dialect.TRUTHS and node.has("constant"):
            kind, parts = "truth", [node.text]
        elif node.type in self.dialect.LISTS and node.text.startswith("[") and node.operands:
            parts = [each.text for each in node.operands]
            is_flat = all(self._is_scalar(each) for each in node.operands)
            if not is_flat or (is_paired and any(_SETTING.search(each) for each in parts)):
                return None
            kind = "list"
        else:
            return None
        name, statement = self._name(node)
        return Slot(kind, node.start, node.end, tuple(parts), name, statement)

    def _is_scalar(self, node: Node) -> bool:
        is_string = self.dialect.string(node) is not None
        return is_string or node.has("constant", "number") or bool(_NUMBER.fullmatch(node.text))

    def _name(self, node: Node) -> tuple[str, range | None]:
        parent, name, statement = node.parent, "", None
        if parent and (parent.type in self.dialect.PAIRS or parent.has("assignment")):
            name = parent.operands[0].text.strip("'\"")
            whole = parent.parent
            is_alone = whole and whole.parent is self.root and len(whole.operands) == 1
            if whole and is_alone and parent.operands[0].has("binding"):
                is_only = [each.text for each in self.root.find("binding")].count(name) == 1
                statement = range(whole.start, whole.end + 1) if is_only else None
        elif parent and parent.has("call.arguments") and parent.parent:
            callee = parent.parent.part("call.name")
            names = self.signatures.get(callee.text if callee else "", ())
            name = "".join(names[parent.operands.index(node) :][:1])
        return (name, statement) if re.fullmatch(r"[A-Za-z]\w*", name) else ("", None)


@dataclass(frozen=True)
class Design:
    """What stands in each slot of a template. With holes it is a grid; without, a variation."""

    template: Template
    slots: tuple[tuple[Part, ...], ...]

    @cached_property
    def holes(self) -> list[tuple[int, int]]:
        """The slot and the part of each hole, in reading order."""
        parts = ((s, p, part) for s, slot in enumerate(self.slots) for p, part in enumerate(slot))
        return [(s, p) for s, p, part in parts if len(part) > 1]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(self.slots[s][p]) for s, p in self.holes)

    @property
    def cells(self) -> int:
        return math.prod(self.shape)

    @property
    def length(self) -> int:
        return sum(len(part[0]) for slot in self.slots for part in slot)

    def with_slot(self, number: int, parts: Iterable[Part]) -> "Design":
        slots = (*self.slots[:number], tuple(parts), *self.slots[number + 1 :])
        return replace(self, slots=slots)

    def rewritten(self, body: str, slots: Sequence[tuple[Part, ...]]) -> "Design | None":
        """With other statements, unless those have other slots than were meant."""
        template = _derived(self.template, body)
        return Design(template, tuple(slots)) if len(template.slots) == len(slots) else None

    def keeping(self, kept: Sequence[Sequence[int]]) -> "Design":
        """With only some of each hole's values. A hole that keeps one is a hole no more."""
        slots = [list(slot) for slot in self.slots]
        for (s, p), numbers in zip(self.holes, kept, strict=True):
            slots[s][p] = tuple(slots[s][p][number] for number in numbers)
        return replace(self, slots=tuple(map(tuple, slots)))

    @cached_property
    def names(self) -> dict[tuple[int, int], str]:
        template = self.template
        taken = {each.text for each in template.root.walk() if each.is_variable}
        taken |= {each.name for each in template.imports} | {"test", "combinations", "pytest"}
        names = {}
        for s, p in self.holes:
            slot = template.slots[s]
            if self._is_whole(s) and slot.statement:
                names[s, p] = slot.name
                continue
            is_named = bool(slot.name) and template.dialect.is_name(slot.name)
            is_alone = is_named and self._is_whole(s)
            is_stem = is_alone or (is_named and slot.kind == "text" and _STEM.fullmatch(slot.name))
            stem = slot.name if is_stem else _DEFAULT_NAMES[slot.kind]
            choices = (f"{stem}{n or ''}" for n in count(not is_alone))
            names[s, p] = next(each for each in choices if each not in taken)
            taken.add(names[s, p])
        return names

    @property
    def columns(self) -> Holes:
        quoted, kinds = self.template.dialect.quoted, [s.kind for s in self.template.slots]
        return [
            (name, [quoted(v) if kinds[s] == "text" else v for v in self.slots[s][p]])
            for (s, p), name in self.names.items()
        ]

    @property
    def literals(self) -> list[str]:
        return [self._literal(number) for number in range(len(self.slots))]

    @cached_property
    def body(self) -> str:
        edits = []
        for slot, text in zip(self.template.slots, self.literals, strict=True):
            if slot.statement and text == slot.name:
                edits.append((slot.statement.start, slot.statement.stop, ""))
            else:
                edits.append((slot.start, slot.end, text))
        return splice(self.template.body, edits)

    @property
    def is_repetitive(self) -> bool:
        """Whether it does the very same thing twice running, as its template's source did not."""
        return self.template.is_derived and any(a == b for a, b in pairwise(self.body.split("\n")))

    @property
    def text(self) -> str:
        """What a reader is shown."""
        template, body = self.template, self.body
        if self.holes:
            body = template.dialect.parametrised(template.subject, self.columns, body)
        return "\n\n".join(filter(None, [import_lines(template.imports), body]))

    def _is_whole(self, number: int) -> bool:
        """Whether a slot is one hole and nothing more."""
        parts = [part for part in self.slots[number] if part != ("",)]
        return len(parts) == 1 and self.template.slots[number].kind != "list"

    def _literal(self, number: int) -> str:
        slot, dialect = self.template.slots[number], self.template.dialect
        parts = [
            (self.names.get((number, p), part[0]), len(part) > 1)
            for p, part in enumerate(self.slots[number])
        ]
        if slot.kind == "list":
            return f"[{', '.join(text for text, _ in parts)}]"
        has_hole = any(is_hole for _, is_hole in parts)
        if slot.kind != "text" or (has_hole and self._is_whole(number)):
            return "".join(text for text, _ in parts)
        return dialect.joined(parts) if has_hole else dialect.quoted("".join(t for t, _ in parts))


@lru_cache(maxsize=256)
def _derived(template: Template, body: str) -> Template:
    return replace(template, body=body, is_derived=True)


def import_lines(imports: Iterable[Import]) -> str:
    items: dict[tuple[str, str], list[str]] = {}
    for each in {each.name if each.item else each.opening: each for each in imports}.values():
        items.setdefault((each.opening, each.closing), []).append(each.item)
    return "\n".join(start + ", ".join(names) + end for (start, end), names in items.items())
