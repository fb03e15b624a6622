"""Marks the lines at which the twins of a set have their faults.

Line numbers would not do, since a fault may add or lack lines, and options must stay the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from builder._mutants import only_declares
from builder._questions import printing
from builder._questions.case import Case
from builder._questions.results import Result, Results, results_of
from builder._questions.selection import NEARBY, Rules, body, twin_set
from builder._questions.twin_set import TwinSet
from builder._questions.view import View
from builder._records import Definition, Edit
from builder._syntax.changes import Change, changes, copy_inside
from builder._syntax.flow import flow_of, is_guard, places
from builder._syntax.languages import language_named
from builder._syntax.lines import added_lines, indentation, line_hunks
from builder._syntax.tree import Function, Node, parse_function

# A fault that is spread wider has no one place.
_MOST_LINES = 10
_FOR_A_FUNCTION_MORE = 2


@dataclass(frozen=True, eq=False)
class Fault:
    fixed: Function
    faulty: Function
    # The lines of `fixed` that differ.
    span: range
    # The line to mark, in `fixed` and in `faulty`.
    line: int
    own_line: int
    # Whether whole statements are missing beside that line.
    is_omission: bool

    def moved(self, line: int) -> int:
        """Where a marked line of `fixed` stands in `faulty`."""
        if line == self.line:
            return self.own_line
        growth = len(self.faulty.lines) - len(self.fixed.lines)
        return line + growth if line >= self.span.stop else line

    @property
    def statement(self) -> Node | None:
        return _statement_at(self.fixed, self.span.start if self.is_omission else self.line)


class Marks:
    """The faults of a defect's mutants that have one place, and how a listing marks them."""

    def __init__(self, case: Case) -> None:
        self._case = case
        variants = {each.variant for results in results_of(case) for each in results.faults}
        self._faults = {each: self._fault(each.correct, each.faulty) for each in variants}
        self._are_apart = cache(are_apart)

    def _fault(self, *functions: Definition | None) -> Fault | None:
        case = self._case
        fixed, faulty = (
            each
            and parse_function(language_named(case.defect.language, each.path), case.code_of(each))
            for each in functions
        )
        return fault_between(fixed, faulty) if fixed and faulty else None

    def candidates(self, results: Results) -> list[Result]:
        return [each for each in results.faults if self._faults[each.variant]]

    def fault(self, result: Result) -> Fault:
        fault = self._faults[result.variant]
        assert fault
        return fault

    def is_at_one_line(self, one: Result, other: Result) -> bool:
        return self._place(one) == self._place(other)

    def are_apart(self, one: Result, other: Result) -> bool:
        if one.function == other.function:
            return self._are_apart(self.fault(one), self.fault(other))
        return not one.function.overlaps(other.function.path, other.function.lines)

    def rules(self, task: str) -> Rules:
        return Rules(
            task=task,
            candidates=self.candidates,
            option=lambda results, own, each: self.lines(own, each, 0),
            surroundings=(lambda results, own, each: self.lines(own, each, NEARBY), body),
            agree=self.are_apart,
            # Marks in one function are best: only `trace` is about the way from one to the next.
            flaws=lambda _, chosen: _FOR_A_FUNCTION_MORE * (len({e.function for e in chosen}) - 1),
        )

    def lines(self, own: Result, other: Result, reach: int) -> str:
        """The line that is marked for `other`, and some on each side, in the twin of `own`."""
        fault = self.fault(other)
        lines, line = fault.fixed.lines, fault.line
        if own.function == other.function:
            lines, line = self.fault(own).faulty.lines, self.fault(own).moved(line)
        return "\n".join(each.strip() for each in lines[max(line - reach, 0) : line + reach + 1])

    def _place(self, result: Result) -> tuple[str, int, int]:
        return result.function.path, result.function.start_line, self.fault(result).line

    def _numbers(self, chosen: Sequence[Result]) -> list[int]:
        """Marks count from the top. Faults on one line share theirs."""
        places = sorted({*map(self._place, chosen)})
        return [places.index(self._place(each)) + 1 for each in chosen]

    def twin_set(
        self, task: str, ask: str, results: Results, options: dict[Result, str], view: View
    ) -> TwinSet:
        """Each option has a field for its marked line."""
        chosen = [*options]
        functions = [*dict.fromkeys(each.function for each in sorted(chosen, key=self._place))]
        reference = results.reference(view, chosen, functions)

        def code(own: Result) -> str:
            listings = [self._listing(view, each, own, chosen) for each in functions]
            return "\n\n".join(filter(None, [*listings, reference(own)]))

        numbered = zip(chosen, self._numbers(chosen), strict=True)
        choices = {each: options[each].format(f"marked line {n}") for each, n in numbered}
        introduction = f"The {self._case.language.settings.title} code below has one fault."
        return twin_set(task, introduction, ask, choices, symptom=results.symptom, code=code)

    def _listing(
        self, view: View, function: Definition, own: Result, chosen: Sequence[Result]
    ) -> str:
        shown, marks = self.fault(own) if own.function == function else None, {}
        for each, number in zip(chosen, self._numbers(chosen), strict=True):
            if each.function == function:
                line = self.fault(each).line
                marks[shown.moved(line) if shown else line] = number
        text = shown.faulty.text if shown else self._case.code_of(function)
        lines = printing.dedented(view.code(text, path=function.path)).split("\n")
        code = "\n".join(f"{marks.get(n, ' ')} | {line}".rstrip() for n, line in enumerate(lines))
        title = printing.title(function.symbol, function.path)
        return f"{title}:\n{printing.fenced(code, self._case.defect.language)}"


