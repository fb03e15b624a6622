"""Chooses and prints the other code that a scenario ran, from the lines that its runs reached."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, groupby, takewhile
from pathlib import PurePosixPath

from builder._questions import excerpts, printing
from builder._questions.case import Case
from builder._questions.view import View
from builder._records import Definition
from builder._records.context import CONSTRUCTORS
from builder._syntax.comments import uncommented
from builder._syntax.languages import Language, language_named
from builder._syntax.lines import indentation, tokens
from builder._syntax.tree import Node, parse_function

# A file and a line of it, as they stand in the fix.
Lines = frozenset[tuple[str, int]]

_ROOM = 18_000
# What a function's title and fence take.
_FRAME = 50
_FOLDED_CHARACTERS = 40


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A function without its comments, and the lines of that text which never ran."""

    definition: Definition
    code: str
    folds: tuple[range, ...] = ()

    def folded(self, code: str) -> str:
        """`code` is the excerpt's own, or its disguise."""
        lines = code.split("\n")
        for fold in reversed(self.folds):
            lines[fold.start : fold.stop] = [indentation(lines[fold.start]) + "..."]
        return printing.dedented("\n".join(lines))

    @cached_property
    def size(self) -> int:
        return len(self.folded(self.code)) + _FRAME

    @cached_property
    def names(self) -> set[str]:
        """Those that it uses, which its own heading does not count for."""
        found = tokens(self.folded(self.code))
        if self.definition.name in found:
            found.remove(self.definition.name)
        return set(found)

    def is_named_in(self, names: set[str]) -> bool:
        *owners, _ = self.definition.symbol.split(".")
        is_constructor = bool(owners) and self.definition.name in CONSTRUCTORS
        return (owners[-1] if is_constructor else self.definition.name) in names


class Reach:
    """What some runs of one scenario reached, besides the functions that are `listed` anyway."""

    def __init__(
        self,
        case: Case,
        scenario: str,
        traces: Sequence[Lines],
        listed: Sequence[Definition],
        versions: Iterable[str],
    ) -> None:
        """`versions` holds each text of a listed function that some twin shows or offers."""
        self._case, self._listed, self._traces = case, listed, traces
        self._ran: Lines = frozenset().union(*traces)
        self._tested = set(tokens(scenario))
        known = {token for each in listed for token in tokens(each.text)}
        new = {token for text in versions for token in tokens(text)} - known
        self._used = new.union(*(self._excerpt(each).names for each in listed))
        self._constants = [Excerpt(e, case.code_of(e)) for e in self._known_constants()]
        functions = [*map(self._excerpt, self._functions(new))]
        self.shown = self._that_fit(self._by_weight(functions))
        left = [each for each in functions if not self._is_within(each, self.shown)]
        # The share of the code that is shown; nothing can be said of runs that were not traced.
        lacking, size = (sum(each.size for each in part) for part in (left, self.shown))
        self.share = 1 - lacking / (lacking + size or 1) if traces else 0.0
        self.has_callees = not any(each.is_named_in(self._used) for each in left)

    def text(self, view: View, own: str, others: Iterable[str] = ()) -> str:
        """Beside the listed functions in one twin. What only `others` call would be a hint."""
        foreign = set(tokens(" ".join(others))) - set(tokens(own)) - self._tested
        foreign = foreign.difference(*(each.names for each in self.shown))
        shown = [each for each in self.shown if each.definition.name not in foreign]
        shown.sort(key=lambda each: (each.definition.path, each.definition.start_line))
        parts = []
        for (path, function), group in groupby(shown, key=_block_of):
            code = "\n".join(
                each.folded(view.code(each.code, path=path) if function else each.code)
                for each in group
            )
            name = PurePosixPath(path).name
            heading = printing.title(function.symbol, path) if function else f"In {name}"
            parts.append(f"{heading}:\n{printing.fenced(code, self._case.defect.language)}")
        note = " (`...` stands for lines that do not run)" * any(each.folds for each in shown)
        return "\n\n".join([f"For reference{note}:", *parts]) if parts else ""

    def _excerpt(self, definition: Definition) -> Excerpt:
        is_traced = definition.relation == "reached" and self._traces
        ran = (n for n in definition.lines if not is_traced or (definition.path, n) in self._ran)
        language = language_named(self._case.defect.language, definition.path)
        return _excerpt(language, definition, frozenset(n - definition.start_line for n in ran))

    def _functions(self, new: set[str]) -> list[Definition]:
        case = self._case
        if not self._traces or not case.table:
            found = excerpts.untraced(case)
            return [e for e in found if not any(excerpts.are_one(e, own) for own in self._listed)]
        found = [
            each
            for each in case.table.code
            if each.relation == "reached" and any((each.path, n) in self._ran for n in each.lines)
            if not any(each.overlaps(own.path, own.lines) for own in self._listed)
        ]
        # The fix may have deleted a function that the bug calls.
        gone = new - {each.name for each in case.table.code}
        return found + [each for each in case.definitions("callee") if each.name in gone]

    def _known_constants(self) -> list[Definition]:
        code = self._case.table.code if self._case.table else ()
        found = [*self._case.definitions("constant"), *code]
        known = {(e.path, e.name): e for e in found if e.relation == "constant"}
        # A constant that the fix changed is listed, and must not stand here in its fixed form.
        listed = {(each.path, each.name) for each in self._listed}
        return [each for key, each in known.items() if key not in listed]

    def _by_weight(self, functions: list[Excerpt]) -> list[Excerpt]:
        """Nearest first: to the listed functions, to the scenario, or to where the runs part."""
        steps = dict.fromkeys(functions, float(len(functions)))

        def spread(found: list[Excerpt], step: float, *, to_callers: bool) -> None:
            seen: set[Excerpt] = set()
            while found := [each for each in found if each not in seen]:
                seen.update(found)
                steps.update({each: min(steps[each], step) for each in found})
                step += 1 if to_callers else 2
                if to_callers:
                    found = [e for e in functions if any(f.is_named_in(e.names) for f in found)]
                else:
                    names = set().union(*(each.names for each in found))
                    found = [each for each in functions if each.is_named_in(names)]

        own = [self._excerpt(each) for each in self._listed]
        callers = [e for e in functions if any(each.is_named_in(e.names) for each in own)]
        spread([each for each in functions if each.is_named_in(self._used)], 0, to_callers=False)
        spread(callers, 1, to_callers=True)
        spread([e for e in functions if e.is_named_in(self._tested)], 1.5, to_callers=False)
        spread([*filter(self._runs_part_in, functions)], 2.5, to_callers=False)
        return sorted(functions, key=lambda each: (steps[each], each.size))

    def _runs_part_in(self, excerpt: Excerpt) -> bool:
        lines = {(excerpt.definition.path, n) for n in excerpt.definition.lines}
        return len({trace & lines for trace in self._traces} - {frozenset()}) > 1

    def _that_fit(self, functions: Iterable[Excerpt]) -> list[Excerpt]:
        room = _ROOM - sum(len(self._case.code_of(each)) for each in self._listed) // 2
        shown = self._constants_of(self._used, [])
        room -= sum(each.size for each in shown)
        for function in functions:
            if not self._is_within(function, shown):
                added = [function, *self._constants_of(function.names, shown)]
                if (size := sum(each.size for each in added)) <= room:
                    shown = [each for each in shown if not self._is_within(each, added)] + added
                    room -= size
        return shown

    def _constants_of(self, names: set[str], shown: list[Excerpt]) -> list[Excerpt]:
        found = [e for e in self._constants if e.definition.name in names and e not in shown]
        further = set().union(*(each.names for each in found))
        return found + self._constants_of(further, shown + found) if found else []

    def _is_within(self, excerpt: Excerpt, others: Iterable[Excerpt]) -> bool:
        own = excerpt.definition
        homes = (each.definition for each in others if each.definition.path == own.path)
        return any(own.start_line in home.lines and own.text in home.text for home in homes)


