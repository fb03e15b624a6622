"""Whether a reader can tell a function's faulty version from its fixed one."""

import re
from collections.abc import Iterator

from builder._questions.case import Case, Place
from builder._questions.expectations import Expectation, bears_on_the_fix
from builder._records import Definition
from builder._syntax.calls import usage_at
from builder._syntax.lines import tokens
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Node

_REPORT_WORDS = 8
_PRIVATE = re.compile(r"^[_@]|_$")


def can_be_told(case: Case, expectation: Expectation, references: list[Definition]) -> bool:
    """By a test that is plainly about the bug, or else by a report and the function alone."""
    is_opaque = any(_only_calls_another(case, place) for place in case.places)
    if is_opaque or _only_changes_a_setting(case, references):
        return False
    is_on_topic = case.symptom.route is not None or bears_on_the_fix(case, expectation)
    if expectation.tests and is_on_topic and (case.symptom.is_complete or expectation.report):
        return True
    is_reported = len(expectation.report.split()) >= _REPORT_WORDS
    # With no test, a report of several functions may be about any of them.
    is_placed = bool(expectation.tests) or len(case.places) == 1
    return is_reported and is_placed and _stands_alone(case, references)


def _only_calls_another(case: Case, place: Place) -> bool:
    """Whether the fix swaps in one of the project's functions, or adds a call of one as a step.

    A new helper in a condition or a formula does not count: the gap shows without it.
    """
    defined = {each.name for each in case.context.definitions}
    swapped_in = {change.pair[1] for change in place.changes if change.pair}
    inserted = [node.core for change in place.changes if not change.old for node in change.new]
    steps = {node.part("call.name") for node in inserted if node.has("call")}
    return any(
        node.has("call.name") and (_is_own(place, node) or node.text in defined)
        for node in _new_names(place)
        if node in swapped_in or node in steps
    )


def _stands_alone(case: Case, references: list[Definition]) -> bool:
    """Whether the changed statements use no state and call no function that goes unseen."""
    touched = set[str]().union(*(place.changed_tokens for place in case.places))
    if any(d.name in touched and d not in references for d in case.definitions("callee")):
        return False
    return not any(
        _is_own(place, node) or _PRIVATE.search(node.text) or node.text.isupper()
        for place in case.places
        for node in _new_names(place)
        if not node.has("call.name")
    )


def _is_own(place: Place, name: Node) -> bool:
    return name.has("member.name") and not usage_at(place.fixed, name).is_foreign


def _new_names(place: Place) -> Iterator[Node]:
    """The names that the fix brings in, apart from its locals and the errors that it handles."""
    known = set(tokens(place.faulty.text))
    scopes = scopes_of(place.fixed)
    for changed in (node for change in place.changes for node in change.new):
        for node in changed.find("name"):
            is_error = node.within("throw") or node.text.endswith(("Error", "Exception"))
            if node.text not in known and not is_error and not scopes.resolve(node):
                yield node


def _only_changes_a_setting(case: Case, references: list[Definition]) -> bool:
    """Whether it swaps a flag that is stored, or handed to code that is not shown."""
    changed = [node for change in case.main.changes for node in (*change.old, *change.new)]
    are_flags = all(node.has("constant") or node.text in ('""', "''") for node in changed)
    is_shown = any(each.name in case.main.changed_tokens for each in references)
    return are_flags and not is_shown and not any(n.within("return", "condition") for n in changed)
