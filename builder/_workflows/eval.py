"""Runs a model on an exam's prompts, whole and ablated."""

from collections.abc import Callable, Sequence
from pathlib import Path

from builder._audit import ablate
from builder._errors import BuilderError
from builder._records import Item, digest
from builder._scoring import ABLATIONS, ablated_id, ask
from builder._workflows.steps.exams import Exam, file_name


def evaluate(
    exam: Exam,
    model: str,
    *,
    base_url: str | None = None,
    limit: int | None = None,
    max_tokens: int | None = None,
    ablations: bool = True,
    tell: Callable[[str], None],
) -> Path:
    """Returns Inspect's log. The same call again sends only the prompts that have no reply."""
    assert exam.store
    if not exam.items:
        raise BuilderError(f"{exam.folder} holds no items, so there is nothing to ask.")
    items = _sample(exam.items, limit)
    prompts = {item.id: (item.prompt, item) for item in items}
    # Counterparts balance their bases' answers. Other twins would cost as much and add little.
    for item in items if ablations else ():
        for kind in ABLATIONS if item.variant in ("base", "counterpart") else ():
            if (prompt := ablate(item, kind)) != item.prompt:
                prompts[ablated_id(item, kind)] = (prompt, item)
    settings = digest([text for text, _ in prompts.values()], base_url, max_tokens)
    logs = exam.store / "logs" / exam.name / f"{file_name(model)}-{settings[:6]}"
    tell(f"Asking {model} {len(items):,} questions and {len(prompts) - len(items):,} ablated ones.")
    return ask(prompts, model, logs, base_url, max_tokens)


def _sample(items: Sequence[Item], defects: int | None) -> list[Item]:
    """Whole defects, so that twins stay together; the same ones for every model."""
    chosen = set(sorted({item.group for item in items}, key=digest)[:defects])
    return [item for item in items if item.group in chosen]
