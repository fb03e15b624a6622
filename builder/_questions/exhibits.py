"""Decides whether a defect suits `review`, and prepares what is shown of it."""

import re
from collections import Counter
from collections.abc import Iterator

from builder._questions import excerpts, printing
from builder._questions.case import Case, Place
from builder._questions.view import View
from builder._records import Definition
from builder._records.exhibits import Exhibit, Listing, Profile
from builder._syntax.calls import usage_at
from builder._syntax.flow import EXITS
from builder._syntax.lines import indentation, line_hunks, tokens
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node

_LINES = range(4, 141)
_MOST_CHARACTERS = 6000
_REFERENCE_CHARACTERS = 1200
_SAME_EDIT = 0.75
_JOINERS = frozenset({"and", "or", "&&", "||"})
_NOTHING = frozenset({"None", "null", "NULL", "nullptr", "nil", "undefined"})
_PRIVATE = re.compile(r"^[_@]|_$")


def exhibit_of(case: Case) -> Exhibit | None:
    """None unless the bug is attested, lies in one function, and can be seen there."""
    place = case.main
    has_test = "test_changed" in case.defect.evidence
    if not _stands_alone(case) or case.is_in_doubt or not (has_test or case.defect.symptom):
        return None
    if "untangled" in case.defect.evidence:
        return None  # What the tests did not need of the fix may mend a second bug.
    versions = (place.faulty, place.fixed)
    if any(len(f.lines) not in _LINES or len(f.text) > _MOST_CHARACTERS for f in versions):
        return None
    references = _references(case)
    if _needs_outside_knowledge(case) or _only_changes_a_setting(case, references):
        return None
    plain, disguised = (
        _listing(case, View(case, is_disguised=each), references) for each in (False, True)
    )
    sizes = [(len(each.faulty), len(each.fixed)) for each in (plain, disguised)]
    sizes += [(len(place.faulty.lines), len(place.fixed.lines))]
    sizes += [(_guards(place.faulty), _guards(place.fixed))]
    profile = Profile(
        heading=printing.title(place.site.symbol, place.site.path),
        characters=max(*sizes[0], *sizes[1]) + sum(map(len, disguised.references.values())),
        sizes=tuple(sizes),
        traits=tuple(zip(_traits(place.faulty), _traits(place.fixed), strict=True)),
    )
    return Exhibit(profile=profile, plain=plain, disguised=disguised)


def _stands_alone(case: Case) -> bool:
    """Whether the main function is at fault whatever the others do, as where all had one slip."""

    def edit(place: Place) -> tuple[set[str], set[str]]:
        old, new = (Counter(tokens(each.text)) for each in (place.faulty, place.fixed))
        return set(old - new), set(new - old)

    removed, added = edit(case.main)
    return all(
        len((other[0] & removed) | (other[1] & added)) >= _SAME_EDIT * len(removed | added)
        for other in map(edit, case.places[1:])
    )


def _listing(case: Case, view: View, references: list[Definition]) -> Listing:
    faulty, fixed = (printing.dedented(view.code(each[0])) for each in (case.faulty, case.fixed))
    old, new = faulty.split("\n"), fixed.split("\n")
    return Listing(
        faulty=printing.fenced(faulty, case.defect.language),
        fixed=printing.fenced(fixed, case.defect.language),
        patch=printing.patch(old, line_hunks(old, new), 1),
        references={printing.title(d.symbol, d.path): view.definition(d) for d in references},
    )


def _references(case: Case) -> list[Definition]:
    """One that only the fix calls would stand unused beside the faulty function, and betray it."""
    place = case.main
    called = place.changed_tokens & {node.text for node in place.fixed.find("call.name")}
    callees = (each for each in case.definitions("callee") if each.name in called)
    kept = set(tokens(place.fixed.text)) & place.changed_tokens
    constants = (each for each in case.definitions("constant") if each.name in kept)
    return excerpts.that_fit(case, [*constants, *callees], _REFERENCE_CHARACTERS)


def _needs_outside_knowledge(case: Case) -> bool:
    """Whether the fix turns on some part of the project that the faulty function never names.

    A new helper or constant in a test or a formula does not count: the gap shows without it.
    """
    place = case.main
    defined = {each.name for each in case.context.definitions}
    swapped_in = {change.pair[1] for change in place.changes if change.pair}
    inserted = [node.core for change in place.changes if not change.old for node in change.new]
    steps = {node.part("call.name") for node in inserted if node.has("call")}
    for node in _new_names(case):
        is_own = node.has("member.name") and not usage_at(place.fixed, node).is_foreign
        if node.has("call.name"):
            if (is_own or node.text in defined) and (node in swapped_in or node in steps):
                return True
        elif is_own or _PRIVATE.search(node.text) or (node in swapped_in and node.text.isupper()):
            return True
    return False


def _new_names(case: Case) -> Iterator[Node]:
    """The names that the fix brings in, apart from its locals and the errors that it handles."""
    place = case.main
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
    return (
        are_flags and not references and not any(n.within("return", "condition") for n in changed)
    )


def _guards(function: Function) -> int:
    return len(function.find("branch", "conditional", "handler"))


def _traits(function: Function) -> tuple[float, ...]:
    """What a fix tends to raise, and a reader can count without understanding anything."""
    words, lines = tokens(function.text), function.lines
    conditions = [len(node.text) for node in function.find("condition")]
    counts = (
        sum(word in _JOINERS for word in words),
        sum(word in _NOTHING for word in words),
        len(function.find(*EXITS)),
        len(function.find("call")),
        len(function.find("binary", "not")),
    )
    return (
        *counts,
        *(round(count / len(lines), 3) for count in (*counts, _guards(function), len(words))),
        max(conditions, default=0),
        max(len(line.strip()) for line in lines),
        len(set(map(indentation, lines))),
        len(set(words)),
    )
