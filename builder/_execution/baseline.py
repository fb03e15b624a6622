"""The first rows of a defect's table, and the code that its runs reached."""

from collections import defaultdict

from msgspec.structs import replace

from builder._execution.errors import SetupError
from builder._execution.workspace import Workspace
from builder._records import Definition, Proof
from builder._records.runs import Table
from builder._syntax import file_role, language_of
from builder._syntax.outline import SourceFile


def baseline(workspace: Workspace, proof: Proof, table: Table) -> Table:
    """The proof's own rows, with the lines reached. The fix must still pass."""
    workspace.test_files, workspace.whole_files = proof.test_files, proof.whole_files
    workspace.failure = proof.fail_to_pass[0].failure
    proving = {case.test for case in proof.fail_to_pass}
    tests = [scenario for scenario in table.tests if scenario.test in proving]
    if any(run.outcome.status != "passed" for run in workspace.run([table.fix], tests)):
        raise SetupError("its tests no longer pass after the fix")
    pairs = {(mutant.id, test.id) for mutant in (table.fix, table.bug) for test in tests}
    runs = [run for run in table.runs if (run.mutant, run.scenario) in pairs]
    hangs = any(run.outcome.status == "hung" for run in runs)
    traced = [table.fix, table.bug][: 2 - hangs] if workspace.traces else []
    reached = {
        (run.mutant, run.scenario, 0): run.reached
        for run in workspace.run(traced, tests, trace=True)
        if run.outcome.status in ("passed", "failed")
    }
    runs = [replace(r, reached=reached.get((r.mutant, r.scenario, r.repeat))) for r in runs]
    return Table(mutants=(table.fix, table.bug), scenarios=tuple(tests), runs=tuple(runs))


def with_code(workspace: Workspace, table: Table) -> Table:
    """Fills `code` with the project's functions that any traced run has entered."""
    mutants = {mutant.id: mutant for mutant in table.mutants}
    lines: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    for run in table.runs:
        for path, numbers in (run.reached or {}).items():
            lines[path, run.mutant].update(numbers)
    in_fix: defaultdict[str, set[int]] = defaultdict(set)
    for (path, mutant), reached in lines.items():
        if file_role(path) != "test":
            in_fix[path].update(mutants[mutant].line_in_fix(path, n) - 1 for n in reached)
    code = {(each.path, each.start_line, each.symbol): each for each in table.code}
    for path, rows in in_fix.items():
        text = workspace.read(path)
        if text is None or not (language := language_of(path, text)):
            continue
        file = SourceFile(language, text)
        for span in file.functions_at([row for row in rows if 0 <= row < len(file.lines)]):
            if not span.is_test:
                code[path, span.start + 1, span.symbol] = Definition(
                    path=path,
                    symbol=span.symbol,
                    name=span.name,
                    start_line=span.start + 1,
                    text=file.text_of(span),
                    relation="reached",
                )
    return replace(table, code=tuple(code[key] for key in sorted(code)))
