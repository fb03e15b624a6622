"""Keeps a project's build in step with the version of the code that is checked out."""

from collections.abc import Callable
from typing import NamedTuple

from builder import _limits
from builder._execution.checkout import Changes, Checkout
from builder._execution.ecosystems.node.builds import BuildStep
from builder._execution.failures import last_words
from builder._execution.reports import Report
from builder._execution.sandbox import Exit
from builder._records import digest

_FIX = digest([])
# Besides the fix's. A table goes back to the bug often.
_KEPT_VERSIONS = 2


class _Repeated(NamedTuple):
    step: BuildStep
    # Whether it fails on the fix too.
    may_fail: bool
    # Whether the tests seem to load the faulty file itself, so that the step may be of no concern.
    is_doubted: bool


class Rebuilds:
    def __init__(self, checkout: Checkout, tracked: set[str], run: Callable[[BuildStep], Exit]):
        self._checkout, self._tracked, self._run = checkout, tracked, run
        self._steps: list[_Repeated] = []
        self._built = _FIX
        # The files that the steps write, and their contents in the last few versions.
        self._outputs: set[str] = set()
        self._kept: dict[str, Changes] = {}

    @property
    def is_needed(self) -> bool:
        return not all(each.is_doubted for each in self._steps)

    def add(self, step: BuildStep, *, is_doubted: bool) -> None:
        """Takes a step on the fix. It may fail for want of the network, and yet the tests run."""
        if not (ended := self._take(step)).exceeded:
            self._steps.append(_Repeated(step, bool(ended.code), is_doubted))
            self._kept = {}
            self._keep(_FIX)

    def update(self) -> Report | None:
        """What to report in place of running the tests, if this version does not build."""
        changes = self._checkout.changes
        version = digest([(p, repr(changes[p])) for p in sorted(changes) if p in self._tracked])
        if version == self._built or not self._steps:
            return None
        self._built = ""
        if version in self._kept and self._kept[version].keys() == self._outputs:
            self._checkout.put(self._kept[version])
        elif failure := self._build(version):
            return failure
        self._built = version
        return None

    def _build(self, version: str) -> Report | None:
        for step, may_fail, _ in self._steps:
            ended = self._take(step)
            if ended.exceeded:
                return Report(lost=f"their build passed the limit on {ended.exceeded}")
            if ended.code and not may_fail:
                cause = last_words(ended.output) or "the build failed"
                return Report(load_error=cause, output=ended.output)
        self._keep(version)
        if version != _FIX and not self.is_needed and _FIX in self._kept:
            # Such as a parser made from a grammar. It is the same whatever the faulty file says.
            is_same = self._kept.get(version) == self._kept[_FIX]
            self._steps = [each._replace(is_doubted=False) for each in self._steps if not is_same]
        return None

    def _take(self, step: BuildStep) -> Exit:
        before = self._checkout.stamps()
        ended = self._run(step)
        stamps = self._checkout.stamps().items() - before.items()
        self._outputs.update(path for path, _ in stamps if "node_modules/." not in path)
        return ended

    def _keep(self, version: str) -> None:
        self._kept.pop(version, None)
        files, room = {}, _limits.SANDBOX_OUTPUT_BYTES
        for path in self._outputs:
            files[path] = self._checkout.read(path)
            if (room := room - len(files[path] or b"")) <= 0:
                return
        self._kept[version] = files
        for other in [each for each in self._kept if each != _FIX][:-_KEPT_VERSIONS]:
            del self._kept[other]
