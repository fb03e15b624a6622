"""Chooses credible mutants of one defect's fix and bug, and has them run, within a budget."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, islice, zip_longest
from typing import Literal, NamedTuple

from msgspec.structs import replace

from builder import _limits, _mutants
from builder._execution import Workspace
from builder._mutants import Mutation
from builder._records import Context, Defect, Definition, Proof, Site, seeded
from builder._records.runs import Mutant, Outcome, Replacement, Run, Scenario, Table
from builder._syntax.changes import changes
from builder._syntax.languages import file_role, language_named
from builder._syntax.lines import tokens
from builder._syntax.tree import Function, Node, parse_function

# Raise this whenever the same defect would get other mutants.
VERSION = 1

_MOST_TESTS, _MOST_VARIATIONS = 3, 4
_LEAST_CREDIBILITY = 0.25
_TRIES_A_LINE = _TRIES_A_FUNCTION = 3
_FUNCTION_LINES = range(3, 61)


class _Aim(NamedTuple):
    """How much of the budget a sort of mutant may use up, and how many outcomes are enough."""

    share: float
    outcomes: int


# Shares add up from one to the next, so that what one leaves passes on.
_WRITTEN, _BODY, _BUG, _ELSEWHERE = _Aim(0.25, 4), _Aim(0.65, 6), _Aim(0.75, 2), _Aim(1, 4)


def with_mutants(
    workspace: Workspace,
    defect: Defect,
    context: Context,
    proof: Proof,
    table: Table,
    seed: str,
) -> Table:
    """The table, with edits of the lines that the fix wrote, of its functions, and of others."""
    search = _Search(workspace, table)
    if not search.scenarios:
        return table
    crafter = _Crafter(workspace, defect, context, table, search.reached, seed)
    noticed = search.explore(crafter.of_written_lines(), _WRITTEN, lambda each: each.mutant.id)
    search.explore(islice(crafter.combined(noticed), 2), _BODY, lambda each: each.mutant.id)
    search.explore(crafter.of_other_lines(), _BODY, lambda each: each.line, _TRIES_A_LINE)
    search.explore(crafter.of_the_bug(), _BUG, lambda each: each.mutant.id)
    if len(defect.sites) == 1:
        search.explore(crafter.elsewhere(), _ELSEWHERE, lambda e: e.line[0], _TRIES_A_FUNCTION)
    return table.adding(mutants=search.mutants, runs=search.runs)


class _Candidate(NamedTuple):
    mutant: Mutant
    mutation: Mutation

    @property
    def line(self) -> tuple[str, int]:
        """A function, by its text, and a line of it."""
        return self.mutation.node.source, self.mutation.node.line


class _Search:
    """Runs candidates one at a time, since each outcome decides what is still worth a run."""

    def __init__(self, workspace: Workspace, table: Table) -> None:
        self._workspace = workspace
        self._known = {(run.mutant, run.scenario, run.repeat): run for run in table.runs}
        self._budget = _limits.COMPILED_MUTANTS if workspace.compiles else _limits.MUTANTS
        self._tried = {table.fix.id, table.bug.id}
        self.mutants: list[Mutant] = []
        self.runs: list[Run] = []
        traces: dict[str, set[tuple[str, int]]] = defaultdict(set)
        self._real: dict[str, set[Outcome]] = defaultdict(set)
        for run in table.runs:
            if run.mutant in self._tried:
                self._real[run.scenario].add(run.outcome)
            if run.mutant == table.fix.id:
                lines = (run.reached or {}).items()
                traces[run.scenario].update((path, n) for path, each in lines for n in each)
        # The less code a scenario runs, the more of it a question can show.
        telling = [each for each in table.scenarios if len(self._real[each.id]) == 2]
        telling.sort(key=lambda each: len(traces[each.id]))
        self.scenarios = [
            *[each for each in telling if each.kind == "test"][:_MOST_TESTS],
            *[each for each in telling if each.kind == "variation"][:_MOST_VARIATIONS],
        ]
        self.reached = set().union(*(traces[each.id] for each in self.scenarios))

    def explore(
        self,
        candidates: Iterable[_Candidate],
        aim: _Aim,
        place: Callable[[_Candidate], object],
        tries: int = 1,
    ) -> list[_Candidate]:
        """Those that had an outcome of their own. A place is left after one, or after `tries`."""
        seen: dict[str, set[Outcome]] = defaultdict(set)
        used, noticed = Counter[object](), []
        for candidate in candidates:
            is_enough = any(len(outcomes) >= aim.outcomes for outcomes in seen.values())
            if is_enough or len(self.mutants) >= aim.share * self._budget:
                break
            if used[place(candidate)] >= tries or candidate.mutant.id in self._tried:
                continue
            used[place(candidate)] += 1
            runs = self._run(candidate.mutant)
            if new := [run for run in runs if run.outcome not in seen[run.scenario]]:
                used[place(candidate)] = tries
                noticed.append(candidate)
                for run in new:
                    seen[run.scenario].add(run.outcome)
        return noticed

    def _run(self, mutant: Mutant) -> list[Run]:
        """The runs that ended unlike the fix and the bug, and did so twice."""
        self._tried.add(mutant.id)
        self.mutants.append(mutant)
        first = {
            scenario: run
            for scenario, run in zip(
                self.scenarios, self._runs(mutant, self.scenarios, 0), strict=True
            )
            if _mutants.is_telling(run.outcome) and run.outcome not in self._real[run.scenario]
        }
        again = zip(first.values(), self._runs(mutant, [*first], 1), strict=True)
        return [run for run, repeated in again if run.outcome == repeated.outcome]

    def _runs(self, mutant: Mutant, scenarios: Sequence[Scenario], repeat: int) -> list[Run]:
        keys = [(mutant.id, each.id, repeat) for each in scenarios]
        if missing := [s for s, key in zip(scenarios, keys, strict=True) if key not in self._known]:
            # A mutant can reach code that neither the fix nor the bug does.
            trace = bool(repeat) and self._workspace.traces and not self._workspace.compiles
            runs = self._workspace.run([mutant], missing, repeat=repeat, trace=trace)
            self._known |= {(run.mutant, run.scenario, repeat): run for run in runs}
            self.runs += runs
        return [self._known[key] for key in keys]


class _Crafter:
    """Gives each sort of candidate lazily, the most credible first."""

    def __init__(
        self,
        workspace: Workspace,
        defect: Defect,
        context: Context,
        table: Table,
        reached: set[tuple[str, int]],
        seed: str,
    ) -> None:
        self._workspace, self._defect, self._context = workspace, defect, context
        self._table, self._reached = table, reached
        self._source = seeded(defect.id, seed, "mutants")
        self._sites: dict[Site, tuple[Function, Function]] = {}
        for site in defect.sites:
            faulty, fixed = (self._parsed(site.after_path, t) for t in (site.before, site.after))
            if faulty and fixed:
                self._sites[site] = faulty, fixed

    def of_written_lines(self) -> Iterator[_Candidate]:
        def written(faulty: Function, fixed: Function) -> list[Node]:
            return _mutants.written_nodes(fixed, changes(faulty, fixed))

        # These are offered as wrong fixes, which need only be as credible as a first attempt.
        return self._of_sites(written, least=0.15)

    def of_other_lines(self) -> Iterator[_Candidate]:
        def others(faulty: Function, fixed: Function) -> list[Node]:
            written = set(_mutants.written_nodes(fixed, changes(faulty, fixed)))
            return [node for node in _mutants.mutable_nodes(fixed) if node not in written]

        return self._of_sites(others, least=_LEAST_CREDIBILITY)

    def combined(self, noticed: Sequence[_Candidate]) -> Iterator[_Candidate]:
        """Two edits at once, so that the fix is not the centre of every set of patches."""
        for (mutant, one), (_, other) in combinations(noticed, 2):
            if one.node.source == other.node.source and not one.overlaps(other):
                both = replace(mutant.replacements[0], new=_mutants.applied([one, other]))
                description = f"{one.description}, and {other.description}"
                yield _Candidate(
                    replace(mutant, replacements=(both,), description=description), one
                )

    def of_the_bug(self) -> Iterator[_Candidate]:
        """Wrong fixes: the real edit in another place, or another edit of the faulty lines."""
        bug, site = self._table.bug, self._defect.sites[0]
        if site not in self._sites:
            return
        faulty, fixed = self._sites[site]
        touched = {node.statement for each in changes(faulty, fixed) for node in each.old}
        at_fault = [node for node in _mutants.mutable_nodes(faulty) if node.statement in touched]
        made = _mutants.mutations(faulty, self._vocabulary(site.after_path, faulty), at_fault)
        made += _mutants.transplants(faulty, fixed)[1:]
        for mutation in _mutants.valid(faulty, self._ranked(made, _LEAST_CREDIBILITY)):
            own = replace(bug.replacements[0], new=mutation.result)
            yield _candidate("edited bug", mutation, own, *bug.replacements[1:])

    def elsewhere(self) -> Iterator[_Candidate]:
        for definition in self._other_functions():
            function = self._parsed(definition.path, definition.text)
            if function:
                own = Replacement(
                    path=definition.path,
                    start_line=definition.start_line,
                    old=function.text,
                    new="",
                )
                made = self._that_ran(own, function, _mutants.mutable_nodes(function))
                best = _mutants.valid(function, self._ranked(made, _LEAST_CREDIBILITY))
                yield from _edits_of_the_fix(own, islice(best, _TRIES_A_FUNCTION))

    def _of_sites(
        self, nodes: Callable[[Function, Function], list[Node]], least: float
    ) -> Iterator[_Candidate]:
        by_site = []
        for site, (faulty, fixed) in self._sites.items():
            own = Replacement(
                path=site.after_path, start_line=site.after_start_line, old=site.after, new=""
            )
            made = self._ranked(self._that_ran(own, fixed, nodes(faulty, fixed)), least)
            by_site.append(_edits_of_the_fix(own, _mutants.valid(fixed, made, unlike=faulty)))
        return (each for turn in zip_longest(*by_site) for each in turn if each)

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

        made = _mutants.mutations(function, self._vocabulary(own.path, function), nodes)
        return list(filter(did_run, made)) if ran else made

    def _ranked(self, made: list[Mutation], least: float) -> list[Mutation]:
        return _mutants.ranked((each for each in made if each.credibility >= least), self._source)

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
        before, found, _ = (self._workspace.read(definition.path) or "").partition(definition.text)
        is_near = found and definition.relation in ("callee", "caller", "sibling")
        return replace(definition, start_line=before.count("\n") + 1) if is_near else None

    def _parsed(self, path: str, text: str) -> Function | None:
        return parse_function(language_named(self._defect.language, path), text)

    def _vocabulary(self, path: str, function: Function) -> _mutants.Vocabulary:
        texts = [each.text for each in self._context.definitions if each.path == path][:10]
        return _mutants.Vocabulary(
            [function, *filter(None, (self._parsed(path, t) for t in texts))]
        )


def _edits_of_the_fix(own: Replacement, made: Iterable[Mutation]) -> Iterator[_Candidate]:
    return (_candidate("edited fix", each, replace(own, new=each.result)) for each in made)


def _candidate(
    origin: Literal["edited fix", "edited bug"], mutation: Mutation, *replacements: Replacement
) -> _Candidate:
    mutant = Mutant(
        origin=origin,
        replacements=replacements,
        operator=mutation.operator,
        description=mutation.description,
    )
    return _Candidate(mutant, mutation)
