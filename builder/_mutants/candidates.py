"""The mutants of one defect's fix and bug that may be worth a run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, islice, pairwise, zip_longest
from typing import Literal

from msgspec.structs import replace

from builder._mutants.layout import mutable_nodes, written_nodes
from builder._mutants.mutation import STRAINED, Mutation, applied
from builder._mutants.ranking import mutations, ranked, valid
from builder._mutants.transplants import transplants
from builder._mutants.vocabulary import Vocabulary
from builder._records import Context, Defect, Definition, Site, seeded
from builder._records.runs import REVERSAL, Mutant, Replacement, Table
from builder._syntax.changes import changes
from builder._syntax.languages import file_role, language_named
from builder._syntax.lines import apply_edits, line_hunks, tokens
from builder._syntax.tree import Function, Node, parse_function

_LEAST_CREDIBILITY = 0.25
_FUNCTIONS_A_ROUND, _MOST_A_FUNCTION = 6, 4
_FUNCTION_LINES = range(3, 61)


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
        self._mutations: dict[Mutant, Mutation] = {}
        self._sites: dict[Site, tuple[Function, Function]] = {}
        for site in defect.sites:
            faulty, fixed = (self._parsed(site.after_path, t) for t in (site.before, site.after))
            if faulty and fixed:
                self._sites[site] = faulty, fixed

    def parts_of_the_bug(self) -> Iterator[Mutant]:
        """The fix with one hunk undone, or two neighbours, or all those of one function."""
        return _in_turns(self._parts(site, *versions) for site, versions in self._sites.items())

    def _parts(self, site: Site, faulty: Function, fixed: Function) -> Iterator[Mutant]:
        hunks = line_hunks(fixed.lines, faulty.lines)
        made = []
        for undone in (*zip(hunks), *pairwise(hunks), hunks):
            text = "\n".join(apply_edits(fixed.lines, undone))
            made.append(Mutation(fixed.root, 0, len(fixed.text), text, "", operator=REVERSAL))
        whole = faulty if len(self._defect.sites) == 1 else None
        return self._edits_of_the_fix(_replacement(site), valid(fixed, made, unlike=whole))

    def of_written_lines(self) -> Iterator[Mutant]:
        def written(faulty: Function, fixed: Function) -> list[Node]:
            return written_nodes(fixed, changes(faulty, fixed))

        # These are offered as wrong fixes, which need only be as credible as a first attempt.
        return self._of_sites(written, least=STRAINED)

    def of_other_lines(self) -> Iterator[Mutant]:
        def others(faulty: Function, fixed: Function) -> list[Node]:
            written = set(written_nodes(fixed, changes(faulty, fixed)))
            return [node for node in mutable_nodes(fixed) if node not in written]

        return self._of_sites(others, least=_LEAST_CREDIBILITY)

    def combined(self, noticed: Sequence[Mutant]) -> Iterator[Mutant]:
        """Two edits at once, so that the fix is not the centre of every set of patches."""
        for first, second in combinations(noticed, 2):
            one, other = self._mutations[first], self._mutations[second]
            if one.node.source == other.node.source and not one.overlaps(other):
                both = replace(first.replacements[0], new=applied([one, other]))
                description = f"{one.description}, and {other.description}"
                yield replace(first, replacements=(both,), description=description)

    def of_the_bug(self) -> Iterator[Mutant]:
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
            yield _mutant("edited bug", mutation, own, *bug.replacements[1:])

    def elsewhere(self) -> Iterator[Mutant]:
        """Edits of the nearest functions in turn, then of the next few."""
        functions = iter(self._other_functions())
        while nearest := list(islice(functions, _FUNCTIONS_A_ROUND)):
            yield from _in_turns(islice(self._of_function(e), _MOST_A_FUNCTION) for e in nearest)

    def _of_function(self, definition: Definition) -> Iterator[Mutant]:
        if function := self._parsed(definition.path, definition.text):
            own = Replacement(
                path=definition.path, start_line=definition.start_line, old=function.text, new=""
            )
            made = self._that_ran(own, function, mutable_nodes(function))
            credible = [each for each in made if each.credibility >= _LEAST_CREDIBILITY]
            best = valid(function, ranked(credible, self._source))
            yield from self._edits_of_the_fix(own, best)

    def _of_sites(
        self, nodes: Callable[[Function, Function], list[Node]], least: float
    ) -> Iterator[Mutant]:
        by_site = []
        for site, (faulty, fixed) in self._sites.items():
            own = _replacement(site)
            made = self._ranked(self._that_ran(own, fixed, nodes(faulty, fixed)), least)
            by_site.append(self._edits_of_the_fix(own, valid(fixed, made, unlike=faulty)))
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
        """Where all else fails, a test that is turned round still has an outcome of its own."""
        kept = (each for each in made if each.credibility >= least or each.operator == "negation")
        return ranked(kept, self._source)

    def _edits_of_the_fix(self, own: Replacement, made: Iterable[Mutation]) -> Iterator[Mutant]:
        for each in made:
            mutant = _mutant("edited fix", each, replace(own, new=each.result))
            self._mutations[mutant] = each
            yield mutant

    def _other_functions(self) -> list[Definition]:
        """Those that ran, or without a trace those around the defect; callers and callees first."""
        defect = self._defect
        located = filter(None, map(self._located, self._context.definitions))
        ran = (each for each in self._table.code if self._has_run(each))
        found = [
            each
            for each in (ran if self._reached else located)
            if file_role(each.path) == "source" and len(each.lines) in _FUNCTION_LINES
            if not any(each.overlaps(site.after_path, site.after_lines) for site in defect.sites)
        ]
        called, name = set(tokens(defect.after)), tokens(defect.symbol)[-1]

        def distance(each: Definition) -> tuple[bool, bool, float]:
            is_linked = each.name in called or name in tokens(each.text)
            return not is_linked, each.path != defect.after_path, self._source.random()

        return sorted(found, key=distance)

    def _has_run(self, definition: Definition) -> bool:
        is_function = definition.relation != "constant"
        return is_function and any((definition.path, n) in self._reached for n in definition.lines)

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


def _in_turns(sources: Iterable[Iterable[Mutant]]) -> Iterator[Mutant]:
    return (each for turn in zip_longest(*sources) for each in turn if each)


def _replacement(site: Site) -> Replacement:
    return Replacement(
        path=site.after_path, start_line=site.after_start_line, old=site.after, new=""
    )


def _mutant(
    origin: Literal["edited fix", "edited bug"], mutation: Mutation, *replacements: Replacement
) -> Mutant:
    return Mutant(
        origin=origin,
        replacements=replacements,
        operator=mutation.operator,
        description=mutation.description,
    )
