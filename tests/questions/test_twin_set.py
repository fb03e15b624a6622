import itertools
import re
import runpy
import sys
from pathlib import Path

import pytest

from builder import _limits
from builder._files import write_records
from builder._questions.twin_set import Twin, TwinSet, items_of
from tests.support.records import make_defect

CHOICES = ("north", "south", "east")
TRIAL = Path(__file__).parents[2] / "scripts" / "reading_trial.py"


def items(choices=CHOICES, answers=(0, 1, 2), code="goes {}", number=0):
    def write(is_disguised):
        twins = tuple(
            Twin(
                code=code.format(choices[answer]) + f" {number}" + "!" * is_disguised,
                answer=answer,
                rationales=choices,
                is_base=answer == 0,
            )
            for answer in answers
        )
        return TwinSet(task="locate", introduction="A", ask="Where?", choices=choices, twins=twins)

    return items_of(write, [make_defect(number)], 0)


def test_no_id_and_no_order_tells_which_twin_is_the_real_one():
    def public(found):
        return [(item.id, item.twin_set, item.prompt, item.answer) for item in found]

    assert len(items()) == 6
    assert all(public(items(each)) == public(items()) for each in itertools.permutations(CHOICES))


def test_the_options_of_a_single_stand_in_one_order_whichever_is_right():
    singles = [items(answers=(answer,)) for answer in range(3)]
    assert {(single.twin_set, single.choices) for (single,) in singles} == {
        ("", singles[0][0].choices)
    }


def test_keys_and_rationales_follow_their_options():
    for item in items():
        assert f"goes {item.choices[item.answer]}" in item.question[slice(*item.code_span)]
        assert item.rationales == item.choices


@pytest.mark.parametrize(
    "flaw",
    [
        {"answers": (0, 1)},
        {"choices": ("north", "north", "east")},
        {"code": "the same in all"},
        {"code": "{}" + "x" * _limits.PROMPT_CHARACTERS},
    ],
    ids=["a twin short", "equal options", "equal prompts", "too long"],
)
def test_a_set_that_is_not_whole_gives_no_item(flaw):
    assert items(**flaw) == []


def test_a_reading_trial_parts_twins_and_scores_a_reader_of_options_at_chance(
    tmp_path, monkeypatch, capsys
):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["trial", *map(str, arguments)])
        runpy.run_path(str(TRIAL), run_name="__main__")

    store, folder, keys = tmp_path / "store", tmp_path / "trial", tmp_path / "keys.json"
    (store / "data").mkdir(parents=True)
    write_records(store / "data" / "test.jsonl", [i for n in range(5) for i in items(number=n)])
    write_records(store / "items.jsonl", items(answers=(0,)))
    write_records(store / "defects.jsonl", map(make_defect, range(5)))
    run("deal", folder, keys, "--release", store, "--store", store)
    assert len(list(folder.glob("options-*"))) == 3
    for path in list(folder.iterdir()):
        reply = "B" if path.name.startswith("options") else "unique fair"
        reply = "unclear giveaway why" if path.name.startswith("singles") else reply
        numbers = re.findall(r"= (\d+) =", path.read_text())
        path.with_suffix(".replies").write_text("".join(f"{n}. {reply}\n" for n in numbers))
    run("score", folder, keys)
    printed = capsys.readouterr().out
    assert re.search(r"options +all +15 items: right 33.3% .* chance 33.3%", printed)
    assert re.search(r"released +all +5 items: one right answer 100.0% .* give-away 0.0%", printed)
    assert re.search(r"singles +all +1 items: one right answer 0.0% .* give-away 100.0%", printed)
