"""A fix that is mixed with other changes becomes a defect once its test has singled it out."""

import pytest

import builder
from builder import _defects
from builder._cli._summary import summary
from builder._workflows.verify import verify
from tests.support.sandbox import FAULTY, FIXED, RECIPE, REGRESSION, needs_sandbox, sample_project

pytestmark = needs_sandbox

OTHER = "\n\ndef greet(name):\n    return name.title()\n"
CHANGED = OTHER.replace("title", "upper")
SECOND_TEST = "\n\ndef test_greet():\n    assert __import__('paging').greet('ab') == 'AB'\n"


def mined(tmp_path, before, fix):
    repository = sample_project(tmp_path / "repo", before, fix)
    report = builder.mine(repository.path, tmp_path / "out", jobs=1, items=False)
    assert (report.kept, report.waiting) == (0, 1)
    assert "1 of them is a fix with a test" in "".join(summary(report, tmp_path, 0))
    return repository


def verified(repository):
    out, recipes = repository.path.with_name("out"), {str(repository.path): RECIPE}
    outcome = verify(out, recipes=recipes, jobs=1, hard=False)
    return outcome, list(builder.Store(out).defects())


@pytest.mark.parametrize(
    ("before", "fix"),
    [
        ({"paging.py": FAULTY + OTHER}, {"paging.py": FIXED + CHANGED}),
        ({"paging.py": FAULTY + "\nSIZE = 1\n"}, {"paging.py": FIXED + "\nSIZE = 2\n"}),
        ({f"m{n}.py": OTHER for n in range(5)}, {f"m{n}.py": CHANGED for n in range(5)}),
        ({}, {"extra.py": OTHER}),
        (
            {"paging.py": FAULTY + OTHER},
            {"paging.py": FIXED + CHANGED, "tests/test_paging.py": REGRESSION + SECOND_TEST},
        ),
    ],
    ids=["another function", "a constant", "many files", "a new file", "two bugs"],
)
def test_only_the_hunks_that_a_test_needs_are_at_fault(tmp_path, before, fix):
    _, [defect] = verified(mined(tmp_path, before, fix))
    assert (defect.symbol, defect.lines, defect.other_sites) == ("last", (2,), ())
    assert {"untangled", "fail_to_pass"} <= set(defect.evidence)


def test_a_constant_can_be_at_fault(tmp_path):
    code = "STEP = 0\n\n\n" + FAULTY.replace("len(items)", "len(items) - STEP")
    repository = mined(tmp_path, {"paging.py": code}, {"paging.py": code.replace("= 0", "= 1")})
    _, [defect] = verified(repository)
    assert (defect.symbol, defect.before, defect.lines) == ("STEP", "STEP = 0", (1,))
    assert {"in_constant", "fail_to_pass"} <= set(defect.evidence)


def test_a_fix_that_needs_a_statement_outside_its_function_stays_dropped(tmp_path):
    before = "STEPS = []\nSTEPS.append(0)\n\n\n" + FAULTY
    after = before.replace("(0)", "(1)").replace("len(items)", "len(items) - STEPS[0]")
    repository = mined(tmp_path, {"paging.py": before}, {"paging.py": after})
    outcome, defects = verified(repository)
    assert (outcome.tangled, outcome.untangled, defects) == (1, 0, [])
    assert builder.Store(tmp_path / "out").report().waiting == 0
    assert verified(repository)[0].tangled == 0


def test_the_defect_outlives_a_new_version_of_mining(tmp_path, monkeypatch):
    repository = mined(tmp_path, {"paging.py": FAULTY + OTHER}, {"paging.py": FIXED + CHANGED})
    _, defects = verified(repository)
    monkeypatch.setattr(_defects, "VERSION", -1)
    report = builder.mine(repository.path, tmp_path / "out", jobs=1, items=False)
    assert list(builder.Store(tmp_path / "out").defects()) == defects
    assert (report.kept, "tangled" in report.dropped) == (1, False)
