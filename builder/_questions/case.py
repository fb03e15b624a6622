"""A defect, made ready for asking about: parsed, and without its comments."""

import random
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from builder._questions.cues import is_quoted_in
from builder._questions.symptoms import Symptom, symptom_for
from builder._questions.titles import stems
from builder._records import Context, Defect, Definition, Proof, Site, Version, seeded
from builder._records.runs import Scenario, Table
from builder._syntax.canonical import behaviour
from builder._syntax.changes import Change, changes
from builder._syntax.comments import without_comments
from builder._syntax.languages import Language, language_named
from builder._syntax.lines import apply_edits, tokens
from builder._syntax.messages import is_logging
from builder._syntax.tree import Function, parse_function

_DOCSTRING_LINES = 8
_READS_A_LOG = re.compile(r"(?:\b|_|cap|[a-z](?=L))[lL]og(?:s|ge[rd]|ging)?(?![a-z])|\bconsole\.")
_PLACEHOLDER = re.compile(r"[{$](\w+)")


@dataclass(frozen=True, eq=False)
class Place:
    """One function that the fix changed."""

    site: Site
    faulty: Function
    fixed: Function

    @cached_property
    def changes(self) -> list[Change]:
        return changes(self.faulty, self.fixed)

    @cached_property
    def changed_tokens(self) -> set[str]:
        """Of the faulty function's statements that the fix touched, without the blocks in them."""
        changed = [node for change in self.changes for node in change.old or (change.parent,)]
        statements = [node.statement or node for node in changed if not node.has("block")]
        inside = (node for each in statements for node in each.walk(into_blocks=False))
        return {node.text for node in inside if not node.children}


@dataclass(frozen=True, eq=False)
class Case:
    defect: Defect
    context: Context
    proof: Proof | None
    seed: int
    symptom: Symptom
    places: tuple[Place, ...]
    table: Table | None = None
    # Whether its tests were run, and did not tell the versions apart.
    is_in_doubt: bool = False

    @property
    def main(self) -> Place:
        return self.places[0]

    @property
    def language(self) -> Language:
        return self.main.faulty.language

    @property
    def faulty(self) -> Version:
        return tuple(place.faulty.text for place in self.places)

    @property
    def fixed(self) -> Version:
        return tuple(place.fixed.text for place in self.places)

    def random(self, *purpose: object) -> random.Random:
        return seeded(self.defect.id, str(self.seed), *purpose)

    def definitions(self, *relations: str) -> list[Definition]:
        return [each for each in self.context.definitions if each.relation in relations]

    def reached_by(self, scenario: Scenario) -> list[Definition] | None:
        """The code besides the sites that ran on any mutant. None if no run was traced."""
        runs = self.table.runs if self.table else ()
        name = scenario.id
        traces = [run.reached for run in runs if run.scenario == name and run.reached is not None]
        if not self.table or not traces:
            return None
        sites = [place.site for place in self.places]

        def ran(each: Definition) -> bool:
            own = range(each.start_line, each.start_line + each.text.count("\n") + 1)
            if any(s.after_path == each.path and s.after_start_line in own for s in sites):
                return False
            return any(line in own for trace in traces for line in trace.get(each.path, ()))

        return list(filter(ran, self.table.code))

    def tidied(self, text: str, path: str) -> str:
        return _tidied(language_named(self.defect.language, path), text)

    def code_of(self, definition: Definition) -> str:
        return self.tidied(definition.text, definition.path)

    def _functions(self, version: Version) -> list[Function | None]:
        pairs = zip(self.places, version, strict=True)
        return [parse_function(place.faulty.language, text) for place, text in pairs]

    def behaviour_of(self, version: Version) -> tuple[str, ...] | None:
        """Equal for versions that plainly behave alike; None if one does not parse."""
        functions = self._functions(version)
        return tuple(map(behaviour, filter(None, functions))) if all(functions) else None


def _tidied(language: Language, text: str) -> str:
    return without_comments(language, text, _DOCSTRING_LINES)


def open_case(
    defect: Defect, context: Context, proof: Proof | None, seed: int, table: Table | None = None
) -> Case | None:
    """None if the fix cannot be shown. Only a proof that succeeded is kept."""
    symptom = symptom_for(defect, context, proof, table)
    places = [_place(language_named(defect.language, site.path), site) for site in defect.sites]
    if not all(places):
        return None
    proved = proof if proof and proof.status == "proved" else None
    if any(_lacks_what_is_needed(each, defect, bool(proved)) for each in filter(None, places)):
        return None
    is_in_doubt = proof is not None and proof.status == "unproved"
    return Case(
        defect, context, proved, seed, symptom, tuple(filter(None, places)), table, is_in_doubt
    )


def _lacks_what_is_needed(place: Place, defect: Defect, is_proved: bool) -> bool:
    """Whether the edits leave out logging or a reworded string that they or the tests rest on.

    Such a string is taken for a message, but it may name a value that the fix brings in.
    """
    language, tests = place.fixed.language, " ".join(test.text for test in defect.tests)
    after = parse_function(language, _tidied(language, place.site.after))
    if after is None or after.text == place.fixed.text:
        return False
    logs = {each for each in after.statements if is_logging(after, each)}
    if any(each.text not in place.fixed.text for each in logs) and _READS_A_LOG.search(tests):
        return True
    shown = " ".join(node.text for node in place.fixed.find("string"))
    strings = (node for node in after.find("string") if node.statement not in logs)
    omitted = [node.text for node in strings if node.text not in shown]
    if is_quoted_in(tests, omitted):
        return True
    if is_proved or not omitted:
        return False
    edited = tokens(" ".join(line for edit in place.site.edits for line in edit.added))
    placeholders = set(_PLACEHOLDER.findall(" ".join(omitted))) - set(_PLACEHOLDER.findall(shown))
    new_words = stems(" ".join(omitted)) - stems(place.fixed.text)
    return not placeholders.isdisjoint(edited) or not new_words.isdisjoint(stems(tests))


@lru_cache(maxsize=4)
def _place(language: Language, site: Site) -> Place | None:
    faulty = parse_function(language, _tidied(language, site.before))
    edited = "\n".join(apply_edits(site.before.split("\n"), site.edits))
    fixed = parse_function(language, _tidied(language, edited))
    if faulty is None or fixed is None or behaviour(faulty) == behaviour(fixed):
        return None
    return Place(site, faulty, fixed)
