"""`detect`: whether one version has the bug. Its twin shows the other version."""

import re
from collections import Counter
from collections.abc import Iterator

from builder._questions import excerpts
from builder._questions.case import Case
from builder._questions.expectations import expectation_of, names_a_new_term, quotes_a_new_message
from builder._questions.titles import stems
from builder._questions.twin_set import Twin, TwinSet
from builder._questions.view import Draft, View
from builder._records import Definition, Version
from builder._syntax.calls import usage_at
from builder._syntax.lines import tokens
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node

_CHOICES = ("Yes, this version has the bug.", "No, in this version it is fixed.")
# What code gains when it is made more careful.
_PRECAUTIONS = ("branch", "conditional", "handler", "throw")
_REACHED_CHARACTERS = 8000
_PROJECT_NAME = re.compile(r"^_|^[A-Z][A-Z_\d]{2,}$")
_SEVERAL_WORDS = re.compile(r"^[a-z]\w*(?:[A-Z]|_[a-z])")
# Nobody works these out by reading.
_DIGEST = re.compile(r"(?i)\b(?:md5|sha\d+|crc\d*|\w*digest)\b")

# The definitions that stand beside the faulty version, and beside the fixed one.
_Shown = tuple[list[Definition], list[Definition]]


def drafts(case: Case) -> Iterator[Draft]:
    symptom = case.symptom
    if not symptom.is_complete or symptom.may_all_pass or _looks_more_careful(case):
        return
    expectation = expectation_of(case)
    if quotes_a_new_message(case, expectation) or names_a_new_term(case, expectation):
        return
    shown = _reached(case) or _likely_reached(case)
    if shown is None or _has_a_telling_word(case, shown) or not _shows_what_differs(case, shown):
        return
    if not symptom.failing and _rests_on_something_unseen(case, shown):
        return
    base = case.random("detect").randrange(2)

    def write(view: View) -> TwinSet:
        listings = [
            "\n\n".join(filter(None, [view.listing(version), view.references(definitions)]))
            for version, definitions in zip((case.faulty, case.fixed), shown, strict=True)
        ]
        twins = [
            Twin(
                symptom=symptom.text if symptom.failing else expectation.text,
                code=listings[answer],
                answer=answer,
                rationales=tuple(
                    f"{'Right' if n == answer else 'Wrong'}: this is the code from {when} the fix."
                    for n in range(2)
                ),
                is_base=answer == base,
            )
            for answer, when in enumerate(("before", "after"))
        ]
        return TwinSet(
            task="detect",
            introduction=f"The {case.language.settings.title} code below had a bug at one time.",
            ask="Does this version of the code have that bug?",
            choices=_CHOICES,
            twins=tuple(twins),
            rests_on_runs=bool(case.symptom.failing),
        )

    yield write


def _has_a_telling_word(case: Case, shown: _Shown) -> bool:
    """Whether a word or a number of the symptom stands in one version alone."""

    def terms(text: str) -> set[str]:
        return stems(text) | set(re.findall(r"\b\d{2,}\b|\b0x\w+|\\\w", text))

    faulty, fixed = (terms(" ".join(map(case.code_of, each))) for each in shown)
    differing = (terms(" ".join(case.faulty)) ^ terms(" ".join(case.fixed))) | (faulty ^ fixed)
    return not differing.isdisjoint(terms(case.symptom.quoted))


def _looks_more_careful(case: Case) -> bool:
    """Whether one version has all the guards, or nearly, so that a glance would prefer it."""
    faulty = [node for place in case.places for node in place.faulty.find(*_PRECAUTIONS)]
    fixed = [node for place in case.places for node in place.fixed.find(*_PRECAUTIONS)]
    fewer, more = sorted((len(faulty), len(fixed)))
    kinds = [{role for node in nodes for role in node.roles} for nodes in (faulty, fixed)]
    return more > 1.5 * fewer or bool((kinds[0] ^ kinds[1]) & {"handler", "throw"})


def _reached(case: Case) -> _Shown | None:
    """All that the failing test ran, if it fits. Each version gets only what it could call."""
    reached = case.reached_by(case.symptom.failing) if case.symptom.failing else None
    if reached is None or excerpts.that_fit(case, reached, _REACHED_CHARACTERS) != reached:
        return None

    def beside(version: Version, other: Version) -> list[Definition]:
        foreign = set(tokens(" ".join(other))) - set(tokens(" ".join(version)))
        own = [each for each in reached if each.name not in foreign]
        return own + excerpts.constants(case, [*version, *(each.text for each in own)])

    return beside(case.faulty, case.fixed), beside(case.fixed, case.faulty)


def _likely_reached(case: Case) -> _Shown | None:
    shown = excerpts.around(case, case.faulty), excerpts.around(case, case.fixed)
    route = case.symptom.route
    # That a step is missing can be told only if none of the other calls may take it.
    callees = case.definitions("callee") if _only_adds_steps(case) else []
    is_shown = route is not None and all(each in shown[0] for each in (*route, *callees))
    return shown if is_shown else None


def _only_adds_steps(case: Case) -> bool:
    changes = [change for place in case.places for change in place.changes]
    return all(not each.old and all(n.core.has("call") for n in each.new) for each in changes)


def _shows_what_differs(case: Case, shown: _Shown) -> bool:
    """Whether each part of the project that the versions use differently is there to be read."""
    known = {each.name for each in case.definitions("callee", "added")}
    names = [{each.name for each in definitions} for definitions in shown]
    for place in case.places:
        sides = ((place.faulty, place.fixed, names[0]), (place.fixed, place.faulty, names[1]))
        for function, other, at_hand in sides:
            extra = Counter(tokens(function.text)) - Counter(tokens(other.text))
            wanted = (n for n in function.find("name") if n.text in extra and n.text not in at_hand)
            if any(_is_of_project(function, other, name, known) for name in wanted):
                return False
    return True


def _is_of_project(function: Function, other: Function, name: Node, known: set[str]) -> bool:
    if name.has("call.name") and name.text in known:
        return True
    if name.text in tokens(other.text) or scopes_of(function).resolve(name):
        return False
    is_own = name.has("member.name") and not usage_at(function, name).is_foreign
    return is_own or bool(_PROJECT_NAME.search(name.text))


def _rests_on_something_unseen(case: Case, shown: _Shown) -> bool:
    """Whether the changed statements take a digest, or use a name that nothing shown explains.

    Few built-in names have several words.
    """
    at_hand = {each.name for definitions in shown for each in definitions}
    for place in case.places:
        known = set(tokens(place.faulty.text))
        scopes = scopes_of(place.fixed)
        for name in place.fixed.find("name"):
            is_called = name.has("call.name") and name.text in place.changed_tokens
            is_free = not name.has("member.name") and not scopes.resolve(name)
            is_needed = is_free and (is_called or name.text not in known)
            if is_needed and name.text not in at_hand and _SEVERAL_WORDS.match(name.text):
                return True
    return any(_DIGEST.search(" ".join(place.changed_tokens)) for place in case.places)
