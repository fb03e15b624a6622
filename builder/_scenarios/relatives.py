"""The same scenario with one operation done twice, or with only part of its result shown."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Postfix, Prefix

from builder._scenarios.comparisons import Comparison
from builder._scenarios.edits import MOST_HOLES
from builder._scenarios.templates import Design, Part, Template
from builder._syntax.tree import Node

_MOST_STATEMENTS = 8
_FURTHEST = 24


class Relatives:
    def __init__(self, comparisons: Sequence[Comparison], source: random.Random) -> None:
        self._source = source
        self._templates: dict[str, Template] = {}
        # For each template that shows a whole text or list, some that the fix changed.
        self._sequences = defaultdict[Template, list[Comparison]](list)
        for each in sorted(comparisons, key=lambda each: each.design.length):
            if each.differs and each.fix[:1] in ("'", '"', "[") and each.fix[:1] == each.bug[:1]:
                self._sequences[each.design.template].append(each)

    def of(self, design: Design, cells: int, *, may_narrow: bool) -> Design:
        """The design itself, if it has no relative of at most that many cells."""
        *steps, last = design.template.root.operands
        operations = [
            each
            for each in (steps if len(steps) < _MOST_STATEMENTS else ())
            if not each.find("binding") and _slots_in(design, each)
        ]
        found = None
        if operations and self._source.random() < 0.6:
            found = self._repeated(design, self._source.choice(operations))
        elif may_narrow and design.template in self._sequences and last.text.startswith("show("):
            found = self._narrowed(design, last.find("call.arguments")[0].operands[0])
        return (
            found if found and found.cells <= cells and len(found.holes) <= MOST_HOLES else design
        )

    def _repeated(self, design: Design, statement: Node) -> Design | None:
        numbers, body = _slots_in(design, statement), design.template.body
        # The copy's holes start small, and grow if they matter.
        copies = [tuple(map(self._few, design.slots[number])) for number in numbers]
        slots = [*design.slots[: numbers[0]], *copies, *design.slots[numbers[0] :]]
        body = f"{body[: statement.end]}\n{body[statement.start :]}"
        found = self._design(design.template, body, slots)
        if found and design.template in self._sequences:
            self._sequences[found.template] = self._sequences[design.template]
        return found

    def _few(self, part: Part) -> Part:
        kept = self._source.sample(part, min(len(part), self._source.randint(1, 3)))
        return tuple(value for value in part if value in kept)

    def _narrowed(self, design: Design, value: Node) -> Design | None:
        """Cut about where the results begin to differ, so that the cut hides it half the time."""
        if not value.has("call", "name", "member", "index"):
            return None
        dialect, body = design.template.dialect, design.template.body
        sample = self._source.choice(self._sequences[design.template][:20])
        same = (each.similarity(sample.bug, sample.fix) for each in (Prefix, Postfix))
        head, tail = sample.fix[: next(same)], sample.fix[::-1][: next(same)]
        start, end = (
            each.count(",") if sample.fix[0] == "[" else len(each) for each in (head, tail)
        )
        start, end = (each + self._source.randint(0, 3) for each in (start, end))
        form, numbers = self._source.choice(
            [
                (dialect.HEAD, [0] * dialect.HEAD.count("0") + [start + 1]),
                (dialect.MIDDLE, [start, start + self._source.randint(1, 3)]),
                (dialect.TAIL, [-end - 1]),
            ]
        )
        # No maintainer counts far into a text, and it would only be a chore for a reader.
        if max(map(abs, numbers)) > _FURTHEST // (2 if form == dialect.MIDDLE else 1):
            return None
        slots = [*design.slots, *(((str(number),),) for number in numbers)]
        body = body[: value.start] + form.format(value.text) + body[value.end :]
        return self._design(design.template, body, slots)

    def _design(
        self, like: Template, body: str, slots: Sequence[tuple[Part, ...]]
    ) -> Design | None:
        template = self._templates.setdefault(body, replace(like, body=body, is_derived=True))
        return Design(template, tuple(slots)) if len(template.slots) == len(slots) else None


def _slots_in(design: Design, node: Node) -> list[int]:
    slots = design.template.slots
    return [n for n, slot in enumerate(slots) if node.start <= slot.start < node.end]
