import json

import msgspec
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from builder._audit import ABLATIONS, Fields, Question, ablate, audit, read_questions
from builder._cli import main
from tests.support.nonsense import fair_questions, planted
from tests.support.records import make_defect, make_item

ROW = {"question": "Which?", "choices": ["x", "y", "z"], "answer": 1}


def run(*arguments):
    return CliRunner().invoke(main, ["audit", *map(str, arguments)], catch_exceptions=False)


def write(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(msgspec.to_builtins(row)) + "\n" for row in rows))
    return path


def test_a_leak_is_named_and_fails_unless_the_threshold_allows_it(tmp_path):
    path = write(tmp_path / "a.jsonl", planted(lambda rng, right, wrong: (right + "\n", wrong), 19))
    result = run(path)
    assert result.exit_code == 1
    assert "LEAKS    the option with a trailing newline" in result.stdout
    assert run(path, "--threshold", 70).exit_code == 0


def test_too_few_items_are_no_failure(tmp_path):
    result = run(write(tmp_path / "a.jsonl", fair_questions(5)))
    assert result.exit_code == 0
    assert "too few items to tell" in result.stdout


def test_an_empty_store_says_so(tmp_path):
    write(tmp_path / "items.jsonl", [])
    result = run(tmp_path, "--json")
    assert (result.exit_code, json.loads(result.stdout)["sections"]) == (0, [])
    assert "no items" in result.stderr


@pytest.mark.parametrize("names", [["items.jsonl"] * 2, ["data/a.jsonl", "data/b.jsonl"]])
def test_a_store_or_release_gives_the_report_of_its_items(tmp_path, names):
    items = {name: make_item(make_defect(n), tier=name) for n, name in enumerate(names)}
    for name, item in items.items():
        write(tmp_path / name, [item])
    assert run(tmp_path, "--json").stdout_bytes.strip() == msgspec.json.encode(
        audit(items.values())
    )


@pytest.mark.parametrize(
    ("row", "fields"),
    [
        *((ROW | {"answer": answer}, {}) for answer in (1, 1.0, "1", "B", " b", "(B)", "B.")),
        (ROW | {"answer": 2}, {"first_index": 1}),
        (ROW | {"choices": {"A": "x", "B": "y", "C": "z"}, "answer": "B"}, {}),
        (ROW | {"choices": {"text": list("xyz"), "label": list("123")}, "answer": "2"}, {}),
        (
            {"q": "Which?", "a": "x", "b": "y", "c": "z", "d": None, "key": "B"},
            {"question": ("q",), "choices": tuple("abcd"), "answer": "key"},
        ),
    ],
)
def test_other_layouts_read_alike(tmp_path, row, fields):
    path = tmp_path / "a.jsonl"
    path.write_text(f"\r\n{json.dumps(row)}\r\n\r\n", encoding="utf-8-sig")
    [read] = read_questions(path, Fields(**fields))
    assert (read.question, read.choices, read.answer) == ("Which?", ("x", "y", "z"), 1)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([1], "not a JSON object"),
        ({"stem": "?"}, "the row has stem. Set --question-field"),
        (ROW | {"answer": 3}, "--first-index 1"),
        (ROW | {"answer": "D"}, "not one of the 3 options"),
        *((ROW | {"answer": bad}, "neither a letter") for bad in (True, "w x", 1.5, {"a": 1})),
        (ROW | {"choices": "x, y"}, "not a list"),
        (ROW | {"choices": ["x"]}, "2 to 26 options"),
    ],
)
def test_a_bad_row_gets_one_line_that_names_it(tmp_path, row, cause):
    result = run(write(tmp_path / "a.jsonl", [ROW, row]))
    [line] = result.stderr.splitlines()
    assert result.exit_code == 1
    assert "line 2" in line
    assert cause in line


def test_bad_paths_name_their_cause(tmp_path):
    (tmp_path / "wide.jsonl").write_text(json.dumps(ROW), encoding="utf-16")
    (tmp_path / "empty").mkdir()
    assert "not UTF-8" in run(tmp_path / "wide.jsonl").stderr
    assert "does not exist" in run(tmp_path / "absent").stderr
    assert "holds no JSON" in run(tmp_path / "empty").stderr


def test_names_in_the_file_cannot_act_on_the_terminal(tmp_path):
    result = run(write(tmp_path / "a.jsonl", [ROW | {"task": "\x1b]0;x\x07", "group": "\ud800"}]))
    assert r"\x1b]0;x\x07" in result.stdout


def test_each_ablation_withholds_its_part_alone(tmp_path):
    defect = make_defect()
    item = make_item(defect, answer=2)
    path = write(tmp_path / "a.jsonl", [item])
    result = run(path, *(f"--ablate={kind}" for kind in ABLATIONS))
    shown = {}
    for kind, row in zip(ABLATIONS, map(json.loads, result.stdout.splitlines()), strict=True):
        assert row == {"id": f"{item.id}:{kind}", "prompt": ablate(item, kind), "target": "C"}
        shown[kind] = [
            part in row["prompt"] for part in (defect.symptom, defect.before, "C. three")
        ]
    assert shown == {
        "options_only": [False, False, True],
        "no_code": [True, False, True],
        "no_symptom": [False, True, True],
    }


def test_a_row_without_spans_has_only_its_options_to_show(tmp_path):
    path = write(tmp_path / "a.jsonl", [ROW])
    assert "Which?" not in json.loads(run(path, "--ablate", "options_only").stdout)["prompt"]
    assert "has no code_span" in run(path, "--ablate", "no_code").stderr


PIECES = ["", "\n", " ", "line 1: ", "-", "+", "1 | ", "f(", "é", "None of the other options."]
texts = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.tuples(texts, st.lists(texts, min_size=2, max_size=5)), min_size=1, max_size=20))
def test_any_text_gets_intervals_that_hold_the_accuracy(rows):
    questions = [
        Question(group=str(n), question=text, choices=tuple(choices), answer=n % 2)
        for n, (text, choices) in enumerate((rows * 20)[:20])
    ]
    for score in audit(questions).sections[0].solvers:
        assert 0 <= score.low <= score.accuracy <= score.high <= 1
