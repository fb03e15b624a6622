import runpy

from builder._replies import picks
from tests.support.releases import run


def test_a_release_holds_the_reader_that_score_uses(stock):
    stock.add(1)
    stock.release()
    shipped = runpy.run_path(str(stock.folder() / "tasks/picks.py"))
    assert shipped["read_reply"].__code__.co_code == picks.read_reply.__code__.co_code
    assert shipped["read_reply"]("Correct answer: B\nIncorrect answer: A", "wxyz") == "B"


def test_a_reason_cannot_become_markup(stock):
    stock.add(1)
    stock.release()
    errata = stock.errata(stock.items[0].id)
    errata.write_text(errata.read_text().replace("Two", r"<b>{{ 7 }}\n# [x](y)\u001b"))
    assert run("release", "1.0.1", "--out", stock.out, "--errata", errata).exit_code == 0
    changes = (stock.folder("1.0.1") / "CHANGES.md").read_text()
    assert r"\<b\>{{ 7 }} # \[x\](y)\\x1b answers." in changes
