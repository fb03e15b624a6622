"""The samples that lm-evaluation-harness logs, with the results file beside them."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from builder._errors import BuilderError
from builder._records import LETTERS, Record
from builder._replies.responses import PROMPT_CUT
from builder._scoring.replies import Replies

# Fewer than code really has, so that a prompt which may have been cut is taken to be.
_CHARACTERS_PER_TOKEN = 2.5


class _Doc(Record, frozen=True):
    id: str
    prompt: str = ""


class Sample(Record, frozen=True):
    doc: _Doc
    resps: tuple[list[Any], ...]
    # Present if the release's task watched for prompts that did not fit.
    prompt_cut: float | None = None


class _Settings(Record, frozen=True):
    model_args: Any = None


class _Generation(Record, frozen=True):
    max_gen_toks: int = 0


class _Task(Record, frozen=True):
    generation_kwargs: _Generation = _Generation()


class _Results(Record, frozen=True):
    config: _Settings = _Settings()
    configs: dict[str, _Task] = msgspec.field(default_factory=dict)
    # Logged only for a model with a tokenizer, and no other cuts prompts.
    max_length: int | None = None


def read_samples(path: Path, samples: Sequence[Sample]) -> Replies:
    try:
        is_written = isinstance(samples[0].resps[0][0], str)
        texts = [each.resps[0][0] + "" if is_written else _likeliest(each) for each in samples]
    except (LookupError, TypeError, ValueError) as error:
        raise BuilderError(f'{path}: "resps" holds neither text nor likelihoods') from error
    notes = []
    if samples[0].prompt_cut is None:
        room, note = _room(path)
        notes.append(note)
        for number, sample in enumerate(samples):
            if len(sample.doc.prompt) > room * _CHARACTERS_PER_TOKEN:
                texts[number] = PROMPT_CUT
    # The harness names the folder of its samples after the model.
    model = path.resolve().parent.name.replace("__", "/")
    return Replies(
        source=str(path),
        model=model if is_written else f"{model} (likelihood)",
        texts=tuple((sample.doc.id, text) for sample, text in zip(samples, texts, strict=True)),
        notes=tuple(notes),
    )


def _likeliest(sample: Sample) -> str:
    likelihoods = [float(response[0][0]) for response in sample.resps]
    return PROMPT_CUT if sample.prompt_cut else LETTERS[likelihoods.index(max(likelihoods))]


def _room(path: Path) -> tuple[float, str]:
    """The tokens that the harness left for a prompt, and what the user should know of that."""
    task, _, started = path.stem.removeprefix("samples_").rpartition("_")
    beside = path.with_name(f"results_{started}.json")
    unwatched = f"{path} comes from task files that do not watch for cuts"
    if not beside.is_file():
        return math.inf, f"{unwatched}, and without {beside.name} none can be ruled out."
    try:
        results = msgspec.convert(json.loads(beside.read_bytes()), _Results)
    except ValueError as error:
        raise BuilderError(f"{beside} is not a results file of lm-eval: {error}") from error
    arguments = str(results.config.model_args).lower().replace("': ", "=")
    if results.max_length is None or "tokenized_requests=false" in arguments:
        return math.inf, f"{unwatched}. Its prompts were sent whole; a reply may have been cut."
    room = results.max_length - results.configs.get(task, _Task()).generation_kwargs.max_gen_toks
    return room, (
        f"{unwatched}, and lm-eval kept only the last {room:,} tokens of a prompt."
        " Those that may have been longer count as cut. Raise max_length in --model_args."
    )
