"""Inspect's logs, read by Inspect's own reader."""

from importlib.util import find_spec
from pathlib import Path

from builder._errors import BuilderError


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


def read_inspect_log(path: Path) -> tuple[str, tuple[tuple[str, str], ...], tuple[str, ...]]:
    """The model, its replies as (id, text), and what the user should know about the log."""
    need_inspect(f"Reading {path}")
    from inspect_ai.log import read_eval_log

    try:
        log = read_eval_log(path, exclude_fields={"events", "attachments", "store"})
    # A damaged log can fail in zipfile, zstandard, ijson or pydantic.
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise BuilderError(f"Inspect cannot read {path}: {cause}") from error
    texts = tuple(
        (str(sample.id), sample.output.completion)
        for sample in log.samples or ()
        if sample.epoch == 1 and sample.output.choices
    )
    notes = []
    if log.status != "success":
        notes.append(f"{path} is the log of a run that did not finish (status: {log.status}).")
    if (log.eval.config.epochs or 1) > 1:
        notes.append(f"{path} holds {log.eval.config.epochs} epochs. Only the first is scored.")
    return log.eval.model, texts, tuple(notes)
