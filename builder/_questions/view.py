"""How a case's code is shown: as it was written, or in disguise."""

from collections.abc import Sequence
from functools import cached_property

from builder._questions import printing
from builder._questions.case import Case
from builder._questions.disguise import Disguise
from builder._records import Definition, Version
from builder._syntax.lines import line_hunks, tokens
from builder._syntax.tree import Function, Node, parse_function

_DEFINITION_CHARACTERS = 3000


class View:
    def __init__(self, case: Case, *, is_disguised: bool = False) -> None:
        self._case = case
        self._is_disguised = is_disguised
        # The main function is not always shown first, which would point at it.
        places = case.places
        self._order = sorted(
            range(len(places)), key=lambda n: (places[n].site.path, places[n].site.start_line)
        )

    def _disguise_for(self, functions: list[Function]) -> Disguise:
        # A failure may quote a variable, which has to keep its name.
        quoted = {t for _, result in self._case.symptom.failing for t in tokens(result.failure)}
        return Disguise(functions, quoted, self._case.random("disguise").randrange(100))

    @cached_property
    def _disguise(self) -> Disguise:
        return self._disguise_for([f for p in self._case.places for f in (p.faulty, p.fixed)])

    def code(self, text: str, site: int = 0) -> str:
        """Some version of one of the case's functions."""
        if not self._is_disguised:
            return text
        function = parse_function(self._case.places[site].faulty.language, text)
        return self._disguise.function(function) if function else text

    def line(self, function: Function, number: int) -> str:
        return self.code(function.text).split("\n")[number].strip()

    def quote(self, function: Function, node: Node) -> str:
        """Of a statement that holds others, only the first line."""
        text = self._disguise.node(function, node) if self._is_disguised else node.text
        is_compound = node.is_statement and node.find("block")
        return printing.quoted(text.partition("\n")[0].rstrip(" {:") if is_compound else text)

    def first_line(self, version: Version, site: int = 0) -> int:
        """Line numbers run on from one function to the next."""
        earlier = self._order[: self._order.index(site)]
        return 1 + sum(version[other].count("\n") + 1 for other in earlier)

    def listing(self, version: Version) -> str:
        parts = []
        for site in self._order:
            place = self._case.places[site].site
            code = printing.numbered(self.code(version[site], site), self.first_line(version, site))
            block = printing.fenced(code, self._case.defect.language)
            parts.append(f"{printing.title(place.symbol, place.path)}:\n{block}")
        return "\n\n".join(parts)

    def patch(self, shown: Version, edited: Version) -> str:
        parts = []
        for site in self._order:
            if shown[site] != edited[site]:
                old, new = (self.code(each[site], site).split("\n") for each in (shown, edited))
                parts.append(
                    printing.patch(old, line_hunks(old, new), self.first_line(shown, site))
                )
        return "\n".join(parts)

    def definition(self, definition: Definition) -> str:
        """A function beside the case's own, without line numbers."""
        code = self._case.code_of(definition)
        if self._is_disguised and (function := self._case.parsed(definition)):
            code = self._disguise_for([function]).function(function)
        block = printing.fenced(printing.dedented(code), self._case.defect.language)
        return f"{printing.title(definition.symbol, definition.path)}:\n{block}"

    def with_callees(self, version: Version, options: Sequence[str] = ()) -> str:
        """The listing, and the definitions that fit. Which are shown says nothing of the answer."""
        mentions = [set(tokens(option)) for option in options]
        named = set().union(*mentions)
        shared = set.intersection(*mentions) if mentions else set()
        wanted = [each for each in self._case.definitions("added") if each.name in shared]
        wanted += sorted(self._case.definitions("callee"), key=lambda each: each.name not in named)
        shown, room = [], _DEFINITION_CHARACTERS
        for definition in dict.fromkeys(wanted):
            if (size := len(self._case.code_of(definition))) <= room:
                shown.append(self.definition(definition))
                room -= size
        return "\n\n".join([self.listing(version), *["For reference:"] * bool(shown), *shown])
