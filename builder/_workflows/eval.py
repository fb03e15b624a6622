"""`builder eval`: runs a model on an exam's prompts."""

from collections.abc import Callable
from pathlib import Path

from builder._records import digest
from builder._scoring import ask, check_budget, reply_limit
from builder._workflows.steps.exams import Exam, file_name
from builder._workflows.steps.prompts import describe, prompts_for


def evaluate(
    exam: Exam,
    model: str,
    *,
    base_url: str | None = None,
    limit: int | None = None,
    max_tokens: int | None = None,
    budget: str = "",
    ablations: bool = True,
    tell: Callable[[str], None],
) -> Path:
    """Returns Inspect's log. The same call again sends only the prompts that have no reply."""
    assert exam.store
    budget = check_budget(budget)
    longest = reply_limit(max_tokens, budget)
    prompts = prompts_for(exam, limit, ablations)
    settings = digest([text for text, _ in prompts.values()], base_url, longest, budget)
    logs = exam.store / "logs" / exam.name / f"{file_name(model)}-{settings[:6]}"
    tell(f"Asking {model} {describe(prompts)}.")
    return ask(prompts, model, logs, base_url, longest, budget)
