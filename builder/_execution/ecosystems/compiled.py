"""What the compiled languages share: a build, then test processes that may crash or hang."""

import re
import time
from abc import abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from hashlib import sha256
from shlex import join
from typing import Generic, TypeVar

from msgspec.structs import replace

from builder import _limits
from builder._execution import sandbox
from builder._execution.checkout import Checkout
from builder._execution.ecosystem import Project, Request, Runner, Selection
from builder._execution.failures import last_words
from builder._execution.reports import Event, Report, summarise
from builder._execution.sandbox import Exit, View
from builder._execution.scratch import scratch_folder

EXCHANGE = "/scratch/exchange"
_RESTARTS = 20
_MACHINE_FAULT = re.compile(r"No space left|(?i:out of memory|signal: (killed|9))|OutOfMemoryError")
_PROCESS = re.compile(r"\n\x16start (\d+)\n(.*?)(?:\n\x16end (\d+)\n|\Z)", re.DOTALL)

Target = TypeVar("Target", bound=Hashable)


@dataclass(frozen=True)
class Batch:
    """One process of tests."""

    events: Sequence[Event]
    ended: Exit
    # If it died, its last words. They are the failure of the test that was running.
    crash: str = ""


# Runs a target's wanted tests, less those that are done, within so many seconds.
Launch = Callable[[Collection[str], float], Batch]


class BuildError(Exception):
    """`diagnostic` finds the compiler's complaint. Without one, the code is not to blame."""

    def __init__(self, ended: Exit, diagnostic: str) -> None:
        found = re.search(diagnostic, ended.output, re.MULTILINE)
        self.output = ended.output[-8000:]
        self.blames_code = bool(found) and not (
            ended.exceeded or _MACHINE_FAULT.search(self.output)
        )
        if ended.exceeded:
            super().__init__(f"the build passed the limit on {ended.exceeded}")
        else:
            super().__init__(found[0] if found else last_words(self.output) or "the build failed")


class CompiledRunner(Runner, Generic[Target]):
    """A target is what is built and run as one: a Go package, a Rust test binary, a module."""

    compiles = True

    def __init__(self, project: Project, cleanup: ExitStack | None = None) -> None:
        self.project, self.checkout = project, project.checkout
        self.cleanup = cleanup or ExitStack()

    @abstractmethod
    def targets(self, path: str) -> Iterable[Target]:
        """Those that may hold a file's tests."""

    @abstractmethod
    def build(self, target: Target, files: Sequence[str], request: Request) -> Launch:
        """Builds the checkout's version for the tests of these files, or raises a BuildError."""

    def run(self, request: Request) -> Report:
        events: list[Event] = []
        output, lost, seconds = "", "", 0.0
        for target, files in self.by_target(request.selection.files).items():
            try:
                launch = self.build(target, files, request)
            except BuildError as error:
                output = error.output
                if error.blames_code:
                    events.append(Event("unloadable", text=str(error)))
                else:
                    lost = str(error)
                continue
            started = time.monotonic()
            batch = run_to_end(launch, request)
            seconds += time.monotonic() - started
            events += batch.events
            output = output or batch.ended.output[-8000:]
            if batch.ended.exceeded:
                lost = f"they passed the limit on {batch.ended.exceeded}"
        return replace(summarise(events), lost=lost, output=output, seconds=seconds)

    def by_target(self, files: Iterable[str]) -> dict[Target, list[str]]:
        grouped: dict[Target, list[str]] = {}
        for path in files:
            for target in self.targets(path):
                grouped.setdefault(target, []).append(path)
        return grouped

    def close(self) -> None:
        self.cleanup.close()


def run_to_end(launch: Launch, request: Request) -> Batch:
    """Goes on with the other tests after one has taken the process with it."""
    events: list[Event] = []
    done: set[str] = set()
    left = request.seconds + request.test_seconds
    for _ in range(_RESTARTS):
        batch = launch(done, request.test_seconds)
        last = {each.test: each.kind for each in batch.events if each.test}
        running = [test for test, kind in last.items() if kind == "started"]
        events += [each for each in batch.events if each.test not in running]
        done.update(last)
        if not (batch.crash or batch.ended.exceeded):
            break
        if batch.ended.exceeded == "time":
            left -= request.test_seconds
            # Only a test that had all of the time to itself has hung. Another goes first next time.
            if len(last) > 1:
                done.difference_update(running)
            else:
                events += [Event("hung", test) for test in running]
        elif not batch.ended.exceeded:
            events += [Event("failed", test, batch.crash) for test in running]
            if not done:
                events.append(Event("unloadable", text=batch.crash))
        if left <= 0 or not last:
            break
    return Batch(events, batch.ended)


def run_each(
    commands: Mapping[str, Sequence[str]],
    verdict: Callable[[str, int, str], Event],
    view: View,
    seconds: float,
    folder: str,
) -> Batch:
    """A process for each test. `verdict` is given its name, exit status and output."""
    if not commands:
        return Batch([], Exit(0, "", ""))
    script = "".join(
        rf"printf '\n\026start {index}\n'; {join(command)}; printf '\n\026end %d\n' $?" + "\n"
        for index, command in enumerate(commands.values())
    )
    with scratch_folder() as exchange:
        (exchange / "tests.sh").write_text(script, encoding="utf-8")
        view |= View(readable={EXCHANGE: exchange})
        ended = run_verbose(["sh", f"{EXCHANGE}/tests.sh"], view, seconds, folder)
    return Batch(list(_verdicts(ended.output, list(commands), verdict)), ended)


def _verdicts(
    output: str, tests: Sequence[str], verdict: Callable[[str, int, str], Event]
) -> Iterator[Event]:
    for test, found in zip(tests, _PROCESS.finditer(output), strict=False):
        yield verdict(test, int(found[3]), found[2]) if found[3] else Event("started", test)


def run_verbose(command: Sequence[str], view: View, seconds: float, folder: str) -> Exit:
    """For a command whose whole output is its report."""
    keep = 2 * _limits.SANDBOX_OUTPUT_BYTES
    return sandbox.run(command, view, seconds=seconds, folder=folder, keep=keep)


def compile_with(command: Sequence[str], view: View, folder: str, diagnostic: str) -> str:
    ended = run_verbose(command, view, _limits.BUILD_SECONDS, folder)
    if ended.code or ended.exceeded:
        raise BuildError(ended, diagnostic)
    return ended.output


def version_of(checkout: Checkout) -> str:
    """Names the version of the code that is checked out. The fix is ""."""
    changes = sorted(
        pair for pair in checkout.changes.items() if pair[1] != checkout.fixed(pair[0])
    )
    return sha256(repr(changes).encode()).hexdigest()[:16] if changes else ""


def line_at(checkout: Checkout, path: str, number: int) -> str:
    return "".join(checkout.text(path).split("\n")[number - 1 : number]).strip()


def version_numbers(text: str) -> tuple[int, ...]:
    """(1, 21, 3) for "go1.21.3", and () for a text without a version."""
    found = re.search(r"\d{1,6}(\.\d{1,6})*", text)
    return tuple(map(int, found[0].split("."))) if found else ()


def distinct(selections: Sequence[Selection]) -> list[Selection]:
    return [each for n, each in enumerate(selections) if each.files and each not in selections[:n]]
