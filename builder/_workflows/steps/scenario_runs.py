"""Adds variations of a proved defect's regression test to its table, and grids of them."""

from collections.abc import Sequence
from functools import cache, partial
from weakref import WeakKeyDictionary, proxy

from msgspec.structs import replace

from builder import _limits, _scenarios
from builder._execution import Workspace
from builder._records import Context, Defect, Proof, digest, seeded
from builder._records.runs import Mutant, Run, Scenario, Table
from builder._syntax.lines import line_hunks

# Raise this when a change would give the same defect and seed other scenarios.
VERSION = 5
# Both steps start from the same survey, which takes two runs of each version.
_surveys = WeakKeyDictionary[Workspace, dict[str, _scenarios.Survey | None]]()


def with_variations(
    workspace: Workspace, defect: Defect, _: Context, __: Proof, table: Table, seed: str
) -> Table:
    table = replace(table.seeded_by(()), seed=digest(seed))
    if not (found := _survey(workspace, defect, table, seed)):
        return table
    source = seeded("variations", seed, defect.id)
    scenarios, runs = _scenarios.variations(found, _change(workspace, table.bug), source)
    return table.adding(scenarios=scenarios, runs=runs)


def with_grids(
    workspace: Workspace,
    defect: Defect,
    _: Context,
    __: Proof,
    table: Table,
    seed: str,
    effort: int = 1,
) -> Table:
    table = replace(table.seeded_by([seed]), grids=(), seed=digest(seed))
    found = _survey(workspace, defect, table, seed) if workspace.traces else None
    if not found:
        return table
    steps, source = effort * _limits.GRID_STEPS, seeded("grids", seed, defect.id)
    change = _change(workspace, table.bug)
    variations = {each.id for each in table.scenarios if each.kind == "variation"}
    runs = [run for run in table.runs if run.scenario in variations and run.mutant == table.fix.id]
    samples = [run.reached for run in runs if run.reached]
    return replace(table, grids=tuple(_scenarios.grids(found, change, samples, steps, source)))


def _survey(
    workspace: Workspace, defect: Defect, table: Table, seed: str
) -> _scenarios.Survey | None:
    # A strong reference from the survey would keep its workspace among the keys for ever.
    runner = proxy(workspace)

    def execute(
        scenarios: Sequence[Scenario], *, repeat: int, trace: bool
    ) -> list[tuple[Run, Run]]:
        # The drivers count their own work, so this stops only a scenario that would never end.
        versions, seconds = [table.bug, table.fix], _limits.SCENARIO_SECONDS
        runs = runner.run(versions, scenarios, repeat=repeat, trace=trace, seconds=seconds)
        return list(zip(runs[: len(scenarios)], runs[len(scenarios) :], strict=True))

    known = _surveys.setdefault(workspace, {})
    if workspace.runs_programs and seed not in known:
        source = seeded("survey", seed, defect.id)
        comparer = partial(_scenarios.Comparer, execute=execute)
        known[seed] = _scenarios.survey(defect, table.code, workspace.read, comparer, source)
    return known.get(seed)


def _change(workspace: Workspace, bug: Mutant) -> _scenarios.Change:
    read = cache(workspace.read)
    faulty = _scenarios.Version(lambda path: _text_in(bug, path, read(path)))
    return _scenarios.Change(faulty, _scenarios.Version(read), _changed_lines(bug))


def _changed_lines(bug: Mutant) -> dict[str, set[int]]:
    """The lines of the fix that differ from the bug's, or stand next to one that it took out."""
    lines: dict[str, set[int]] = {}
    for each in bug.replacements:
        for hunk in line_hunks(each.old.split("\n"), each.new.split("\n")):
            changed = range(hunk.start, hunk.end) or range(hunk.start - 1, hunk.start + 1)
            lines.setdefault(each.path, set()).update(each.start_line + n for n in changed)
    return lines


def _text_in(mutant: Mutant, path: str, fixed: str | None) -> str | None:
    if fixed is None:
        return None
    lines = fixed.split("\n")
    for each in sorted(mutant.replacements, key=lambda each: -each.start_line):
        if each.path == path:
            start = each.start_line - 1
            lines[start : start + each.old.count("\n") + 1] = each.new.split("\n")
    return "\n".join(lines)
