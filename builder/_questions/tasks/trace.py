"""`trace`: which function, among callers and callees, is at fault."""

from collections.abc import Sequence

from builder._questions.case import Case
from builder._questions.drafts import Design, Draft, Option, sampled_designs
from builder._questions.printing import title
from builder._questions.view import View
from builder._records import Definition
from builder._syntax.lines import tokens

_FEWEST_LINES, _MOST_CHARACTERS = 4, 3500
_RELATIONS = {
    "callee": "The faulty function calls it.",
    "caller": "It calls the faulty function.",
    "sibling": "It is called by a caller of the faulty function.",
    "neighbour": "It stands beside the faulty function.",
}
_ONE_FILE = 0.25


def draft(case: Case) -> Draft | None:
    defect, text = case.defect, case.main.faulty.text
    if len(case.places) > 1 or not _fits(text):
        return None
    own = Definition(
        path=defect.path,
        symbol=defect.symbol,
        name="",
        start_line=defect.start_line,
        text=defect.before,
        relation="",
    )
    right = _option(case, own, "Right: the fix changed this function.")
    shown = {right: own}
    for definition in case.definitions(*_RELATIONS):
        code = case.code_of(definition)
        is_new = all(
            title(each.symbol, each.path) != title(definition.symbol, definition.path)
            for each in shown.values()
        )
        if is_new and _fits(code):
            rationale = f"Wrong: the fix left it alone. {_RELATIONS[definition.relation]}"
            shown[_option(case, definition, rationale)] = definition

    def listing(view: View, chosen: Sequence[Option]) -> str:
        # With "none of the others" the faulty function may be absent, as a wrong one may be.
        definitions = [shown[option] for option in chosen if option in shown]
        ordered = sorted(definitions, key=lambda each: case.random("trace", each.symbol).random())
        return "\n\n".join(map(view.definition, ordered))

    designs = sampled_designs(right, list(shown)[1:], case.random("trace"))
    return Draft(
        task="trace",
        introduction=f"A {case.language.settings.title} project has a bug in one of its functions.",
        ask="Which function is at fault, and has to change?",
        code=listing,
        shown=(),
        designs=[
            Design(each.options, 1 if len({shown[o].path for o in each.options}) > 1 else _ONE_FILE)
            for each in designs
            if _is_connected([shown[option] for option in each.options])
        ],
    )


def _fits(code: str) -> bool:
    """The limits hold for the faulty function too, or a short one would give itself away."""
    return code.count("\n") + 1 >= _FEWEST_LINES and len(code) <= _MOST_CHARACTERS


def _option(case: Case, definition: Definition, rationale: str) -> Option:
    return Option(
        lambda view: title(definition.symbol, definition.path),
        rationale,
        body=case.code_of(definition),
        credibility=case.code_of(definition).count("\n") + 1,
    )


def _is_connected(definitions: list[Definition]) -> bool:
    """The faulty function needs a caller or a callee beside it, and a sibling its caller."""
    relations = {each.relation for each in definitions}
    called = {t for each in definitions if each.relation == "caller" for t in tokens(each.text)}
    is_linked = all(each.name in called for each in definitions if each.relation == "sibling")
    return is_linked and not relations.isdisjoint({"caller", "callee"})