def fault_between(fixed: Function, faulty: Function) -> Fault | None:
    # Lines that are only indented anew are no part of the fault.
    bare = line_hunks([*map(str.strip, fixed.lines)], [*map(str.strip, faulty.lines)])
    hunks = min(line_hunks(fixed.lines, faulty.lines), bare, key=_size)
    if not hunks or hunks[-1].end - hunks[0].start > _MOST_LINES:
        return None
    if not _has_one_place(changes(faulty, fixed)):
        return None
    span = range(hunks[0].start, hunks[-1].end)
    pairs = list(zip(hunks, added_lines(hunks), strict=True))
    # Lines before the last only declare what it needs.
    for hunk, own in reversed(pairs):
        if own and _is_code(faulty.lines[own.start]):
            line = min(hunk.start, len(fixed.lines) - 1)
            return Fault(fixed, faulty, span, line, own.start, False)
    hunk, own = pairs[0]
    depth = len(indentation(fixed.lines[hunk.start]))
    following = fixed.lines[hunk.end] if hunk.end < len(fixed.lines) else ""
    if _is_code(following) and len(indentation(following)) >= depth:
        return Fault(fixed, faulty, span, hunk.end, own.stop, True)
    return Fault(fixed, faulty, span, hunk.start - 1, own.start - 1, True) if hunk.start else None


def _size(hunks: Sequence[Edit]) -> int:
    return sum(each.end - each.start + len(each.added) for each in hunks)


def _has_one_place(found: Sequence[Change]) -> bool:
    """Of a fix in two statements, a test may need either one alone."""
    edits = [change for change in found if not only_declares(change)] or found
    if len(edits) == 1 and edits[0].is_of_statements:
        [edit] = edits
        is_wrapped = len(edit.new) == 1 and all(copy_inside(edit.new[0], old) for old in edit.old)
        return len(edit.old) <= 1 or is_wrapped
    is_within = not any(each.is_of_statements for each in edits)
    return is_within and len({each.parent.statement for each in edits}) == 1


def _is_code(line: str) -> bool:
    return any(map(str.isalnum, line))


def _statement_at(function: Function, line: int) -> Node | None:
    holders = [each for each in function.statements if each.line <= line <= each.last_line]
    return next((each for each in holders if each.line == line), holders[-1] if holders else None)


def are_apart(one: Fault, other: Fault) -> bool:
    """Whether neither fault could fairly be blamed on the other's line."""
    return not _can_be_blamed_on(one, other.line) and not _can_be_blamed_on(other, one.line)


def _can_be_blamed_on(fault: Fault, line: int) -> bool:
    # An option says "next to", so no line may be next to another's fault.
    if abs(line - fault.line) <= 1 or fault.span.start - 1 <= line <= fault.span.stop:
        return True
    own, other = fault.statement, _statement_at(fault.fixed, line)
    if own is None or other is None or own is other:
        return True
    if fault.is_omission:
        return _can_move(fault.fixed, own, other)
    flow = flow_of(fault.fixed)
    first, second = sorted((own, other), key=lambda node: node.start)
    # A further test works as well in an inner condition as in the one just around it.
    if first.core.has("branch") and second.core.has("branch") and second.parent:
        return second.parent.statement is first and len(second.parent.operands) == 1
    # A value with one reader can be mended where it is made just as well as where it is read.
    return any(
        [s for s in fault.fixed.statements if s is not first and name in flow.uses[s]] == [second]
        for name in flow.definitions[first]
    )


def _can_move(function: Function, statement: Node, beside: Node) -> bool:
    """Whether a statement would do its work as well beside another."""
    flow = flow_of(function)
    read = places(function, statement, into_blocks=False)
    inner = [each for each in statement.walk() if each.is_statement]
    written = set().union(*(flow.definitions[each] for each in inner if not is_guard(statement)))
    low, high = sorted((statement.start, beside.start))
    between = [s for s in function.statements if low < s.start < high and s not in inner]
    if beside.start < statement.start:
        is_hoisted = not any(s.holds(statement) and not s.holds(beside) for s in between)
        return is_hoisted and not any(flow.definitions[s] & (read | written) for s in between)
    if statement.parent and not statement.parent.holds(beside):
        return False
    protected = written | read if is_guard(statement) else written
    return not any(flow.uses[s] & protected for s in between if not is_guard(s))
