"""Runs the mutants that mutmut 3 makes of one module, under mutmut and under our engine.

Usage: python -m benchmarks.mutants STORE MODULE [TEST_FILE...]

STORE holds a Python project whose newest defect gives the checkout. Both tools answer the same
question, whether any test of the suite kills a mutant, in the sandbox and on one core. The
test files that are named are left out for both, as mutmut needs tests that pass twice in a process.
"""

import ast
import json
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from builder import _execution
from builder._execution import Workspace, sandbox
from builder._execution.checkout import ROOT
from builder._execution.ecosystems import python
from builder._execution.ecosystems.python.runner import Pytest
from builder._execution.versions import FIX
from builder._history import open_repository
from builder._records.runs import Mutant, Replacement
from builder._store import Store
from builder._syntax import file_role
from builder._workflows.steps.proofs import environments_folder

# mutmut's exit codes for a mutant that passed, and for one that no test reaches.
SURVIVED = (0, 5, 33)


@contextmanager
def workspace_of(store: Store, left_out: Sequence[str]) -> Iterator[Workspace]:
    defect = max(store.defects(), key=lambda each: each.fixed_at)
    environments = _execution.Environments(environments_folder())
    with (
        open_repository(store.location(defect.repo)) as history,
        _execution.open_workspace(defect, history, None, environments) as workspace,
    ):
        for path in left_out:
            (workspace.project.checkout.folder / path).unlink()
        yield workspace


def under_mutmut(workspace: Workspace, module: str) -> tuple[list[float], dict[Mutant, bool]]:
    """The CPU time of a first run and of a second, which reuses the map of tests; and the kills."""
    checkout = workspace.project.checkout
    sources = "src" if module.startswith("src/") else module.partition("/")[0]
    settings = f'\n[tool.mutmut]\nsource_paths = ["{sources}"]\nonly_mutate = ["{module}"]\n'
    files = {"pyproject.toml": checkout.text("pyproject.toml") + settings}
    files["requirements.txt"] = checkout.text("requirements.txt") + "\nmutmut>=3"
    checkout.switch({path: text.encode() for path, text in files.items()})
    today = replace(workspace.project, date=workspace.project.date.now())
    with closing(python.set_up(today)) as runner:
        assert isinstance(runner, Pytest)
        # mutmut's own modules get compiled once, as ours are.
        cache = {"/env/compiled": workspace.project.environments.shared("mutmut")}
        view = runner.view | sandbox.View({}, cache, {"PYTHONPYCACHEPREFIX": "/env/compiled"})
    seconds = []
    for arguments in (["--help"], [], ["*"]):
        started = _execution.cpu_seconds()
        command = ["python", "-m", "mutmut", "run", "--max-children=1", *arguments]
        ended = sandbox.run(command, view, seconds=3600, folder=ROOT)
        if ended.code:
            raise SystemExit(ended.output)
        seconds.append(_execution.cpu_seconds() - started)
    codes = json.loads(checkout.text(f"mutants/{module}.meta"))["exit_code_by_key"]
    made = dict(mutants_in(checkout.text(f"mutants/{module}"), checkout.text(module), module))
    kills = {made[key.rpartition(".")[2]]: code not in SURVIVED for key, code in codes.items()}
    return seconds[1:], kills


def mutants_in(generated: str, source: str, path: str) -> Iterator[tuple[str, Mutant]]:
    """mutmut keeps each mutant as a copy of its function, named xǁClassǁname__mutmut_N."""
    copies = {
        node.name: "\n".join(generated.split("\n")[node.lineno - 1 : node.end_lineno])
        for node in ast.walk(ast.parse(generated))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and "__mutmut_" in node.name
    }
    tree, lines = ast.parse(source), source.split("\n")
    scopes = [("x_", tree.body)]
    scopes += [
        (f"xǁ{each.name}ǁ", each.body) for each in tree.body if isinstance(each, ast.ClassDef)
    ]
    for prefix, body in scopes:
        for node in body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                old = "\n".join(lines[node.lineno - 1 : node.end_lineno])
                for name, text in copies.items():
                    if name.rpartition("__mutmut_")[0] == prefix + node.name:
                        new = text.replace(name, node.name, 1)
                        change = Replacement(path=path, start_line=node.lineno, old=old, new=new)
                        yield name, Mutant(origin="edited fix", replacements=(change,))


def under_builder(
    store: Store, left_out: Sequence[str], mutants: list[Mutant]
) -> tuple[float, dict[Mutant, bool]]:
    """The CPU time, with that of the checkout and of the map from tests to lines."""
    started = _execution.cpu_seconds()
    with workspace_of(store, left_out) as workspace:
        paths = workspace.project.checkout.paths()
        tests = [p for p in paths if file_role(p) == "test" and Path(p).match("test*.py")]
        workspace.test_files = tuple(tests)
        suite = workspace.neighbours()
        traces = workspace.run([FIX], suite, trace=True)
        kills = {}
        for mutant in mutants:
            [change] = mutant.replacements
            lines = set(range(change.start_line, change.start_line + change.old.count("\n") + 1))
            reaching = [
                test
                for test, run in zip(suite, traces, strict=True)
                if not lines.isdisjoint((run.reached or {}).get(change.path, ()))
            ]
            runs = workspace.run([mutant], reaching, until_failure=True)
            kills[mutant] = any(run.outcome.status != "passed" for run in runs)
    return _execution.cpu_seconds() - started, kills


def main(folder: str, module: str, *left_out: str) -> None:
    store = Store(folder)
    with workspace_of(store, left_out) as workspace:
        (first, second), theirs = under_mutmut(workspace, module)
    under_builder(store, left_out, [])  # Fills the cache of compiled modules.
    seconds, ours = under_builder(store, left_out, list(theirs))
    print(f"{len(theirs)} mutants; CPU time, and mutants killed")
    print(f"mutmut, with making them  {first:7.1f} s  {sum(theirs.values())}")
    print(f"mutmut, run again         {second:7.1f} s")
    print(f"builder                   {seconds:7.1f} s  {sum(ours.values())}")
    for mutant in theirs:
        if theirs[mutant] != ours[mutant]:
            print(f"\nKilled only by {'builder' if ours[mutant] else 'mutmut'}:")
            print(textwrap.dedent(mutant.replacements[0].new))


if __name__ == "__main__":
    main(*sys.argv[1:])
