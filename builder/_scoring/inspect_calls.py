"""Puts prompts to a model through Inspect, which owns the clients, the retries and the log."""

import asyncio
import contextlib
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from builder._errors import BuilderError
from builder._records import Item
from builder._replies.picks import read_reply
from builder._replies.responses import inspect_reply
from builder._scoring.inspect_logs import need_inspect

# Left alone, Inspect waits for a dead server for ever.
REQUEST_RETRIES = 3
FAILED_PROMPTS = 0.1


def ask(
    prompts: Mapping[str, tuple[str, Item]],
    model: str,
    logs: Path,
    base_url: str | None,
    max_tokens: int,
    budget: str,
) -> Path:
    """Send each (prompt, item), by id, and return the log. Replies already in `logs` are reused."""
    need_inspect("`builder eval`")
    from inspect_ai import Task, eval_set
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import Score, Scorer, Target, accuracy, scorer
    from inspect_ai.solver import TaskState, generate

    @scorer(metrics=[accuracy()])
    def letter() -> Scorer:
        async def mark(state: TaskState, target: Target) -> Score:
            reply = inspect_reply(state.output, max_tokens)
            pick = read_reply(reply, prompts[str(state.sample_id)][1].choices)
            return Score(value="C" if pick == target.text else "I", answer=pick)

        return mark

    samples = [Sample(id=key, input=text, target=i.target) for key, (text, i) in prompts.items()]
    task = Task(dataset=samples, solver=generate(), scorer=letter(), name="builder")
    thinking: dict[str, Any] = {"reasoning_effort": budget or None}
    if budget.isdigit():
        thinking = {"reasoning_tokens": int(budget)}
    with contextlib.redirect_stdout(sys.stderr):
        try:
            asyncio.run(_greet(model, base_url))
        # Each provider has errors of its own for a missing key, package, server or model.
        except Exception as error:
            cause = _one_line(error.__cause__ if "RetryError" in str(error) else error)
            raise BuilderError(f"Inspect cannot use {model}: {cause}") from error
        finished, (log, *_) = eval_set(
            task,
            model=model,
            model_base_url=base_url,
            log_dir=str(logs),
            display="rich" if sys.stderr.isatty() else "none",
            max_tokens=max_tokens,
            max_retries=REQUEST_RETRIES,
            fail_on_error=FAILED_PROMPTS,
            retry_attempts=1,
            ctl_server=False,
            **thinking,
        )
    if not finished:
        cause = _one_line(log.error.message) if log.error else log.status
        raise BuilderError(f"{model} did not finish: {cause} Run the same command to go on.")
    return Path(log.location)


async def _greet(model: str, base_url: str | None) -> None:
    """A wrong key or address shows at once, and not after a tenth of the prompts have failed."""
    from inspect_ai.model import GenerateConfig, get_model

    async with get_model(model, base_url=base_url, memoize=False) as client:
        await client.generate("Say OK.", config=GenerateConfig(max_retries=1, max_tokens=16))


def _one_line(error: object) -> str:
    """Inspect's messages run over several lines, with styles for a terminal."""
    text = re.sub(r"\[/?(bold|blue)\]|ERROR:", "", str(error))
    return " ".join(text.split())[:400].rstrip(".") + "."
