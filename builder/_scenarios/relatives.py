"""The same scenario, with one of its operations done twice."""

import random

from builder._scenarios.edits import MOST_HOLES
from builder._scenarios.templates import Design, Part
from builder._syntax.tree import Node

_MOST_STATEMENTS = 8


def relative(design: Design, cells: int, source: random.Random) -> Design:
    """The design itself, if it has no relative of at most that many cells."""
    *steps, _ = design.template.root.operands
    operations = [each for each in steps if not each.find("binding") and _slots_in(design, each)]
    if not operations or len(steps) >= _MOST_STATEMENTS:
        return design
    statement = source.choice(operations)
    numbers, body = _slots_in(design, statement), design.template.body
    # The copy's holes start small, and grow if they matter.
    copies = [tuple(_few(part, source) for part in design.slots[number]) for number in numbers]
    found = design.rewritten(
        f"{body[: statement.end]}\n{body[statement.start :]}",
        [*design.slots[: numbers[0]], *copies, *design.slots[numbers[0] :]],
    )
    return found if found and found.cells <= cells and len(found.holes) <= MOST_HOLES else design


def _few(part: Part, source: random.Random) -> Part:
    kept = source.sample(part, min(len(part), source.randint(1, 3)))
    return tuple(value for value in part if value in kept)


def _slots_in(design: Design, node: Node) -> list[int]:
    slots = design.template.slots
    return [n for n, slot in enumerate(slots) if node.start <= slot.start < node.end]
