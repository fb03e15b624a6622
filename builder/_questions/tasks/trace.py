"""`trace`: which of the functions that a scenario runs through is at fault."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from builder._questions.case import Case
from builder._questions.printing import title
from builder._questions.results import Result, Results, selections, twins_of
from builder._questions.symptoms import singled_out
from builder._questions.twin_set import TwinSet
from builder._questions.view import Draft, View
from builder._records import Definition


def drafts(case: Case) -> Iterator[Draft]:
    def candidates(results: Results) -> list[Result]:
        crafted = [each for each in results.faults if each.elsewhere]
        return [results.bug, *crafted] if len(case.places) == 1 else []

    def agree(one: Result, other: Result) -> bool:
        first, second = _faulty(case, one), _faulty(case, other)
        return title(first.symbol, first.path) != title(second.symbol, second.path)

    def is_fair(results: Results, chosen: Sequence[Result]) -> bool:
        functions = [_faulty(case, each) for each in chosen]
        # A message that the faulty function itself raises points at it as surely as its name.
        return not results.gives_away(chosen, [each.symbol for each in functions]) and not any(
            singled_out(own.outcome.text, [*map(case.code_of, functions)]) == {number}
            for number, own in enumerate(chosen)
        )

    for results, chosen in selections(case, "trace", candidates, is_fair, agree=agree):
        yield partial(_twin_set, case, results, chosen)


def _faulty(case: Case, result: Result) -> Definition:
    defect = case.defect
    return result.elsewhere or Definition(
        path=defect.after_path,
        symbol=defect.symbol,
        name="",
        start_line=defect.after_start_line,
        text=defect.before,
        relation="",
    )


def _correct(case: Case, result: Result) -> Definition:
    text = result.mutant.replacements[0].old if result.elsewhere else case.defect.after
    return replace(_faulty(case, result), text=text)


def _twin_set(case: Case, results: Results, chosen: Sequence[Result], view: View) -> TwinSet:
    correct = {each: _correct(case, each) for each in chosen}
    order = sorted(chosen, key=lambda each: (correct[each].path, correct[each].start_line))

    def code(own: Result) -> str:
        shown = (_faulty(case, each) if each is own else correct[each] for each in order)
        return results.code(view, "\n\n".join(map(view.definition, shown)), [*correct.values()])

    return TwinSet(
        task="trace",
        introduction=f"One function of the {case.language.settings.title} code below has a fault.",
        ask="Which function is at fault?",
        choices=tuple(title(each.symbol, each.path) for each in correct.values()),
        twins=twins_of(chosen, results.symptom, code),
        rests_on_runs=True,
    )
