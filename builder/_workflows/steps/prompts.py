"""The prompts that a model is sent for an exam: whole, and with a part withheld."""

from collections.abc import Sequence

from builder._audit import ablate
from builder._errors import BuilderError
from builder._records import Item, digest
from builder._scoring import ABLATIONS, ablated_id
from builder._workflows.steps.exams import Exam


def prompts_for(exam: Exam, limit: int | None, ablations: bool) -> dict[str, tuple[str, Item]]:
    """Each prompt and its item, by the prompt's id."""
    if not exam.items:
        raise BuilderError(f"{exam.folder} holds no items, so there is nothing to ask.")
    items = _sample(exam.items, limit)
    prompts = {item.id: (item.prompt, item) for item in items}
    for item in items if ablations else ():
        # A copy in disguise would cost as much and add little.
        for kind in ABLATIONS if item.variant in ("base", "counterpart") else ():
            if (prompt := ablate(item, kind)) != item.prompt:
                prompts[ablated_id(item, kind)] = (prompt, item)
    return prompts


def describe(prompts: dict[str, tuple[str, Item]]) -> str:
    whole = sum(key == item.id for key, (_, item) in prompts.items())
    return f"{whole:,} questions and {len(prompts) - whole:,} ablated ones"


def _sample(items: Sequence[Item], defects: int | None) -> list[Item]:
    """Every set that asks about some defects, whole; the same ones for every model."""
    chosen = set(sorted({item.group for item in items}, key=digest)[:defects])
    units = {item.unit for item in items if item.group in chosen}
    return [item for item in items if item.unit in units]
