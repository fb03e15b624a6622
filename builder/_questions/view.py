"""How a case's code is shown: as it was written, or in disguise."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from builder._questions import excerpts, printing
from builder._questions.case import Case
from builder._questions.disguise import Disguise
from builder._questions.twin_set import TwinSet
from builder._records import Definition, Version
from builder._syntax.languages import language_named
from builder._syntax.lines import line_hunks, tokens
from builder._syntax.tree import Function, parse_function


class View:
    def __init__(self, case: Case, *, is_disguised: bool = False) -> None:
        self._case = case
        self._is_disguised = is_disguised
        # The main function is not always shown first, which would point at it.
        places = case.places
        self._order = sorted(
            range(len(places)), key=lambda n: (places[n].site.path, places[n].site.start_line)
        )

    @cached_property
    def _disguise(self) -> Disguise:
        case, table = self._case, self._case.table
        functions = [each for place in case.places for each in (place.faulty, place.fixed)]
        # A failure may quote a variable, which has to keep its name.
        said = [each.failure for each in case.proof.fail_to_pass] if case.proof else []
        if table:
            said += {run.outcome.text for run in table.runs}
            edits = (edit for mutant in table.mutants for edit in mutant.replacements)
            texts = dict.fromkeys((e.path, text) for e in edits for text in (e.old, e.new))
            functions += filter(None, (self._parsed(text, path) for path, text in texts))
        return Disguise(
            functions, set(tokens(" ".join(said))), case.random("disguise").randrange(100)
        )

    def _parsed(self, text: str, path: str) -> Function | None:
        return parse_function(language_named(self._case.defect.language, path), text)

    def code(self, text: str, site: int = 0, *, path: str = "") -> str:
        """Any version of a site's function, or of one in the file `path`, line for line."""
        if not self._is_disguised:
            return text
        function = self._parsed(text, path or self._case.places[site].site.path)
        return self._disguise.function(function) if function else text

    def references(self, definitions: Iterable[Definition]) -> str:
        """In the order of their files, which says nothing of how much each one matters."""
        ordered = sorted(definitions, key=lambda each: (each.path, each.start_line))
        return "\n\n".join(["For reference:", *map(self.definition, ordered)]) if ordered else ""

    def line(self, function: Function, number: int) -> str:
        return self.code(function.text).split("\n")[number].strip()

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
        code = self.code(self._case.code_of(definition), path=definition.path)
        block = printing.fenced(printing.dedented(code), self._case.defect.language)
        return f"{printing.title(definition.symbol, definition.path)}:\n{block}"

    def with_callees(self, version: Version, options: Sequence[str] = ()) -> str:
        shown = self.references(excerpts.around(self._case, version, options))
        return "\n\n".join(filter(None, [self.listing(version), shown]))


# Writes a set or a single through a view, or gives None. It is called again for the disguised
# copy, and must then give the same twins in the same order.
Draft = Callable[[View], TwinSet | None]
