"""`locate`: which line is at fault."""

from collections.abc import Iterator, Sequence
from functools import partial

from builder._mutants import mutable_nodes
from builder._questions.case import Case
from builder._questions.cues import is_matched
from builder._questions.distractors import can_stand_alone, distractors
from builder._questions.marks import Marks, fault_between
from builder._questions.selection import selections
from builder._questions.suspects import suspects
from builder._questions.twin_set import Twin, TwinSet
from builder._questions.view import Draft, View
from builder._syntax.lines import tokens
from builder._syntax.tree import Function, Node

_ASK = "At which of the marked lines is the code wrong, or is something missing?"
_FEWEST_TOKENS = 3


def drafts(case: Case) -> Iterator[Draft]:
    marks = Marks(case)
    for results, chosen in selections(case, marks.rules("locate")):
        options = dict.fromkeys(chosen, "At {}, or next to it.")
        yield partial(marks.twin_set, "locate", _ASK, results, options)


def singles(case: Case) -> Iterator[Draft]:
    """Without runs, the fix must have one place, and no other line offered could mend the bug."""
    place = case.main
    if len(case.places) > 1 or case.symptom.route is None or not can_stand_alone(case):
        return
    fault, statements = fault_between(place.fixed, place.faulty), _statements(place.faulty)
    if fault is None or fault.own_line not in statements:
        return
    doubtful = suspects(place, statements[fault.own_line])
    changed = range(fault.span.start - 3, fault.moved(fault.span.stop) + 3)
    is_rewrite = not fault.is_omission and all(not each.is_of_statements for each in place.changes)
    # Of a statement that was written anew, no one line is more to blame than its first.
    key = fault.own_line if is_rewrite else statements[fault.own_line].line
    pool = [
        line
        for line, statement in statements.items()
        if statement not in doubtful and (is_rewrite or line not in changed)
        # Nobody would suspect the rest of a statement, or one that only gives up.
        if line == statement.line and not _only_gives_up(statement)
    ]

    def is_fair(lines: Sequence[int]) -> bool:
        own, *others = (_look(statements[n]) for n in lines)
        texts = [place.faulty.lines[n] for n in lines]
        return own in others and not is_matched(case.symptom.quoted, texts)

    for count in (3, 2):
        others = distractors(
            key,
            pool,
            count=count,
            symptom=case.symptom.quoted,
            text=lambda number: place.faulty.lines[number].strip(),
            place=int,
            source=case.random("locate"),
            is_fair=is_fair,
        )
        if others:
            yield partial(_single, case, (key, *others), is_rewrite)


def _look(statement: Node) -> int:
    """Whether it is a heading, works something out, or only names a value."""
    return 2 if statement.find("block") else bool(statement.find("call", "binary", "index"))


def _only_gives_up(statement: Node) -> bool:
    is_plain = not statement.find("binary", "conditional", "index")
    is_early = statement.parent is not None and statement.parent.statement is not None
    return statement.core.has("throw") or (statement.core.has("return") and is_plain and is_early)


def _statements(function: Function) -> dict[int, Node]:
    """For each line, what it is part of. A scrap, such as `else` or `x,`, is no option."""
    found: dict[int, Node] = {}
    for node in mutable_nodes(function):
        if not node.children and node.named and node.statement and not node.within("import"):
            found.setdefault(node.line, node.statement)
    return {
        n: node for n, node in found.items() if len(tokens(function.lines[n])) >= _FEWEST_TOKENS
    }


def _single(case: Case, lines: Sequence[int], is_rewrite: bool, view: View) -> TwinSet:
    wrong = "Wrong: the fix left this line alone, and it is not where the wrong value is made."
    twin = Twin(
        symptom=case.symptom.text,
        code=view.with_callees(case.faulty),
        answer=0,
        rationales=("Right: the fix was made here.", *[wrong] * (len(lines) - 1)),
        is_base=True,
    )
    return TwinSet(
        task="locate",
        introduction=f"The {case.language.settings.title} code below has a bug.",
        ask="Which of these lines is at fault"
        + ("?" if is_rewrite else ", or lacks code next to it?"),
        choices=tuple(f"line {n + 1}: {view.line(case.main.faulty, n)}" for n in lines),
        twins=(twin,),
    )
