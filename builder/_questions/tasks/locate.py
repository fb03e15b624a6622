"""`locate`: which line is at fault, or where a statement is missing."""

from builder._mutants.gaps import gap_of, is_on_the_way, wrong_gaps
from builder._mutants.swaps import swappable
from builder._questions.case import Case, Place
from builder._questions.drafts import Draft, Option, sampled_designs
from builder._syntax.changes import Change, copy_inside
from builder._syntax.flow import flow_of, places
from builder._syntax.lines import tokens
from builder._syntax.tree import Node

_OFF_THE_PATH = 0.4
_FEWEST_TOKENS = 3
# Of a fix in many places, any one may only make way for the others.
_MOST_CHANGED_STATEMENTS = 2


def draft(case: Case) -> Draft | None:
    place = case.main
    altered = [change for change in place.changes if change.old or not change.is_of_statements]
    changed = {_statement_of(change) for each in case.places for change in each.changes}
    if len(changed) > _MOST_CHANGED_STATEMENTS:
        return None
    if altered:
        options = _lines(case, place, altered)
        ask = "Which of these lines is at fault, and has to change?"
    else:
        options = _gaps(case, place)
        ask = "Code is missing. Where does it have to be added?"
    if not options:
        return None
    return Draft(
        task="locate",
        introduction=f"The {case.language.settings.title} code below has a bug.",
        ask=ask,
        code=lambda view, chosen: view.with_callees(case.faulty),
        shown=case.faulty,
        designs=sampled_designs(options[0], options[1:], case.random("locate")),
    )


def _statement_of(change: Change) -> Node | None:
    return (change.old[0] if change.old else change.parent).statement


def _option(case: Case, line: int, words: str, rationale: str, credibility: float = 1) -> Option:
    return Option(
        lambda view: (
            f"{words} {view.first_line(case.faulty) + line}: {view.line(case.main.faulty, line)}"
        ),
        rationale,
        line,
        credibility,
    )


def _lines(case: Case, place: Place, altered: list[Change]) -> list[Option]:
    function = place.faulty
    # The first thing of substance on each line. A scrap, such as `else` or `x,`, is no option.
    heads: dict[int, Node] = {}
    for node in swappable(function):
        is_scrap = len(tokens(function.lines[node.line])) < _FEWEST_TOKENS or node.within("import")
        if not node.children and node.named and not is_scrap:
            heads.setdefault(node.line, node)
    starts = {function.text.count("\n", 0, change.offset) for change in altered}
    at_fault = [line for line in place.faulty_lines if line in heads and line in starts]
    edited = {line for change in place.changes for line in _lines_of(place, change)}
    # Of two changed lines, the earlier often only prepares for the later.
    if not at_fault or not _changes_text(place, at_fault[-1]):
        return []
    right = heads[at_fault[-1]].statement
    assert right
    flow = flow_of(function)
    on_path = flow.backward_slice(right) | flow.forward_slice(right)
    rivals = _other_places_to_fix(place, altered)
    texts = {function.lines[line].strip() for line in place.faulty_lines}
    options = [_option(case, at_fault[-1], "line", "Right: the fix changed this line.")]
    for line, node in heads.items():
        if (
            line not in edited
            and node.statement not in rivals
            and function.lines[line].strip() not in texts
        ):
            is_on_path = node.statement in on_path
            origin = (
                "It shares data or control with the faulty line."
                if is_on_path
                else "It is another line of the function."
            )
            rationale = f"Wrong: the fix left this line alone. {origin}"
            options.append(
                _option(case, line, "line", rationale, 1 if is_on_path else _OFF_THE_PATH)
            )
    return options


def _changes_text(place: Place, line: int) -> bool:
    """A line that the fix only wrapped, or added a line after, cannot be said to change."""
    text = place.faulty.lines[line].strip()
    old, new = ([each.strip() for each in f.lines].count(text) for f in (place.faulty, place.fixed))
    return new < old


def _lines_of(place: Place, change: Change) -> range:
    """The lines that a reader could fairly blame for a change."""
    line = place.faulty.text.count("\n", 0, change.offset)
    last = change.old[-1].last_line if change.old else line + 1
    return range(line, last + 1)


def _other_places_to_fix(place: Place, altered: list[Change]) -> set[Node | None]:
    """The changed statements, and those that set a value which the fix adjusts afterwards."""
    flow = flow_of(place.faulty)
    found: set[Node | None] = set()
    for change in altered:
        statement = _statement_of(change)
        found.add(statement)
        if statement and change.pair and copy_inside(*change.pair[::-1]):
            adjusted = (
                places(place.faulty, change.pair[0])
                if not change.pair[0].has("condition")
                else set()
            )
            found |= {each for each in flow.sources(statement) if flow.definitions[each] & adjusted}
    return found


def _gaps(case: Case, place: Place) -> list[Option]:
    change = place.changes[0] if len(place.changes) == 1 else None
    right = change and gap_of(place.faulty, change)
    if not change or not right:
        return []
    options = {
        right.line: _option(case, right.line - 1, "after line", "Right: the fix added code here.")
    }
    for wrong in wrong_gaps(place, change, right):
        # Other code than the fix's could well do its work earlier on the way.
        if not wrong.is_near_miss and not is_on_the_way(wrong.gap, right):
            rationale = f"Wrong: here, {wrong.reason}. It is another gap between statements."
            option = _option(case, wrong.gap.line - 1, "after line", rationale)
            options.setdefault(wrong.gap.line, option)
    return list(options.values())
