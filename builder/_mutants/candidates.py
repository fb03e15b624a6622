"""The mutants of one defect's fix and bug that may be worth a run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, islice, zip_longest
from typing import Literal, NamedTuple

from msgspec.structs import replace

from builder._mutants.layout import mutable_nodes, written_nodes
from builder._mutants.mutation import Mutation, applied
from builder._mutants.ranking import mutations, ranked, valid
from builder._mutants.transplants import transplants
from builder._mutants.vocabulary import Vocabulary
from builder._records import Context, Defect, Definition, Site, seeded
from builder._records.runs import Mutant, Replacement, Table
from builder._syntax.changes import changes
from builder._syntax.languages import file_role, language_named
from builder._syntax.lines import tokens
from builder._syntax.tree import Function, Node, parse_function

_LEAST_CREDIBILITY = 0.25
_FUNCTIONS_A_ROUND, _MOST_A_FUNCTION = 6, 3
_FUNCTION_LINES = range(3, 61)


class Candidate(NamedTuple):
    mutant: Mutant
    mutation: Mutation

    @property
    def line(self) -> tuple[str, int]:
        """A function, by its text, and a line of it."""
        return self.mutation.node.source, self.mutation.node.line


class Candidates:
    """Gives each sort lazily, the most credible first. `read` gives a file as the fix has it."""

    def __init__(
        self,
        read: Callable[[str], str | None],
        defect: Defect,
        context: Context,
        table: Table,
        reached: set[tuple[str, int]],
        seed: str,
    ) -> None:
        self._read, self._defect, self._context = read, defect, context
        self._table, self._reached = table, reached
        self._source = seeded(defect.id, seed, "mutants")
        self._sites: dict[Site, tuple[Function, Function]] = {}
        for site in defect.sites:
            faulty, fixed = (self._parsed(site.after_path, t) for t in (site.before, site.after))
            if faulty and fixed:
                self._sites[site] = faulty, fixed

    def of_written_lines(self) -> Iterator[Candidate]:
        def written(faulty: Function, fixed: Function) -> list[Node]:
            return written_nodes(fixed, changes(faulty, fixed))

        # These are offered as wrong fixes, which need only be as credible as a first attempt.
        return self._of_sites(written, least=0.15)

    def of_other_lines(self) -> Iterator[Candidate]:
        def others(faulty: Function, fixed: Function) -> list[Node]:
            written = set(written_nodes(fixed, changes(faulty, fixed)))
            return [node for node in mutable_nodes(fixed) if node not in written]

        return self._of_sites(others, least=_LEAST_CREDIBILITY)

    def combined(self, noticed: Sequence[Candidate]) -> Iterator[Candidate]:
        """Two edits at once, so that the fix is not the centre of every set of patches."""
        for (mutant, one), (_, other) in combinations(noticed, 2):
            if one.node.source == other.node.source and not one.overlaps(other):
                both = replace(mutant.replacements[0], new=applied([one, other]))
                description = f"{one.description}, and {other.description}"
                yield Candidate(replace(mutant, replacements=(both,), description=description), one)

    def of_the_bug(self) -> Iterator[Candidate]:
        """Wrong fixes: the real edit in another place, or another edit of the faulty lines."""
        bug, site = self._table.bug, self._defect.sites[0]
        if site not in self._sites:
            return
        faulty, fixed = self._sites[site]
        touched = {node.statement for each in changes(faulty, fixed) for node in each.old}
        at_fault = [node for node in mutable_nodes(faulty) if node.statement in touched]
        made = mutations(faulty, self._vocabulary(site.after_path, faulty), at_fault)
        made += transplants(faulty, fixed)[1:]
        for mutation in valid(faulty, self._ranked(made, _LEAST_CREDIBILITY)):
            own = replace(bug.replacements[0], new=mutation.result)
            yield _candidate("edited bug", mutation, own, *bug.replacements[1:])

    def elsewhere(self) -> Iterator[Candidate]:
        """Edits of the nearest functions in turn, then of the next few."""
        functions = iter(self._other_functions())
        while nearest := list(islice(functions, _FUNCTIONS_A_ROUND)):
            yield from _in_turns(islice(self._of_function(e), _MOST_A_FUNCTION) for e in nearest)

    def _of_function(self, definition: Definition) -> Iterator[Candidate]:
        if function := self._parsed(definition.path, definition.text):
            own = Replacement(
                path=definition.path, start_line=definition.start_line, old=function.text, new=""
            )
            made = self._that_ran(own, function, mutable_nodes(function))
            best = valid(function, self._ranked(made, _LEAST_CREDIBILITY))
            yield from _edits_of_the_fix(own, best)

    def _of_sites(
        self, nodes: Callable[[Function, Function], list[Node]], least: float
    ) -> Iterator[Candidate]:
        by_site = []
        for site, (faulty, fixed) in self._sites.items():
            own = Replacement(
                path=site.after_path, start_line=site.after_start_line, old=site.after, new=""
            )
            made = self._ranked(self._that_ran(own, fixed, nodes(faulty, fixed)), least)
            by_site.append(_edits_of_the_fix(own, valid(fixed, made, unlike=faulty)))
        return _in_turns(by_site)

    def _that_ran(self, own: Replacement, function: Function, nodes: list[Node]) -> list[Mutation]:
        """Without a trace, all. A check that never fired is not missed, so its body must run."""
        ran = {line - own.start_line for path, line in self._reached if path == own.path}

        def did_run(mutation: Mutation) -> bool:
            node = mutation.node
            if mutation.operator in ("statement", "clause"):
                node = next(
                    (each for each in node.walk() if each.is_statement and each is not node), node
                )
            first = node.statement.line if node.statement and not node.is_statement else node.line
            return not ran.isdisjoint(range(first, node.line + 1))

        made = mutations(function, self._vocabulary(own.path, function), nodes)
        return list(filter(did_run, made)) if ran else made

    def _ranked(self, made: list[Mutation], least: float) -> list[Mutation]:
        return ranked((each for each in made if each.credibility >= least), self._source)

    def _other_functions(self) -> list[Definition]:
        """Those that ran, or without a trace those around the defect; callers and callees first."""
        defect = self._defect
        located = filter(None, map(self._located, self._context.definitions))
        own = range(defect.after_start_line, defect.after_start_line + defect.after.count("\n") + 1)
        found = [
            each
            for each in (self._table.code if self._reached else located)
            if file_role(each.path) == "source" and each.text.count("\n") + 1 in _FUNCTION_LINES
            if not (
                each.path == defect.after_path
                and (each.start_line in own or defect.after in each.text)
            )
        ]
        called, name = set(tokens(defect.after)), tokens(defect.symbol)[-1]

        def distance(each: Definition) -> tuple[bool, bool, float]:
            is_linked = each.name in called or name in tokens(each.text)
            return not is_linked, each.path != defect.after_path, self._source.random()

        return sorted(found, key=distance)

    def _located(self, definition: Definition) -> Definition | None:
        """The context stands as it did before the fix."""
        before, found, _ = (self._read(definition.path) or "").partition(definition.text)
        is_near = found and definition.relation in ("callee", "caller", "sibling")
        return replace(definition, start_line=before.count("\n") + 1) if is_near else None

    def _parsed(self, path: str, text: str) -> Function | None:
        return parse_function(language_named(self._defect.language, path), text)

    def _vocabulary(self, path: str, function: Function) -> Vocabulary:
        texts = [each.text for each in self._context.definitions if each.path == path][:10]
        return Vocabulary([function, *filter(None, (self._parsed(path, t) for t in texts))])


def _in_turns(sources: Iterable[Iterable[Candidate]]) -> Iterator[Candidate]:
    return (each for turn in zip_longest(*sources) for each in turn if each)


def _edits_of_the_fix(own: Replacement, made: Iterable[Mutation]) -> Iterator[Candidate]:
    return (_candidate("edited fix", each, replace(own, new=each.result)) for each in made)


def _candidate(
    origin: Literal["edited fix", "edited bug"], mutation: Mutation, *replacements: Replacement
) -> Candidate:
    mutant = Mutant(
        origin=origin,
        replacements=replacements,
        operator=mutation.operator,
        description=mutation.description,
    )
    return Candidate(mutant, mutation)
