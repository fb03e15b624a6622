"""Runs many designs on the bug and on the fix, with one file and one process for each version."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

from builder import _limits
from builder._records.runs import Run, Scenario
from builder._scenarios import diagram
from builder._scenarios.templates import Design, import_lines

# For each job: its different results and which of them each cell gave, if it ended; and its steps.
_Answers = list[tuple[tuple[list[str], list[int]] | None, int]]
# What a job is charged if one of its cells loops.
_STALL_STEPS = 5_000_000


class Execute(Protocol):
    def __call__(
        self, scenarios: Sequence[Scenario], *, repeat: int, trace: bool
    ) -> list[tuple[Run, Run]]:
        """For each scenario, its run on the bug and its run on the fix."""


@dataclass(frozen=True, eq=False)
class Comparison:
    design: Design
    # The different results of both versions.
    texts: Sequence[str]
    # Which of them each cell gave. The first axis is the version, and each other one a hole.
    results: NDArray[np.int32]
    # Of one cell, in both versions together.
    steps: int

    @property
    def bug(self) -> str:
        """What a variation showed."""
        return self.texts[self.results.item(0)]

    @property
    def fix(self) -> str:
        return self.texts[self.results.item(1)]

    @property
    def differs(self) -> bool:
        return bool(self.table.any())

    @cached_property
    def table(self) -> diagram.Truths:
        return np.asarray(self.results[0] != self.results[1])

    @cached_property
    def difficulty(self) -> int:
        return diagram.difficulty(self.table)

    @cached_property
    def hardness(self) -> int:
        return diagram.hardness(self.table)

    def part(self, kept: Sequence[Sequence[int]]) -> "Comparison":
        design = self.design.keeping(kept)
        results = self.results[np.ix_((0, 1), *kept)].reshape(2, *design.shape)
        return Comparison(design, self.texts, results, self.steps)

    def agrees(self, other: "Comparison") -> bool:
        """Whether each cell gave the same in both."""
        mine, theirs = (np.array(each.texts, object)[each.results] for each in (self, other))
        return np.array_equal(mine, theirs)


@dataclass
class Comparer:
    """Work is counted in steps, never in time, so every machine gets the same from a seed."""

    # The test file that the designs come from.
    path: str
    execute: Execute
    # Whether a run passed its limit on time, as where the work lies in a regular expression.
    has_hung: bool = False

    def compare(
        self, designs: Sequence[Design], steps: float, *, repeat: int = 0
    ) -> list[Comparison]:
        """Those designs that both versions finish, in their order, until the steps are spent."""
        if self.has_hung or not (designs := list(dict.fromkeys(designs))):
            return []
        dialect = designs[0].template.dialect
        templates = dict.fromkeys(each.template for each in designs)
        numbers = {template: n for n, template in enumerate(templates)}
        functions = [template.function(f"_template{n}") for template, n in numbers.items()]
        jobs = [
            dialect.job(each.columns, f"_template{n}({', '.join(each.literals)})", n)
            for each in designs
            for n in [numbers[each.template]]
        ]
        settings = _settings(verbatim=not designs[0].holes, steps=max(int(steps / 2), 1))
        source = _module(designs, functions, {"search": (jobs, settings)})
        scenario = Scenario(kind="grid", path=self.path, test="search", source=source)
        [runs] = self.execute([scenario], repeat=repeat, trace=False)
        self.has_hung = any(run.outcome.status == "hung" for run in runs)
        return list(self._read(designs, *runs))

    def confirm(self, grids: Sequence[Design]) -> Iterator[tuple[Comparison | None, Run, Run]]:
        """Runs grids as a reader will see them: traced, backwards, and in other surroundings."""
        source = _as_shown(grids, _settings(backwards=True))
        scenarios = [
            Scenario(kind="grid", path=self.path, test=f"scenario{n}", source=source)
            for n in range(len(grids))
        ]
        runs = self.execute(scenarios, repeat=1, trace=True)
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
        for design, (old, first), (new, second) in zip(designs, *answers, strict=False):
            if not (old and new and _fits(design, *old) and _fits(design, *new)):
                continue
            known: dict[str, int] = {}
            results = [
                np.array([known.setdefault(text, len(known)) for text in texts], np.int32)[numbers]
                for texts, numbers in (old, new)
            ]
            both = np.reshape(results, (2, *design.shape))
            yield Comparison(design, list(known), both, (first + second) // design.cells)


def is_error(text: str) -> bool:
    return text.startswith(("raises ", "throws "))


def _fits(design: Design, texts: Sequence[str], numbers: Sequence[int]) -> bool:
    return len(numbers) == design.cells and min(numbers) >= 0 and max(numbers) < len(texts)


def _answers(run: Run) -> _Answers:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(run.outcome.text, type=_Answers)
    return []


def _settings(**given: float) -> str:
    """With no `steps`, the driver does every job, and counts nothing."""
    usual = {"verbatim": False, "alone": False, "backwards": False, "steps": 0}
    limits = {"characters": _limits.SHOWN_CHARACTERS, "cell_steps": _limits.CELL_STEPS}
    return json.dumps(usual | limits | {"stall_steps": _STALL_STEPS} | given)


def _as_shown(designs: Sequence[Design], settings: str) -> str:
    dialect = designs[0].template.dialect
    functions, tasks = [], {}
    for n, design in enumerate(designs):
        names = list(design.names.values())
        functions.append(dialect.function(f"_scenario{n}", names, design.body))
        job = dialect.job(design.columns, f"_scenario{n}({', '.join(names)})", n)
        tasks[f"scenario{n}"] = ([job], settings)
    return _module(designs, functions, tasks)


def _module(
    designs: Sequence[Design],
    functions: Sequence[str],
    tasks: Mapping[str, tuple[Sequence[str], str]],
) -> str:
    imports = import_lines(entry for each in designs for entry in each.template.imports)
    return designs[0].template.dialect.module("\n".join([imports, *functions]), tasks)
