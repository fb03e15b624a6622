"""Chooses credible mutants of one defect's fix and bug, and has them run, within a budget."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from builder import _limits, _questions
from builder._execution import Workspace
from builder._mutants import Candidates, is_telling
from builder._records import Context, Defect, Proof
from builder._records.runs import Mutant, Outcome, Run, Scenario, Table
from builder._syntax.lines import shared_ends

# Raise this whenever the same defect would get other mutants.
VERSION = 2

_MOST_TESTS, _MOST_VARIATIONS = 3, 4
_TRIES_A_LINE, _TRIES_A_FUNCTION = 3, 4
# Tests that take longer cost as much as a build.
_SLOW_SECONDS = 1


class _Aim(NamedTuple):
    """How much of the budget a sort of mutant may use up, and how many outcomes are enough."""

    share: float
    outcomes: int


# Shares add up from one to the next, so that what one leaves passes on.
_PARTS, _WRITTEN, _BODY = _Aim(0.1, 3), _Aim(0.25, 4), _Aim(0.6, 7)
_BUG, _ELSEWHERE = _Aim(0.68, 3), _Aim(1, 5)


def with_mutants(
    workspace: Workspace,
    defect: Defect,
    context: Context,
    proof: Proof,
    table: Table,
    seed: str,
) -> Table:
    """The table, with edits of the lines that the fix wrote, of its functions, and of others."""
    shown = [each for each in table.scenarios if _questions.can_show(defect, context, each)]
    search = _Search(workspace, table, shown)
    if not search.scenarios:
        return table
    candidates = Candidates(workspace.read, defect, context, table, search.reached, seed)
    search.explore(candidates.parts_of_the_bug(), _PARTS)
    noticed = search.explore(candidates.of_written_lines(), _WRITTEN)
    search.explore(islice(candidates.combined(noticed), 2), _BODY)
    search.explore(candidates.of_other_lines(), _BODY, _line, _TRIES_A_LINE)
    search.explore(candidates.of_the_bug(), _BUG)
    search.explore(candidates.elsewhere(), _ELSEWHERE, _function, _TRIES_A_FUNCTION)
    return table.adding(mutants=search.mutants, runs=search.runs)


def _function(mutant: Mutant) -> object:
    return mutant.replacements[0].path, mutant.replacements[0].start_line


def _line(mutant: Mutant) -> object:
    edit = mutant.replacements[0]
    return _function(mutant), shared_ends(edit.old, edit.new)[0]


class _Search:
    """Runs candidates one at a time, since each outcome decides what is still worth a run."""

    def __init__(self, workspace: Workspace, table: Table, scenarios: Iterable[Scenario]) -> None:
        self._workspace = workspace
        self._known = {(run.mutant, run.scenario, run.repeat): run for run in table.runs}
        is_costly = workspace.compiles or workspace.slowest > _SLOW_SECONDS
        self._budget = _limits.COMPILED_MUTANTS if is_costly else _limits.MUTANTS
        self._tried = {table.fix.id, table.bug.id}
        self.mutants: list[Mutant] = []
        self.runs: list[Run] = []
        traces: dict[str, set[tuple[str, int]]] = defaultdict(set)
        self._real: dict[str, set[Outcome]] = defaultdict(set)
        self._correct: dict[str, Outcome] = {}
        for run in table.runs:
            if run.mutant in self._tried:
                self._real[run.scenario].add(run.outcome)
            if run.mutant == table.fix.id:
                self._correct[run.scenario] = run.outcome
                lines = (run.reached or {}).items()
                traces[run.scenario].update((path, n) for path, each in lines for n in each)
        # The less code a scenario runs, the more of it a question can show.
        telling = [each for each in scenarios if len(self._real[each.id]) == 2]
        telling.sort(key=lambda each: len(traces[each.id]))
        self.scenarios = [
            *[each for each in telling if each.kind == "test"][:_MOST_TESTS],
            *[each for each in telling if each.kind == "variation"][:_MOST_VARIATIONS],
        ]
        self.reached = set().union(*(traces[each.id] for each in self.scenarios))

    def explore(
        self,
        candidates: Iterable[Mutant],
        aim: _Aim,
        place: Callable[[Mutant], object] = lambda each: each.id,
        tries: int = 1,
    ) -> list[Mutant]:
        """Those that had an outcome of their own. A place is left after one, or after `tries`."""
        seen: dict[str, set[Outcome]] = defaultdict(set)
        used, noticed = Counter[object](), []
        for mutant in candidates:
            is_enough = any(len(outcomes) >= aim.outcomes for outcomes in seen.values())
            if is_enough or len(self.mutants) >= aim.share * self._budget:
                break
            if used[place(mutant)] >= tries or mutant.id in self._tried:
                continue
            used[place(mutant)] += 1
            if new := [run for run in self._run(mutant) if run.outcome not in seen[run.scenario]]:
                used[place(mutant)] = tries
                noticed.append(mutant)
                for run in new:
                    seen[run.scenario].add(run.outcome)
        return noticed

    def _run(self, mutant: Mutant) -> list[Run]:
        """The runs that ended in a new way, and did so twice."""
        self._tried.add(mutant.id)
        self.mutants.append(mutant)
        found = []
        for kind in ("test", "variation"):
            scenarios = [each for each in self.scenarios if each.kind == kind]
            runs = self._runs(mutant, scenarios, 0)
            first = {s: r for s, r in zip(scenarios, runs, strict=True) if self._is_new(mutant, r)}
            again = zip(first.values(), self._runs(mutant, [*first], 1), strict=True)
            found += [run for run, repeated in again if run.outcome == repeated.outcome]
            if any(run.outcome.status in ("hung", "broken") for run in runs):
                break
        return found

    def _is_new(self, mutant: Mutant, run: Run) -> bool:
        """A part of the bug may stand in for the whole, so it may also end as that does."""
        known = {self._correct[run.scenario]} if mutant.is_real else self._real[run.scenario]
        return is_telling(run.outcome) and run.outcome not in known

    def _runs(self, mutant: Mutant, scenarios: Sequence[Scenario], repeat: int) -> list[Run]:
        keys = [(mutant.id, each.id, repeat) for each in scenarios]
        if missing := [s for s, key in zip(scenarios, keys, strict=True) if key not in self._known]:
            # A mutant can reach code that neither the fix nor the bug does.
            trace = bool(repeat) and self._workspace.traces
            # A test's limit comes from its time on the fix. A variation is known to be quick.
            seconds = (
                _limits.MUTANT_TEST_SECONDS * (5 if trace else 1) if missing[0].source else None
            )
            runs = self._workspace.run(
                [mutant], missing, repeat=repeat, trace=trace, seconds=seconds
            )
            self._known |= {(run.mutant, run.scenario, repeat): run for run in runs}
            self.runs += runs
        return [self._known[key] for key in keys]
