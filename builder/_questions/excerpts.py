"""Chooses the project's code that a prompt shows beside the functions that it asks about."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from builder._questions.case import Case
from builder._records import Definition, Version
from builder._records.context import CONSTRUCTORS
from builder._syntax.lines import tokens

_DEFINITION_CHARACTERS = 5000
_CONSTANT_CHARACTERS = 1200


def around(case: Case, version: Version, options: Sequence[str] = ()) -> list[Definition]:
    """With no run to go by: the test's way to the sites, and what this version of them uses."""
    mentions = [_names([option]) for option in options]
    # One that only some options call would point at those.
    called = _names(version) | set.intersection(*mentions or [set()])
    differing = _names(case.faulty) ^ _names(case.fixed)
    pressing = differing.union(*mentions, *(place.changed_tokens for place in case.places))
    callees = [each for each in case.definitions("callee", "added") if each.name in called]
    callees.sort(key=lambda each: each.name not in pressing)
    route = case.symptom.route or ()
    on_the_way = _names(each.text for each in route)
    beside = [
        each
        for each in case.definitions("sibling", "tested", "neighbour")
        if each.name in on_the_way
    ]
    named = _names([case.symptom.quoted]).union(CONSTRUCTORS)
    tested = [d for d in case.definitions("tested", "sibling", "caller") if d.name in named]
    shown = that_fit(case, [*route, *callees, *tested, *beside], _DEFINITION_CHARACTERS)
    return shown + constants(case, [*version, *(each.text for each in shown)])


def untraced(case: Case) -> list[Definition]:
    """What a test is likely to have reached, where its runner does not tell."""
    both = dict.fromkeys([*around(case, case.faulty), *around(case, case.fixed)])
    return [each for each in both if each.relation != "constant"]


def constants(case: Case, code: Iterable[str]) -> list[Definition]:
    names = _names(code)
    used = [each for each in case.definitions("constant") if each.name in names]
    # Those that the fix brought in or left out come first, then the others of its functions.
    faulty, fixed = _names(case.faulty), _names(case.fixed)
    used.sort(key=lambda each: (each.name not in faulty ^ fixed, each.name not in fixed))
    return that_fit(case, used, _CONSTANT_CHARACTERS)


def that_fit(case: Case, definitions: Iterable[Definition], room: int) -> list[Definition]:
    shown = []
    for definition in dict.fromkeys(definitions):
        if (size := len(case.code_of(definition))) <= room:
            shown.append(definition)
            room -= size
    return shown


def are_one(one: Definition, other: Definition) -> bool:
    """Whether they are one function. Its line may differ between the fix and its parent."""
    is_same = one.start_line == other.start_line or one.text == other.text
    return (one.path, one.symbol) == (other.path, other.symbol) and is_same


def _names(code: Iterable[str]) -> set[str]:
    return set[str]().union(*map(_names_in, code))


@lru_cache(maxsize=32)
def _names_in(text: str) -> set[str]:
    return {token.lstrip("$") for token in set(tokens(text))}
