"""Chooses credible mutants of one defect's fix and bug, and has them run, within a budget."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from builder import _limits
from builder._execution import Workspace
from builder._mutants import Candidate, Candidates, is_telling
from builder._records import Context, Defect, Proof
from builder._records.runs import Mutant, Outcome, Run, Scenario, Table

# Raise this whenever the same defect would get other mutants.
VERSION = 1

_MOST_TESTS, _MOST_VARIATIONS = 3, 4
_TRIES_A_PLACE = 3
# Tests that take longer cost as much as a build.
_SLOW_SECONDS = 1


class _Aim(NamedTuple):
    """How much of the budget a sort of mutant may use up, and how many outcomes are enough."""

    share: float
    outcomes: int


# Shares add up from one to the next, so that what one leaves passes on.
_WRITTEN, _BODY, _BUG, _ELSEWHERE = _Aim(0.2, 4), _Aim(0.55, 6), _Aim(0.65, 2), _Aim(1, 4)


def with_mutants(
    workspace: Workspace,
    defect: Defect,
    context: Context,
    proof: Proof,
    table: Table,
    seed: str,
) -> Table:
    """The table, with edits of the lines that the fix wrote, of its functions, and of others."""
    search = _Search(workspace, table)
    if not search.scenarios:
        return table
    candidates = Candidates(workspace.read, defect, context, table, search.reached, seed)
    noticed = search.explore(candidates.of_written_lines(), _WRITTEN, lambda each: each.mutant.id)
    search.explore(islice(candidates.combined(noticed), 2), _BODY, lambda each: each.mutant.id)
    search.explore(candidates.of_other_lines(), _BODY, lambda each: each.line, _TRIES_A_PLACE)
    search.explore(candidates.of_the_bug(), _BUG, lambda each: each.mutant.id)
    if len(defect.sites) == 1:
        search.explore(candidates.elsewhere(), _ELSEWHERE, lambda e: e.line[0], _TRIES_A_PLACE)
    return table.adding(mutants=search.mutants, runs=search.runs)


class _Search:
    """Runs candidates one at a time, since each outcome decides what is still worth a run."""

    def __init__(self, workspace: Workspace, table: Table) -> None:
        self._workspace = workspace
        self._known = {(run.mutant, run.scenario, run.repeat): run for run in table.runs}
        is_costly = workspace.compiles or workspace.slowest > _SLOW_SECONDS
        self._budget = _limits.COMPILED_MUTANTS if is_costly else _limits.MUTANTS
        self._tried = {table.fix.id, table.bug.id}
        self.mutants: list[Mutant] = []
        self.runs: list[Run] = []
        traces: dict[str, set[tuple[str, int]]] = defaultdict(set)
        self._real: dict[str, set[Outcome]] = defaultdict(set)
        for run in table.runs:
            if run.mutant in self._tried:
                self._real[run.scenario].add(run.outcome)
            if run.mutant == table.fix.id:
                lines = (run.reached or {}).items()
                traces[run.scenario].update((path, n) for path, each in lines for n in each)
        # The less code a scenario runs, the more of it a question can show.
        telling = [each for each in table.scenarios if len(self._real[each.id]) == 2]
        telling.sort(key=lambda each: len(traces[each.id]))
        self.scenarios = [
            *[each for each in telling if each.kind == "test"][:_MOST_TESTS],
            *[each for each in telling if each.kind == "variation"][:_MOST_VARIATIONS],
        ]
        self.reached = set().union(*(traces[each.id] for each in self.scenarios))

    def explore(
        self,
        candidates: Iterable[Candidate],
        aim: _Aim,
        place: Callable[[Candidate], object],
        tries: int = 1,
    ) -> list[Candidate]:
        """Those that had an outcome of their own. A place is left after one, or after `tries`."""
        seen: dict[str, set[Outcome]] = defaultdict(set)
        used, noticed = Counter[object](), []
        for candidate in candidates:
            is_enough = any(len(outcomes) >= aim.outcomes for outcomes in seen.values())
            if is_enough or len(self.mutants) >= aim.share * self._budget:
                break
            if used[place(candidate)] >= tries or candidate.mutant.id in self._tried:
                continue
            used[place(candidate)] += 1
            runs = self._run(candidate.mutant)
            if new := [run for run in runs if run.outcome not in seen[run.scenario]]:
                used[place(candidate)] = tries
                noticed.append(candidate)
                for run in new:
                    seen[run.scenario].add(run.outcome)
        return noticed

    def _run(self, mutant: Mutant) -> list[Run]:
        """The runs that ended unlike the fix and the bug, and did so twice."""
        self._tried.add(mutant.id)
        self.mutants.append(mutant)
        first = {
            scenario: run
            for scenario, run in zip(
                self.scenarios, self._runs(mutant, self.scenarios, 0), strict=True
            )
            if is_telling(run.outcome) and run.outcome not in self._real[run.scenario]
        }
        again = zip(first.values(), self._runs(mutant, [*first], 1), strict=True)
        return [run for run, repeated in again if run.outcome == repeated.outcome]

    def _runs(self, mutant: Mutant, scenarios: Sequence[Scenario], repeat: int) -> list[Run]:
        keys = [(mutant.id, each.id, repeat) for each in scenarios]
        if missing := [s for s, key in zip(scenarios, keys, strict=True) if key not in self._known]:
            # A mutant can reach code that neither the fix nor the bug does.
            trace = bool(repeat) and self._workspace.traces and not self._workspace.compiles
            runs = self._workspace.run([mutant], missing, repeat=repeat, trace=trace)
            self._known |= {(run.mutant, run.scenario, repeat): run for run in runs}
            self.runs += runs
        return [self._known[key] for key in keys]
