"""Runs a test framework that has one of our reporters plugged in.

The two sides share a folder, $BUILDER_EXCHANGE: the reporter reads request.json there, and adds
a line to events.jsonl for each event.
"""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from builder._execution import sandbox
from builder._execution.checkout import ROOT, Checkout, read_text
from builder._execution.ecosystem import Request
from builder._execution.failures import last_words
from builder._execution.reports import Event, Report, summarise
from builder._execution.sandbox import Exit, View
from builder._execution.scratch import scratch_folder

# vitest loads a file from outside the project only if it lies in a node_modules folder.
REPORTERS = "/scratch/node_modules/reporters"
_EXCHANGE = "/scratch/exchange"
_DECODER = msgspec.json.Decoder(Event)


def run_reported(
    command: Sequence[str], view: View, request: Request, folder: str = ROOT
) -> Report:
    with scratch_folder() as exchange:
        _post(exchange, request, {})
        ended = sandbox.run(command, view | _view(exchange), seconds=request.seconds, folder=folder)
        return _collect(exchange, ended)


class WarmProcess:
    """Serves many requests, as `sandbox.Server` describes. If it has ended, it is started anew."""

    def __init__(self, command: Sequence[str], view: View, folder: str = ROOT) -> None:
        self._cleanup = ExitStack()
        self._exchange = self._cleanup.enter_context(scratch_folder())
        self._server = sandbox.Server(command, view | _view(self._exchange), folder)
        self._cleanup.callback(self._server.close)

    @property
    def is_running(self) -> bool:
        return self._server.is_running

    def run(self, request: Request, **extra: object) -> Report:
        """`extra` is added to request.json."""
        _post(self._exchange, request, extra)
        return _collect(self._exchange, self._server.ask(request.seconds))

    def close(self) -> None:
        self._cleanup.close()


def _view(exchange: Path) -> View:
    return View(
        readable={REPORTERS: Path(__file__).with_name("reporters")},
        writable={_EXCHANGE: exchange},
        variables={"BUILDER_EXCHANGE": _EXCHANGE},
    )


def _post(exchange: Path, request: Request, extra: Mapping[str, object]) -> None:
    content = msgspec.json.encode(msgspec.to_builtins(request) | dict(extra))
    # Written as in a checkout, since the project's code may have left a link here.
    Checkout(exchange).switch({"request.json": content, "events.jsonl": b""})


def _collect(exchange: Path, ended: Exit) -> Report:
    events = []
    for line in read_text(exchange, "events.jsonl").split("\n"):
        with suppress(msgspec.DecodeError):  # Such as the last line of a process that was ended.
            events.append(_DECODER.decode(line))
    if ended.exceeded or any(event.kind in ("finished", "unloadable") for event in events):
        return summarise(events, ended)
    cause = last_words(ended.output) or f"exit status {ended.code}"
    return Report(lost=cause, output=ended.output)
