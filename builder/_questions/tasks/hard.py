"""The hard tier: thousands of lines, no symptom but the test, and every option run.

Whether a defect gets hard questions follows from these rules alone, not from any model's mistakes.
"""

from dataclasses import replace
from itertools import groupby

from builder._questions import printing
from builder._questions.case import Case
from builder._questions.drafts import Design, Draft, Question
from builder._questions.symptoms import test_listing
from builder._questions.tasks import predict, repair
from builder._questions.twins import twins
from builder._records import Version

FEWEST_LINES = 2000
_FEWEST_OUTCOMES, _MOST_OUTCOMES = 3, 10
_GRIDS: list[tuple[int, ...]] = [(2, 5), (3, 3), (2, 2, 2), (2, 4)]


def predictions(case: Case) -> list[Question]:
    """The version under test stands unmarked among the rest of the code."""
    return predict.predictions(
        case, "hard", _FEWEST_OUTCOMES, _MOST_OUTCOMES, lambda version: _project(case, version)
    )


def repairs(case: Case) -> list[Question]:
    """Eight to ten patches, among them near misses that pass some of the tests."""
    tests = dict.fromkeys(test_listing(case.defect, test) for test, _ in case.symptom.failing)
    text = "\n\n".join(["These tests fail because of the bug:", *tests])
    bare = replace(case, symptom=replace(case.symptom, text=text))
    designs = repair.grid_of(case).designs(_GRIDS, case.random("hard"), near_misses=True)
    draft = Draft(
        task="repair",
        tier="hard",
        introduction=f"The {case.language.settings.title} code below has a bug.",
        ask="Which patch makes every one of the tests pass?",
        code=lambda view, chosen: f"{_project(case, ())}\n\n{view.listing(case.faulty)}",
        shown=case.faulty,
        designs=[design for design in designs if _has_near_miss(case, design)],
        refutes=repair.fails,
    )
    return twins(bare, draft)


def _has_near_miss(case: Case, design: Design) -> bool:
    trials = (case.trials.get(option.version or ()) for option in design.options[1:])
    return any(t and t.status == "fails" and any(each.passed for each in t.results) for t in trials)


def _project(case: Case, version: Version) -> str:
    """Every function of the context, file by file, with a version of the defect's among them."""
    functions = [
        (d.path, d.start_line, d.symbol, case.code_of(d)) for d in case.context.definitions
    ]
    for number, text in enumerate(version):
        site = case.places[number].site
        functions.append((site.path, site.start_line, site.symbol, text))
    parts = []
    comment = case.language.settings.line_comment
    for path, group in groupby(sorted(functions), key=lambda function: function[0]):
        code = [f"{comment} {symbol}\n{printing.dedented(text)}" for _, _, symbol, text in group]
        block = printing.fenced("\n\n".join(code), case.defect.language)
        parts.append(f"Functions of {path}:\n{block}")
    return "\n\n".join(parts)
