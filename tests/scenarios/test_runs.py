"""Variations and grids of a sample project, run in the sandbox and checked by running them here."""

import re
from itertools import product
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from builder import _execution
from builder._questions import build_items
from builder._records import Context, is_whole_set
from builder._scenarios.siblings import SPREAD, SPREAD_SHARE
from builder._workflows.steps.scenario_runs import with_grids, with_variations
from tests.support.repos import Repository
from tests.support.sandbox import borrowed_pytest, needs_sandbox, proving

pytestmark = needs_sandbox

FAULTY = """\
CLOSERS = {}


def fill():
    CLOSERS.update(["()", "[]"])


def fields(text, limit):
    if not CLOSERS:
        fill()
    found, field, open_marks = [], "", []
    for mark in text:
        if mark == "," and not open_marks and len(found) < limit:
            found, field = [*found, field], ""
            continue
        field += mark
        if mark in CLOSERS:
            open_marks.append(CLOSERS[mark])
        elif mark in ")]":
            open_marks = []
    return [*found, field]
"""
FIXED = FAULTY.replace('mark in ")]"', "open_marks[-1:] == [mark]").replace(
    "  open_marks = []", "  open_marks.pop()"
)
TEST = """\
from splitting import fields


def test_nested():
    assert fields("((a),b),c", 3) == ["((a),b)", "c"]
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenarios")
    repository = Repository(folder / "project")
    repository.commit("Add splitting", {"splitting.py": FAULTY})
    fix = {"splitting.py": FIXED, "tests/test_splitting.py": TEST}
    repository.commit("Fix the wrong split within nested brackets", fix)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("builder._execution.ecosystems.python.set_up", borrowed_pytest)
        with proving(repository, folder) as (defect, proof, first, workspace, _):
            first = _execution.with_code(workspace, _execution.baseline(workspace, proof, first))
            given = (workspace, defect, Context(), proof)
            table = with_grids(*given, with_variations(*given, first, "one"), "one")
            other = with_variations(*given, table, "two")
    return SimpleNamespace(defect=defect, proof=proof, table=table, other=other)


def shown(version, text):
    """What a scenario shows for each combination, with a stand-in for pytest."""
    results, columns = [], {}

    def parametrize(name, values):
        columns[name] = values
        return lambda test: test

    scope = {"show": results.append}
    scope["pytest"] = SimpleNamespace(mark=SimpleNamespace(parametrize=parametrize))
    exec(version + text.replace("from splitting import fields", ""), scope)
    for values in product(*columns.values()) if columns else ():
        scope["test_fields"](**dict(zip(columns, values, strict=True)))
    return results


def variations(table):
    return [each for each in table.scenarios if each.kind == "variation"]


def test_a_variation_shows_what_its_text_does(made):
    differing = 0
    for scenario in variations(made.table):
        assert 'fields("((a),b),c", 3)' not in scenario.text
        results = [repr(*shown(version, scenario.text)) for version in (FAULTY, FIXED)]
        for mutant, result in zip((made.table.bug, made.table.fix), results, strict=True):
            runs = [
                r for r in made.table.runs if (r.mutant, r.scenario) == (mutant.id, scenario.id)
            ]
            assert [(run.repeat, run.outcome.text) for run in runs] == [(0, result), (1, result)]
        differing += results[0] != results[1]
    assert (differing, len(variations(made.table))) == (4, 6)


def test_another_seed_replaces_the_scenarios(made):
    texts = [{each.text for each in variations(table)} for table in (made.table, made.other)]
    assert len(texts[1] - texts[0]) >= 4
    assert not made.other.grids
    assert made.table.seeded_by(["two", "one"]) == made.table
    foreign = made.table.seeded_by(["two"])
    assert (foreign.scenarios, foreign.grids) == (made.table.tests, ())
    assert {run.scenario for run in foreign.runs} == {each.id for each in made.table.tests}


def test_each_key_is_the_true_count_of_its_own_prompt(made):
    items = build_items(made.defect, Context(), made.proof, 0, made.table)
    sets = {}
    for item in (each for each in items if each.task == "extent"):
        sets.setdefault(item.twin_set, []).append(item)
    assert len(sets) == len(made.table.grids) >= 2
    assert len({twins[0].rung for twins in sets.values()}) == len(sets)
    for twins in sets.values():
        assert is_whole_set(twins)
        assert len(twins) == 5
        assert len({item.rung for item in twins}) == 1
        counts = [int(choice.replace(",", "")) for choice in twins[0].choices]
        assert counts == sorted(counts)
        assert counts[-1] - counts[0] <= max(SPREAD, SPREAD_SHARE * counts[0])
        sizes = set()
        for item in twins:
            scenario, code = re.findall(r"```python\n(.*?\n)```", item.question, re.S)
            before, after = shown(code, scenario), shown(FIXED, scenario)
            assert sum(a != b for a, b in zip(before, after, strict=True)) == counts[item.answer]
            assert f"of the {len(before):,} combinations" in item.question
            assert "+            open_marks.pop()" in item.question
            sizes.add(len(before))
        assert len(sizes) == 1


def test_a_rationale_accounts_for_the_count(made):
    for grid in (each for siblings in made.table.grids for each in siblings.grids):
        assert sum(grid.counts.values()) == grid.count
        assert 0 < sum(each.cells for each in grid.conditions) <= grid.count
        assert grid.example.before != grid.example.after


def test_a_table_without_grids_asks_nothing(made):
    items = build_items(made.defect, Context(), made.proof, 0, replace(made.table, grids=()))
    assert "extent" not in {item.task for item in items}
