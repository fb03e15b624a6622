import pytest
from msgspec.structs import replace

from builder import _limits
from builder._workflows.steps.mutant_runs import with_mutants
from tests.support.runs import VARIATION, Workspace, code_of, filled


@pytest.mark.parametrize("compiles", [False, True])
def test_the_budget_holds_and_covers_the_bug_and_other_functions(monkeypatch, compiles):
    monkeypatch.setattr(_limits, "COMPILED_MUTANTS" if compiles else "MUTANTS", 12)
    workspace = Workspace(compiles=compiles)
    defect, *_, table = filled(workspace=workspace)
    assert 9 <= len(set(workspace.asked)) <= 12
    assert {each.origin for each in workspace.asked} == {"edited fix", "edited bug"}
    assert len({each.replacements[0].old for each in workspace.asked} - {defect.after}) >= 2
    assert set(table.mutants[2:]) == set(workspace.asked)


@pytest.mark.parametrize(("region", "is_run"), [("abroad", True), ("home", False)])
def test_only_lines_that_ran_are_changed(region, is_run):
    scenario = replace(VARIATION, text=VARIATION.text.replace("abroad", region))
    mutants = [each for seed in "0123" for each in filled(seed, (scenario,))[-1].mutants]
    assert len(mutants) > 40
    assert any("steps += 2" not in code_of(each) for each in mutants) == is_run


def test_nothing_is_run_twice_and_the_seed_decides():
    *facts, table = filled("0")
    workspace = Workspace()
    assert with_mutants(workspace, *facts, table, "0") == table
    assert workspace.asked == []
    assert filled("1")[-1].mutants != table.mutants
