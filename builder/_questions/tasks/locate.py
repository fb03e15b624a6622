"""`locate`: which line is at fault."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from builder._mutants import mutable_nodes
from builder._questions.case import Case, Place
from builder._questions.distractors import distractors
from builder._questions.marks import (
    Fault,
    are_apart,
    faults_in,
    mark_numbers,
    marked_line,
    marked_listing,
)
from builder._questions.results import Result, Results, results_of, selections, twins_of
from builder._questions.twin_set import Twin, TwinSet
from builder._questions.view import Draft, View
from builder._syntax.changes import copy_inside
from builder._syntax.flow import flow_of, places
from builder._syntax.lines import line_hunks, tokens
from builder._syntax.tree import Function, Node

_FEWEST_TOKENS = 3


def drafts(case: Case) -> Iterator[Draft]:
    found = {results: faults_in(case, results) for results in results_of(case)}
    faults = {result: fault for each in found.values() for result, fault in each.items()}

    def is_fair(results: Results, chosen: Sequence[Result]) -> bool:
        return not results.gives_away(chosen, [marked_line(faults[each]) for each in chosen])

    apart = cache(lambda one, other: are_apart(faults[one], faults[other]))
    for results, chosen in selections(case, "locate", lambda r: [*found[r]], is_fair, agree=apart):
        yield partial(_twin_set, case, results, {each: faults[each] for each in chosen})
    yield from _singles(case)


def _twin_set(case: Case, results: Results, chosen: dict[Result, Fault], view: View) -> TwinSet:
    faults = [*chosen.values()]
    return TwinSet(
        task="locate",
        introduction=f"The {case.language.settings.title} code below has one fault.",
        ask="At which of the marked lines is the code wrong, or is something missing?",
        choices=tuple(
            f"At marked line {number}, or next to it." for number in mark_numbers(faults)
        ),
        twins=twins_of(
            [*chosen],
            results.symptom,
            lambda own: results.code(view, marked_listing(view, case, chosen[own], faults)),
        ),
        rests_on_runs=True,
    )


def _singles(case: Case) -> Iterator[Draft]:
    """Without runs, the fix must rewrite one line, and no other offered could mend the bug."""
    place = case.main
    hunks = line_hunks(place.faulty.lines, place.fixed.lines)
    if len(case.places) > 1 or len(hunks) != 1 or hunks[0].end - hunks[0].start != 1:
        return
    line, heads = hunks[0].start, _heads(place)
    if (
        line not in heads
        or not case.symptom.can_be_followed
        or not _is_rewritten(place, heads[line])
    ):
        return
    suspects = _suspects(place, heads[line])
    pool = [number for number, node in heads.items() if node.statement not in suspects]
    for count in (3, 2):
        others = distractors(
            line,
            pool,
            count=count,
            symptom=case.symptom.quoted,
            text=lambda number: place.faulty.lines[number].strip(),
            line=int,
            source=case.random("locate"),
        )
        if others:
            yield partial(_single, case, (line, *others))


def _heads(place: Place) -> dict[int, Node]:
    """The first thing of substance on each line. A scrap, such as `else` or `x,`, is no option."""
    heads: dict[int, Node] = {}
    for node in mutable_nodes(place.faulty):
        if not node.children and node.named and not node.within("import"):
            heads.setdefault(node.line, node)
    lines = place.faulty.lines
    return {n: node for n, node in heads.items() if len(tokens(lines[n])) >= _FEWEST_TOKENS}


def _is_rewritten(place: Place, head: Node) -> bool:
    """A statement that the fix only wrapped, or put something before, did not have to change."""
    return all(
        (change.old[0] if change.old else change.parent).statement is head.statement
        and not (change.is_of_statements and (not change.pair or copy_inside(*change.pair[::-1])))
        for change in place.changes
    )


def _suspects(place: Place, head: Node) -> set[Node]:
    """The faulty statement, and every other at which an edit might do the work of the fix."""
    function, here = place.faulty, head.statement
    assert here
    flow = flow_of(function)
    found = {each for each in function.statements if each.holds(here) or here.holds(each)}
    old = [node for change in place.changes for node in change.old or (change.parent,)]
    new = [node for change in place.changes for node in change.new]
    # An operator or a literal is about the values beside it.
    old = [node if node.children or node.is_variable else node.parent or node for node in old]
    read = set().union(
        *(places(function, node) for node in old), *(places(place.fixed, node) for node in new)
    )
    # A value can be mended where it is made, or be kept out by an earlier check.
    for source in flow.sources(here):
        if flow.definitions[source] & read:
            found |= flow.backward_slice(source, control=False)
    found |= {each for each in flow.controllers(here) if flow.uses[each] & read}
    if here.find("block"):
        # A case that a condition misses can be caught by another, or by the code that it falls to.
        read |= flow.uses[here]
        return found | {s for s in function.statements if s.find("block") or flow.uses[s] & read}
    # It can also be mended further on, for as long as it has one reader.
    while len(readers := _readers(function, here)) == 1:
        found.add(here := readers[0])
    return found


def _readers(function: Function, statement: Node) -> list[Node]:
    flow = flow_of(function)
    later = (each for each in function.statements if each.start > statement.start)
    return [each for each in later if flow.uses[each] & flow.definitions[statement]]


def _single(case: Case, lines: Sequence[int], view: View) -> TwinSet:
    wrong = "Wrong: the fix left this line alone, and it is not where the wrong value is made."
    twin = Twin(
        symptom=case.symptom.text,
        code=view.with_callees(case.faulty),
        answer=0,
        rationales=("Right: the fix changed this line, and no other.", *[wrong] * (len(lines) - 1)),
        is_base=True,
    )
    return TwinSet(
        task="locate",
        introduction=f"The {case.language.settings.title} code below has a bug.",
        ask="Which of these lines is at fault, and has to change?",
        choices=tuple(f"line {n + 1}: {view.line(case.main.faulty, n)}" for n in lines),
        twins=(twin,),
    )
