from collections import Counter

import pytest

from builder._audit import Fields, read_questions
from tests.support.tables import FORMS, jsonl

Q, OPTIONS = 'Which, "x";\nor y?', ["x", "None", "z, z"]
LABELLED = [{"label": label, "text": text} for label, text in zip("ABC", OPTIONS, strict=True)]
LAYOUTS = {
    "MMLU": {"question": Q, "subject": "law", "choices": OPTIONS, "answer": 1},
    "columns": {"Question": Q, **dict(zip("ABCD", [*OPTIONS, None], strict=True)), "Answer": "B"},
    "ARC": {"question": {"stem": Q, "choices": LABELLED}, "answerKey": "B"},
    "ARC, flat": {"question": Q, "choices": {"text": OPTIONS, "label": [*"123"]}, "answerKey": "2"},
    "ARC, inline": {"question": f"{Q} (A) x (B) None (C) z, z", "AnswerKey": "B"},
    "TruthfulQA": {"question": Q, "mc1_targets": {"choices": OPTIONS, "labels": [0, 1, 0]}},
    "TruthfulQA, by text": {"question": Q, "mc1_targets": {"x": 0, "None": 1, "z, z": 0}},
    "AGIEval": {
        "passage": None,
        "question": Q,
        "options": [f"({each['label']}){each['text']}" for each in LABELLED],
        "label": ["B"],
        "answer": None,
    },
    "CodeMMLU": {"task_id": "k1", "question": Q, "choices": OPTIONS, "answer": "B"},
    "by text": {"question": Q, "options": OPTIONS, "answer": "None"},
}


def read(path, content, skipped=None):
    path.write_bytes(content)
    return [
        (q.question, list(q.choices), q.answer) for q in read_questions(path, Fields(), skipped)
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_reads_alike_in_every_form(tmp_path, layout):
    for name, write in FORMS.items():
        assert read(tmp_path / name, write([LAYOUTS[layout]] * 2)) == [(Q, OPTIONS, 1)] * 2, name


def test_a_table_needs_no_heading(tmp_path):
    rows = read(tmp_path / "a.csv", b'Which?,x,y,z,B\r\n"Or,\nthis?",x,y,,A\r\n')
    assert rows == [("Which?", ["x", "y", "z"], 1), ("Or,\nthis?", ["x", "y"], 0)]


@pytest.mark.parametrize("empty", [None, "", " ", float("nan")])
def test_an_empty_cell_is_no_option(tmp_path, empty):
    row = {"question": Q, "A": "x", "B": empty, "C": "z", "D": empty, "answer": "C"}
    assert read(tmp_path / "a.jsonl", jsonl([row])) == [(Q, ["x", "z"], 1)]


def test_rows_without_one_answer_are_skipped_and_counted(tmp_path):
    answers = [["A", "B"], "AC", "A, B", [1, 1, 0], None, "", -1, [], "A"]
    rows = [{"question": Q, "choices": OPTIONS, "answer": answer} for answer in answers]
    skipped = Counter()
    assert read(tmp_path / "a.jsonl", jsonl(rows), skipped) == [(Q, OPTIONS, 0)]
    assert skipped == {"several answers": 4, "no answer": 4}
