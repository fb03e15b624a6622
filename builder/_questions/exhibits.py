"""Prepares what `review` shows of a defect."""

import re

from builder._questions import excerpts, printing
from builder._questions.case import Case
from builder._questions.expectations import (
    Expectation,
    expectation_of,
    quotes_a_new_message,
)
from builder._questions.traits import guards_of, traits_of
from builder._questions.view import View
from builder._questions.visibility import can_be_told
from builder._records import Definition, Site, Version
from builder._records.exhibits import Exhibit, Listing, Profile
from builder._syntax.lines import line_hunks

_LINES = range(3, 181)
_MOST_CHARACTERS = 7000
_REFERENCE_CHARACTERS = 3500


def exhibit_of(case: Case) -> Exhibit | None:
    """None unless something says what the code has to do, and a reader can tell if it does."""
    versions = [place.faulty for place in case.places], [place.fixed for place in case.places]
    lines = [sum(len(each.lines) for each in version) for version in versions]
    characters = max(len("".join(version)) for version in (case.faulty, case.fixed))
    if case.is_in_doubt or characters > _MOST_CHARACTERS or any(n not in _LINES for n in lines):
        return None
    expectation = expectation_of(case)
    if not expectation.text or quotes_a_new_message(case, expectation):
        return None
    references = _references(case)
    if not can_be_told(case, expectation, references):
        return None
    tests_alone, report = expectation._replace(report=""), expectation._replace(tests="").text
    plain, disguised = (
        _listing(case, View(case, is_disguised=each), tests_alone, references)
        for each in (False, True)
    )
    sizes = [(len(each.faulty), len(each.fixed)) for each in (plain, disguised)]
    sizes += [(lines[0], lines[1]), (guards_of(versions[0]), guards_of(versions[1]))]
    functions = tuple(printing.title(each.site.symbol, each.site.path) for each in case.places)
    beside = len(report) + max(len(plain.beside), len(disguised.beside))
    nests = [_bare_titles(place.site) for place in case.places]
    profile = Profile(
        heading=" with ".join(functions),
        functions=functions,
        references=tuple(printing.title(each.symbol, each.path) for each in references),
        names=tuple(nest[-1] for nest in nests),
        hosts=tuple(title for nest in nests for title in nest[:-1]),
        has_enough_tests=can_be_told(case, tests_alone, references),
        characters=max(*sizes[0], *sizes[1]) + beside,
        sizes=tuple(sizes),
        traits=tuple(zip(*(traits_of(each, expectation.text) for each in versions), strict=True)),
    )
    return Exhibit(profile=profile, report=report, plain=plain, disguised=disguised)


def _bare_titles(site: Site) -> list[str]:
    """The outermost first."""
    return [printing.title(name, site.path) for name in re.split(r"\.|::", site.symbol)]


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
