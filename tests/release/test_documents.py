import re

import pytest

from builder._release.documents import _LETTER
from tests.support.releases import run


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("B", "B"),
        (" (B)\n", "B"),
        ("A. line 5", "A"),
        ("A bug hides here.\n\n**Answer:** B", "B"),
        (r"The answer is C. No: \boxed{B}", "B"),
        ("A bug hides here.", ""),
        ("A. line 5\n\nB. line 6", ""),
    ],
)
def test_the_harness_tasks_read_only_a_clear_letter(reply, letter):
    assert ["", *re.findall(_LETTER, reply)][-1] == letter


def test_a_reason_cannot_become_markup(stock):
    stock.add(1)
    stock.release()
    errata = stock.errata(stock.items[0].id)
    errata.write_text(errata.read_text().replace("Two", r"<b>{{ 7 }}\n# [x](y)\u001b"))
    assert run("release", "1.0.1", "--out", stock.out, "--errata", errata).exit_code == 0
    changes = (stock.folder("1.0.1") / "CHANGES.md").read_text()
    assert r"\<b\>{{ 7 }} # \[x\](y)\\x1b answers." in changes
