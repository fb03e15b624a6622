"""The keys are checked by running the very code that the prompts show."""

import re
from collections import defaultdict

import pytest
from msgspec.structs import replace

from builder._questions import build_items
from builder._records import is_whole_set
from builder._records.runs import Outcome
from tests.support.runs import FIXED, TEST, VARIATION, Workspace, filled, outcome_of

TASKS = {"locate", "trace", "diagnose", "repair", "invert", "predict"}


def sets_of(defect, context, proof, table, seed=0):
    found = defaultdict(list)
    for item in build_items(defect, context, proof, seed, table):
        if item.twin_set and item.task in TASKS:
            found[item.twin_set].append(item)
    return list(found.values())


@pytest.fixture(scope="module")
def sample():
    return filled()


@pytest.fixture(scope="module")
def sets(sample):
    return [each for seed in range(4) for each in sets_of(*sample, seed)]


def items(sets, *tasks):
    found = [item for twins in sets for item in twins if item.task in tasks]
    assert {item.task for item in found} == set(tasks)
    return found


def blocks(item):
    """The functions that an item shows, each as its lines, with their gutters."""
    code = item.question[slice(*item.code_span)]
    return [block.split("\n") for block in re.findall(r"(?s)```python\n(.*?)\n```", code)]


def bare(lines):
    return [re.sub(r"^[ \d]+\| ", "", line) for line in lines]


def ending(item, functions):
    """How the item's scenario ends on these functions."""
    scenario = VARIATION if VARIATION.text in item.question else TEST
    return outcome_of("\n".join(line for each in functions for line in each), scenario)


def says(text, outcome):
    return text.endswith(f"```\n{outcome.text}\n```" if outcome.text else "passes.")


def patched(lines, patch):
    for start, body in reversed(re.findall(r"(?m)^line (\d+):((?:\n[-+].*)+)", patch)):
        added = re.findall(r"(?m)^\+ (.*)", body)
        lines = [*lines[: int(start) - 1], *added, *lines[int(start) - 1 + body.count("\n-") :]]
    return lines


def test_every_task_gives_whole_sets_with_one_base(sets):
    assert {twins[0].task for twins in sets} == TASKS
    for twins in sets:
        assert is_whole_set(twins)
        assert "options_run" in twins[0].evidence
        assert [item.variant for item in twins].count("base") == (twins[0].variant != "disguised")


def test_the_code_shown_ends_as_the_symptom_says(sets):
    for item in items(sets, "locate", "diagnose", "trace"):
        outcome = ending(item, map(bare, blocks(item)))
        assert says(item.question[slice(*item.symptom_span)], outcome)


def test_only_the_key_says_how_the_code_shown_ends(sets):
    for item in items(sets, "predict"):
        outcome = ending(item, map(bare, blocks(item)))
        assert [n for n, each in enumerate(item.choices) if says(each, outcome)] == [item.answer]


def test_only_the_key_patches_the_code_into_the_result_asked_for(sets):
    for item in items(sets, "repair", "invert"):
        main, *others = map(bare, blocks(item))
        endings = [ending(item, [patched(main, each), *others]) for each in item.choices]
        symptom = item.question[slice(*item.symptom_span)]
        assert [n for n, each in enumerate(endings) if says(symptom, each)] == [item.answer]


def test_the_key_of_trace_is_the_one_function_that_is_not_as_in_the_fix(sets):
    for item in items(sets, "trace"):
        if item.variant != "disguised":
            [odd] = [each for each in blocks(item) if "\n".join(each) not in FIXED]
            assert item.choices[item.answer].startswith(f"`{odd[0][4:].partition('(')[0]}`")


def test_the_key_of_locate_is_marked_at_the_only_difference_from_the_fix(sets):
    for item in items(sets, "locate", "diagnose"):
        if item.variant != "disguised":
            [lines] = [each for each in blocks(item) if "\n".join(bare(each)) + "\n" not in FIXED]
            fixed = FIXED[FIXED.index(bare(lines)[0]) :].split("\n")
            first = next(n for n, line in enumerate(bare(lines)) if line != fixed[n])
            mark = re.search(r"marked line (\d)", item.choices[item.answer])[1]
            assert mark in [line[0] for line in lines[first - 1 : first + 1]]


def test_a_defect_that_is_compiled_and_not_traced_gives_sets_too():
    found = sets_of(*filled(scenarios=(TEST,), workspace=Workspace(compiles=True)))
    assert {twins[0].task for twins in found} >= {"predict", "invert", "trace"}


@pytest.mark.parametrize("text", ["NameError: name 'x' is not defined", "differs on repeat {}"])
def test_no_set_rests_on_a_blatant_or_unsteady_outcome(sample, text):
    *facts, table = sample
    real = {table.fix.id, table.bug.id}
    runs = [
        replace(run, repeat=n, outcome=Outcome(status="failed", text=text.format(n) + run.mutant))
        for run in table.runs
        for n in range(2)
        if run.mutant not in real
    ]
    runs += [run for run in table.runs if run.mutant in real]
    left = sets_of(*facts, replace(table, runs=tuple(runs)))
    assert {(twins[0].task, len(twins)) for twins in left} == {("predict", 2)}


def test_no_failure_names_the_function_that_is_the_answer(sample):
    *facts, table = sample
    names = {m.id: m.replacements[0].old[4:].partition("(")[0] for m in table.mutants[2:]}
    runs = [
        replace(run, outcome=replace(run.outcome, text=f"{run.outcome.text} {names[run.mutant]}"))
        if run.mutant in names
        else run
        for run in table.runs
    ]
    tasks = {twins[0].task for twins in sets_of(*facts, replace(table, runs=tuple(runs)))}
    assert "trace" not in tasks
    assert "predict" in tasks


@pytest.mark.parametrize(
    ("bug", "crafted", "can_be_told_apart"),
    [
        ("case 1\nis 4|case 2\nis 5", "case 1\nis 4", False),
        ("case 1\nis 4|case 2\nis 5|case 3\nis 6", "case 2\nis 5|case 7\nis 8", False),
        ("case 1\nis 4|case 2\nis 5|case 3\nis 6", "case 2\nis 9|case 7\nis 8", True),
    ],
)
def test_no_failure_is_offered_beside_one_that_may_hold_it(bug, crafted, can_be_told_apart):
    *facts, table = filled(scenarios=(TEST,))

    def failing(run):
        text = (bug if run.mutant == table.bug.id else crafted).replace("|", "\n\n")
        is_fix = run.mutant == table.fix.id
        return run if is_fix else replace(run, outcome=Outcome(status="failed", text=text))

    found = sets_of(*facts, replace(table, runs=tuple(map(failing, table.runs))))
    assert {len(twins) for twins in found if twins[0].task == "predict"} == {2 + can_be_told_apart}
