import json

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from builder._cli import main
from builder._files import write_records
from tests.support.records import make_item


def run(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments])


def test_the_demo_mines_shows_a_question_and_can_run_again(tmp_path):
    first = run("demo", "--out", tmp_path)
    written = (tmp_path / "items.jsonl").read_bytes()
    assert first.exit_code == 0
    assert "Does this version of the code have that bug?" in first.stdout
    assert "Kept 10 defects" in first.stdout
    assert run("demo", "--out", tmp_path).stdout == first.stdout
    assert (tmp_path / "items.jsonl").read_bytes() == written
    item = json.loads(written.splitlines()[0])
    shown = run("show", "--out", tmp_path, item["id"][:10]).stdout
    assert f"Answer: {item['target']}" in shown
    assert all(rationale in shown for rationale in item["rationales"])


def test_mined_text_cannot_act_on_the_terminal(tmp_path):
    item = make_item(choices=("[bold]x[/]", "\x1b]0;title\x07"))
    write_records(tmp_path / "items.jsonl", [replace(item, question="```c\n\x1b[2J\n```")])
    shown = run("show", "--out", tmp_path).stdout
    assert "[bold]x[/]" in shown
    assert "\\x1b[2J" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(("has_store", "cause"), [(False, "holds no items"), (True, "No item in")])
def test_nothing_to_show_is_one_clear_line(tmp_path, has_store, cause):
    if has_store:
        write_records(tmp_path / "items.jsonl", [make_item()])
    result = run("show", "--out", tmp_path, "zzz")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
