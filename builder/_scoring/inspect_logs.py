"""Inspect's logs, read by Inspect's own reader."""

from importlib.util import find_spec
from pathlib import Path

from builder._errors import BuilderError
from builder._replies.responses import inspect_reply
from builder._scoring.replies import Replies, Tokens


def need_inspect(purpose: str) -> None:
    if not find_spec("inspect_ai"):
        raise BuilderError(f"{purpose} needs Inspect. In builder's folder: pip install '.[eval]'")


def is_inspect_log(path: Path) -> bool:
    """A `.json` file may as well hold plain replies."""
    if path.suffix != ".json":
        return path.suffix == ".eval"
    with path.open("rb") as file:
        start = file.read(1000)
    return b'"version"' in start and b'"eval"' in start


def read_inspect_log(path: Path) -> Replies:
    need_inspect(f"Reading {path}")
    from inspect_ai.log import read_eval_log

    try:
        log = read_eval_log(path, exclude_fields={"events", "attachments", "store"})
    # A damaged log can fail in zipfile, zstandard, ijson or pydantic.
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise BuilderError(f"Inspect cannot read {path}: {cause}") from error
    settings = log.eval.model_generate_config.merge(log.plan.config)
    outputs = {str(s.id): s.output for s in log.samples or () if s.epoch == 1 and s.output.choices}
    tokens = Tokens()
    for usage in filter(None, (output.usage for output in outputs.values())):
        cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
        thinking = usage.reasoning_tokens or 0
        tokens += Tokens(1, usage.input_tokens + cached, usage.output_tokens, thinking)
    notes = []
    if log.status != "success":
        notes.append(f"{path} is the log of a run that did not finish (status: {log.status}).")
    if (log.eval.config.epochs or 1) > 1:
        notes.append(f"{path} holds {log.eval.config.epochs} epochs. Only the first is scored.")
    return Replies(
        source=str(path),
        model=log.eval.model,
        texts=tuple(
            (key, inspect_reply(each, settings.max_tokens)) for key, each in outputs.items()
        ),
        budget=str(settings.reasoning_tokens or settings.reasoning_effort or settings.effort or ""),
        tokens=tokens,
        notes=tuple(notes),
    )
