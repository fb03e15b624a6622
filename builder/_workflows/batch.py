"""`builder batch`: writes an exam's prompts as requests for a provider's batch service."""

from collections.abc import Callable
from pathlib import Path

from builder._errors import BuilderError
from builder._files import write_atomically
from builder._scoring import Provider, check_budget, reply_limit, request_files
from builder._workflows.steps.exams import Exam
from builder._workflows.steps.prompts import describe, prompts_for


def write_requests(
    exam: Exam,
    path: Path,
    provider: Provider,
    model: str,
    *,
    limit: int | None = None,
    max_tokens: int | None = None,
    budget: str = "",
    ablations: bool = True,
    tell: Callable[[str], None],
) -> None:
    """Where one batch cannot hold them all, the later files are numbered from 2."""
    budget = check_budget(budget)
    if provider == "openai" and budget.isdigit():
        raise BuilderError("For OpenAI, --thinking is an effort such as low, not a number.")
    prompts = prompts_for(exam, limit, ablations)
    texts = {key: text for key, (text, _) in prompts.items()}
    contents = list(request_files(texts, provider, model, reply_limit(max_tokens, budget), budget))
    paths = [path, *(path.with_stem(f"{path.stem}-{n}") for n in range(2, len(contents) + 1))]
    for taken in filter(Path.exists, paths):
        raise BuilderError(f"{taken} exists. Delete it, or name another file.")
    for each, content in zip(paths, contents, strict=True):
        write_atomically(each, content)
    tell(f"Wrote {describe(prompts)} to {', '.join(map(str, paths))}.")
