"""Runs many designs on the bug and on the fix, with one file and one process for each version."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import msgspec
import numpy as np

from builder import _limits
from builder._records.runs import Run, Scenario
from builder._scenarios import diagram
from builder._scenarios.templates import Design, import_lines

_Answers = list[tuple[str | None, float]]


class Execute(Protocol):
    def __call__(
        self, scenarios: Sequence[Scenario], *, repeat: int, trace: bool, seconds: float
    ) -> list[tuple[Run, Run]]:
        """For each scenario, its run on the bug and its run on the fix."""


@dataclass(frozen=True, eq=False)
class Comparison:
    design: Design
    # What a variation showed; for a grid, eight digits that stand for each cell's result.
    bug: str
    fix: str
    # Of both versions together.
    seconds: float

    @property
    def differs(self) -> bool:
        return self.bug != self.fix

    @cached_property
    def results(self) -> np.typing.NDArray[np.uint64]:
        """The first axis is the version, and each other one a hole."""
        both = np.frombuffer((self.bug + self.fix).encode(), np.uint64)
        return both.reshape(2, *self.design.shape)

    @cached_property
    def table(self) -> diagram.Truths:
        return np.asarray(self.results[0] != self.results[1])

    @cached_property
    def difficulty(self) -> int:
        return diagram.difficulty(self.table)


@dataclass
class Comparer:
    # The test file that the designs come from.
    path: str
    execute: Execute
    # Tells the CPU time of this process and of those that it has waited for.
    clock: Callable[[], float]
    # The CPU time that the designs have taken so far, and the runner's own in the last round.
    spent: float = 0.0
    start_up: float = 0.0

    def compare(
        self, designs: Sequence[Design], seconds: float, *, repeat: int = 0
    ) -> list[Comparison]:
        """Those designs that both versions finish, in their order, until the time is spent."""
        if not (designs := list(dict.fromkeys(designs))):
            return []
        dialect = designs[0].template.dialect
        names = {each.template: f"_template{n}" for n, each in enumerate(designs)}
        functions = [template.function(name) for template, name in names.items()]
        jobs = [
            dialect.job(each.columns, f"{names[each.template]}({', '.join(each.literals)})")
            for each in designs
        ]
        is_grid = bool(designs[0].holes)
        settings = _settings(
            verbatim=not is_grid,
            seconds=seconds / 2,
            job_seconds=max(seconds / len(designs) * 2, 0.1) if is_grid else 0.04,
        )
        source = _module(designs, functions, {"search": (jobs, settings)})
        scenario = Scenario(kind="grid", path=self.path, test="search", source=source)
        started = self.clock() - self.spent
        [runs] = self.execute([scenario], repeat=repeat, trace=False, seconds=3 * seconds + 5)
        found = list(self._read(designs, *runs))
        self.start_up = self.clock() - self.spent - started
        return found

    def confirm(
        self, grids: Sequence[Design], seconds: float
    ) -> Iterator[tuple[Comparison | None, Run, Run]]:
        """Runs grids as a reader will see them: traced, backwards, and in other surroundings."""
        settings = _settings(backwards=True, seconds=seconds, job_seconds=seconds)
        source = _as_shown(grids, settings)
        scenarios = [
            Scenario(kind="grid", path=self.path, test=f"scenario{n}", source=source)
            for n in range(len(grids))
        ]
        runs = self.execute(scenarios, repeat=1, trace=True, seconds=seconds)
        for grid, (bug, fix) in zip(grids, runs, strict=True):
            yield next(self._read([grid], bug, fix), None), bug, fix

    def scenarios(self, variations: Sequence[Design]) -> list[Scenario]:
        """Each one's outcome is what it shows."""
        source = _as_shown(variations, _settings(verbatim=True, alone=True))
        return [
            Scenario(
                kind="variation", path=self.path, test=f"scenario{n}", text=each.text, source=source
            )
            for n, each in enumerate(variations)
        ]

    def _read(self, designs: Sequence[Design], bug: Run, fix: Run) -> Iterator[Comparison]:
        answers = _answers(bug), _answers(fix)
        self.spent += sum(seconds for each in answers for _, seconds in each)
        for design, (old, first), (new, second) in zip(designs, *answers, strict=False):
            if old is None or new is None:
                continue
            if not design.holes or (
                len(old) == len(new) == 8 * design.cells and (old + new).isascii()
            ):
                yield Comparison(design, old, new, first + second)


def _answers(run: Run) -> _Answers:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(run.outcome.text, type=_Answers)
    return []


def _settings(**given: float) -> str:
    usual = {"verbatim": False, "alone": False, "backwards": False}
    return json.dumps(usual | {"characters": _limits.SHOWN_CHARACTERS} | given)


def _as_shown(designs: Sequence[Design], settings: str) -> str:
    dialect = designs[0].template.dialect
    functions, tasks = [], {}
    for n, design in enumerate(designs):
        names = list(design.names.values())
        functions.append(dialect.function(f"_scenario{n}", names, design.body))
        job = dialect.job(design.columns, f"_scenario{n}({', '.join(names)})")
        tasks[f"scenario{n}"] = ([job], settings)
    return _module(designs, functions, tasks)


def _module(
    designs: Sequence[Design],
    functions: Sequence[str],
    tasks: Mapping[str, tuple[Sequence[str], str]],
) -> str:
    imports = import_lines(entry for each in designs for entry in each.template.imports)
    return designs[0].template.dialect.module("\n".join([imports, *functions]), tasks)
