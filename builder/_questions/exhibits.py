"""Decides whether a defect suits `review`, and prepares what is shown of it."""

import re
from collections.abc import Iterator, Sequence

from builder._questions import excerpts, printing
from builder._questions.case import Case, Place
from builder._questions.expectations import Expectation, can_be_searched_for, expectation_of
from builder._questions.view import View
from builder._records import Definition, Version
from builder._records.exhibits import Exhibit, Listing, Profile
from builder._syntax.calls import usage_at
from builder._syntax.flow import EXITS
from builder._syntax.lines import indentation, line_hunks, tokens
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node

_LINES = range(3, 181)
_MOST_CHARACTERS = 7000
_REFERENCE_CHARACTERS = 3500
_JOINERS = frozenset({"and", "or", "&&", "||"})
_NOTHING = frozenset({"None", "null", "NULL", "nullptr", "nil", "undefined"})
_PRIVATE = re.compile(r"^[_@]|_$")


def exhibit_of(case: Case) -> Exhibit | None:
    """None unless something says what the code has to do, and a reader can tell if it does."""
    versions = [place.faulty for place in case.places], [place.fixed for place in case.places]
    lines = [sum(len(each.lines) for each in version) for version in versions]
    characters = max(len("".join(version)) for version in (case.faulty, case.fixed))
    if case.is_in_doubt or characters > _MOST_CHARACTERS or any(n not in _LINES for n in lines):
        return None
    expectation, references = expectation_of(case), _references(case)
    if not _says_enough(case, expectation) or can_be_searched_for(case, expectation):
        return None
    if not _can_be_seen(case, references):
        return None
    plain, disguised = (
        _listing(case, View(case, is_disguised=each), expectation, references)
        for each in (False, True)
    )
    sizes = [(len(each.faulty), len(each.fixed)) for each in (plain, disguised)]
    sizes += [(lines[0], lines[1]), (_guards(versions[0]), _guards(versions[1]))]
    functions = tuple(printing.title(each.site.symbol, each.site.path) for each in case.places)
    profile = Profile(
        heading=" with ".join(functions),
        functions=functions,
        references=tuple(printing.title(each.symbol, each.path) for each in references),
        has_test=bool(expectation.tests),
        characters=max(*sizes[0], *sizes[1]) + max(len(plain.beside), len(disguised.beside)),
        sizes=tuple(sizes),
        traits=tuple(zip(*map(_traits, versions), strict=True)),
    )
    return Exhibit(profile=profile, plain=plain, disguised=disguised)


def _says_enough(case: Case, expectation: Expectation) -> bool:
    if expectation.tests:
        return case.symptom.is_complete or bool(expectation.report)
    # A subject line says too little, and a report of several functions may be about any of them.
    return bool(expectation.report and case.defect.symptom) and len(case.places) == 1


def _can_be_seen(case: Case, references: list[Definition]) -> bool:
    touched = set[str]().union(*(place.changed_tokens for place in case.places))
    if any(d.name in touched and d not in references for d in case.definitions("callee")):
        return False
    if any(_needs_outside_knowledge(case, place) for place in case.places):
        return False
    return not _only_changes_a_setting(case, references)


def _listing(
    case: Case, view: View, expectation: Expectation, references: list[Definition]
) -> Listing:
    def code(version: Version) -> str:
        return "\n\n".join(printing.dedented(view.code(text, n)) for n, text in enumerate(version))

    faulty, fixed = code(case.faulty), code(case.fixed)
    old, new = faulty.split("\n"), fixed.split("\n")
    return Listing(
        faulty=printing.fenced(faulty, case.defect.language),
        fixed=printing.fenced(fixed, case.defect.language),
        patch=printing.patch(old, line_hunks(old, new), 1),
        beside="\n\n".join(filter(None, [expectation.text, view.references(references)])),
    )


def _references(case: Case) -> list[Definition]:
    """One that only one version calls would stand unused beside the other, and betray it."""
    of_fixed = excerpts.around(case, case.fixed)
    shared = [each for each in excerpts.around(case, case.faulty) if each in of_fixed]
    route = case.symptom.route or ()
    shared.sort(key=lambda each: (each not in route, each.relation != "constant"))
    return excerpts.that_fit(case, shared, _REFERENCE_CHARACTERS)


def _needs_outside_knowledge(case: Case, place: Place) -> bool:
    """Whether the fix turns on some part of the project that the faulty function never names.

    A new helper or constant in a test or a formula does not count: the gap shows without it.
    """
    defined = {each.name for each in case.context.definitions}
    swapped_in = {change.pair[1] for change in place.changes if change.pair}
    inserted = [node.core for change in place.changes if not change.old for node in change.new]
    steps = {node.part("call.name") for node in inserted if node.has("call")}
    for node in _new_names(place):
        is_own = node.has("member.name") and not usage_at(place.fixed, node).is_foreign
        if node.has("call.name"):
            if (is_own or node.text in defined) and (node in swapped_in or node in steps):
                return True
        elif is_own or _PRIVATE.search(node.text) or (node in swapped_in and node.text.isupper()):
            return True
    return False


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


def _found(functions: Sequence[Function], *roles: str) -> list[Node]:
    return [node for function in functions for node in function.find(*roles)]


def _guards(functions: Sequence[Function]) -> int:
    return len(_found(functions, "branch", "conditional", "handler"))


def _traits(functions: Sequence[Function]) -> tuple[float, ...]:
    """What a fix tends to raise, and a reader can count without understanding anything."""
    lines = [line for function in functions for line in function.lines]
    words = tokens("\n".join(lines))
    conditions = [len(node.text) for node in _found(functions, "condition")]
    counts = (
        sum(word in _JOINERS for word in words),
        sum(word in _NOTHING for word in words),
        len(_found(functions, *EXITS)),
        len(_found(functions, "call")),
        len(_found(functions, "binary", "not")),
    )
    return (
        *counts,
        *(round(count / len(lines), 3) for count in (*counts, _guards(functions), len(words))),
        max(conditions, default=0),
        max(len(line.strip()) for line in lines),
        len(set(map(indentation, lines))),
        len(set(words)),
    )
