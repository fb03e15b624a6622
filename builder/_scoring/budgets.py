"""How much a model may think, and how long its reply may be."""

from builder._errors import BuilderError
from builder._replies.responses import MAX_TOKENS

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


def check_budget(text: str) -> str:
    """A number of tokens, an effort, or "" for the provider's default."""
    budget = text.strip().lower()
    if budget.isdecimal() and int(budget):
        return str(int(budget))
    if budget and budget not in EFFORTS:
        efforts = ", ".join(EFFORTS)
        raise BuilderError(f"--thinking takes a number of tokens or one of {efforts}, not {text!r}")
    return budget


def reply_limit(max_tokens: int | None, budget: str) -> int:
    """Providers count the thinking as part of the reply."""
    thinking = int(budget) if budget.isdigit() else 0
    if max_tokens and max_tokens <= thinking:
        raise BuilderError(f"--max-tokens includes the thinking, so it must exceed {thinking:,}")
    return max_tokens or MAX_TOKENS + thinking


def sheet_name(model: str, budget: str) -> str:
    """Each budget is a sheet of its own, so that one model can be compared with itself."""
    return f"{model} (thinking {budget})" if budget else model