def _block_of(excerpt: Excerpt) -> tuple[str, Definition | None]:
    """Neighbouring constants share a block."""
    own = excerpt.definition
    return own.path, None if own.relation == "constant" else own


@lru_cache(maxsize=1024)
def _excerpt(language: Language, definition: Definition, ran: frozenset[int]) -> Excerpt:
    lines = uncommented(language, definition.text)
    code = "\n".join(line for line in lines if line is not None)
    is_whole = len(ran) == len(lines) or not ran
    function = None if is_whole else parse_function(language, definition.text)
    kept = [0, *accumulate(line is not None for line in lines)]
    folds = [
        range(kept[fold.start], kept[fold.stop])
        for fold in (_unreached(function.root, ran) if function else ())
        if sum(len((lines[n] or "").strip()) for n in fold) > _FOLDED_CHARACTERS
    ]
    return Excerpt(definition, code, tuple(folds))


def _unreached(node: Node, ran: frozenset[int]) -> Iterator[range]:
    """The ends of blocks. Within a block, a line may run and yet leave no trace."""

    def is_unreached(statement: Node) -> bool:
        return ran.isdisjoint(range(statement.line, statement.last_line + 1))

    tail = [*takewhile(is_unreached, reversed(node.operands))] if node.has("block") else []
    if tail and _starts_a_line(tail[-1]) and _ends_a_line(tail[0]):
        inner = [each for each in node.visible if each.start < tail[-1].start]
        yield from (fold for each in inner for fold in _unreached(each, ran))
        yield range(tail[-1].line, tail[0].last_line + 1)
    else:
        yield from (fold for each in node.visible for fold in _unreached(each, ran))


def _starts_a_line(node: Node) -> bool:
    return not node.source[: node.start].rpartition("\n")[2].strip()


def _ends_a_line(node: Node) -> bool:
    return node.source[node.end - 1 :].partition("\n")[0][1:].strip(" \t;")[:1] in ("", "#", "/")
