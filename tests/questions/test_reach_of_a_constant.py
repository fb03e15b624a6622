from dataclasses import replace
from types import SimpleNamespace

from msgspec import structs

from builder._defects.context import gather
from builder._defects.tangled_fix import TangledFix
from builder._questions.case import open_case
from builder._questions.reach import Reach
from builder._questions.results import sites_of
from builder._questions.view import View
from tests.support.commits import MemoryHistory

CODE = "BASE = 7\nLIMIT = BASE + 1\n\n\ndef is_over(x):\n    return x > LIMIT\n"


def test_a_faulty_constant_is_not_shown_again_as_the_fix_left_it():
    history = MemoryHistory({"a.py": CODE}, {"a.py": CODE.replace("+ 1", "+ 22")})
    fix = TangledFix(history.commit, history, "shop")
    defect = fix.defect(fix.whole)
    case = open_case(defect, gather(defect, history), None, 0)
    [site] = sites_of(case)
    constant = structs.replace(site, relation="constant")
    text = "def is_over(x):\n    return x > LIMIT"
    user = structs.replace(site, name="is_over", symbol="is_over", start_line=5, text=text)
    case = replace(case, table=SimpleNamespace(code=(constant, user)))
    shown = Reach(case, "", [frozenset({("a.py", 6)})], [site], case.faulty).text(View(case), "")
    assert "x > LIMIT" in shown
    assert "22" not in shown
