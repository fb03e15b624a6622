"""Edits of a fix that its regression test must notice, told without a run.

Many fixes change only what a condition decides. The test fails where the old and the new
decision differ, so a third condition that decides all those cases the old way fails too.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product, takewhile
from typing import NamedTuple

from builder._mutants.mutation import Mutation, applied, substitution
from builder._mutants.oddities import oddities
from builder._syntax.canonical import CONJUNCTIONS, LOGICAL, NEGATED, shape
from builder._syntax.changes import Change, changes
from builder._syntax.tree import Function, Node, parse_function
from builder._syntax.values import is_comparison

_MOST_TESTS, _MOST_EDITS = 5, 4
_OTHER_TRUTH = {"true": "false", "false": "true", "True": "False", "False": "True"}
_OTHER_CONNECTIVE = {"and": "or", "or": "and", "&&": "||", "||": "&&"}
_COMPLEMENT = NEGATED | {"<": ">=", ">=": "<", ">": "<=", "<=": ">"}
# For which signs of the difference between its sides a comparison holds. The rest: when it is 0.
_SIGNS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)} | dict.fromkeys(
    ("!=", "!==", "is not", "not in"), (-1, 1)
)

# A way for the simple tests of a condition to come out.
_World = dict[tuple[str, ...], int]


class _Decision(NamedTuple):
    new: Node
    # The faulty code's condition, or the way that it always went.
    old: Node | bool
    # What a new guard does, but for declaring values.
    body: Sequence[Node] = ()


class Turns(NamedTuple):
    """The fix surely fails with the first edits, with the second, and with both."""

    first: list[Mutation]
    # Empty if there is only one way to turn some decision.
    second: list[Mutation]


def only_declares(change: Change) -> bool:
    return change.is_of_statements and not change.old and all(map(_declares, change.new))


def _declares(statement: Node) -> bool:
    return bool(statement.find("binding")) and not statement.find("block")


def turns_of(faulty: Function, fixed: Function) -> Turns | None:
    """None unless the fix changes nothing but decisions. The test needs one, so all are turned."""
    found = [each for each in changes(faulty, fixed) if not only_declares(each)]
    decisions = [_changed_condition(each) or _new_condition(each) for each in found]
    if not decisions or not all(decisions):
        return None
    ways = [_ways(fixed, each) for each in {e.new: e for e in filter(None, decisions)}.values()]
    edits = [edit for each in ways for edit in each]
    if not all(ways) or any(one.overlaps(other) for one, other in combinations(edits, 2)):
        return None
    second = [each[1] for each in ways] if all(len(each) == 2 for each in ways) else []
    return Turns([each[0] for each in ways], second)


def _ways(fixed: Function, decision: _Decision) -> Sequence[Mutation]:
    """Two edits that fail alone and together, or one, or none."""
    # The first tests of a condition often only protect the later ones.
    edits = sorted(_edits(fixed, decision), key=lambda each: -each.start)[:_MOST_EDITS]
    sure = [each for each in edits if _surely_fails(fixed, decision, [each])]
    for pair in combinations(sure, 2):
        if not pair[0].overlaps(pair[1]) and _surely_fails(fixed, decision, pair):
            return pair
    return [sure[0], *_in_the_body(fixed, decision.body)] if sure else []


def _in_the_body(fixed: Function, body: Sequence[Node]) -> Sequence[Mutation]:
    """The failing case gets into a new guard, so it also notices the guard's opposite answer."""
    if len(body) != 1:
        return []
    if inner := _guard(body[0].core):
        return _ways(fixed, inner)[:1]
    answers = [each for each in body[0].leaves() if each.named]
    if body[0].core.has("return") and len(answers) == 1 and answers[0].text in _OTHER_TRUTH:
        return [substitution(answers[0], _OTHER_TRUTH[answers[0].text], 1)]
    return []


def _changed_condition(change: Change) -> _Decision | None:
    def condition_of(node: Node) -> Node | None:
        around = takewhile(lambda each: not each.has("block"), (node, *node.ancestors()))
        return next((each for each in around if each.has("condition")), None)

    old = condition_of(change.old[0] if change.old else change.parent)
    new = condition_of(change.new[0]) if change.new else None
    is_within = old and new and all(map(old.holds, change.old)) and all(map(new.holds, change.new))
    return _Decision(new, old) if old and new and is_within else None


def _guard(branch: Node) -> _Decision | None:
    """An `if` without an `else`."""
    if not branch.has("branch") or not (conditions := branch.find("condition")):
        return None
    arms = [each for each in branch.operands if not each.holds(conditions[0])]
    if len(arms) != 1 or conditions[0].statement is not branch.statement:
        return None
    body = arms[0].operands if arms[0].has("block") else arms
    return _Decision(conditions[0], False, [each for each in body if not _declares(each)])


def _new_condition(change: Change) -> _Decision | None:
    """Of a new guard, or of a choice that has the old code as one of its arms."""
    added = [each for each in change.new if not (each.is_statement and _declares(each))]
    choice = added[0].bare.core if len(added) == 1 else None
    if not choice or not choice.has("branch", "conditional") or not choice.find("condition"):
        return None
    condition = choice.find("condition")[0]
    arms = [each for each in choice.operands if not each.holds(condition)]
    if not change.old:
        return _guard(choice)
    old = [shape(leaf) for each in change.old for leaf in each.leaves() if leaf.named]
    kept = [[shape(leaf) for leaf in arm.leaves() if leaf.named] == old for arm in arms]
    return _Decision(condition, kept[0]) if sum(kept) == 1 and len(arms) <= 2 else None


def _simple_tests(node: Node) -> list[Node]:
    node = node.bare
    is_compound = node.operator in LOGICAL or (node.has("not") and len(node.operands) == 1)
    return [t for each in node.operands for t in _simple_tests(each)] if is_compound else [node]


def _edits(fixed: Function, decision: _Decision) -> Iterator[Mutation]:
    """Each new test turned round, and each connective beside one exchanged."""
    old = [] if isinstance(decision.old, bool) else [*map(shape, _simple_tests(decision.old))]
    # Nobody handles an error when there is none, or binds a name in a test that has to fail.
    if decision.new.find("binding") or "err" in (each.text for each in decision.new.leaves()):
        return
    for test in _simple_tests(decision.new):
        if shape(test) not in old:
            yield from _turned(fixed, test)
    for node in decision.new.find("binary"):
        # In the middle of a chain, another connective would regroup the rest.
        if node.operator in LOGICAL and not (node.parent and node.parent.operator in LOGICAL):
            for operator in (each for each in node.children if each.has("operator")):
                yield substitution(operator, _OTHER_CONNECTIVE[operator.text], 1)


def _turned(fixed: Function, test: Node) -> Iterator[Mutation]:
    negation = fixed.language.settings.negation
    operators = [each for each in test.children if each.has("operator")]
    bracketed = test
    while bracketed.parent and bracketed.parent.bare is test:
        bracketed = bracketed.parent
    if is_comparison(test) and len(operators) == 1:
        [operator] = operators
        yield substitution(operator, _COMPLEMENT[operator.text], 1)
    elif bracketed.parent and bracketed.parent.has("not"):
        yield substitution(bracketed.parent, bracketed.text, 1)
    elif test.has("name", "member", "call", "index"):
        yield substitution(test, negation + test.text, 1)
    elif test.has("binary") and "\n" not in test.text:
        yield substitution(test, f"{negation}({test.text})", 1)


def _surely_fails(fixed: Function, decision: _Decision, edits: Sequence[Mutation]) -> bool:
    edited = parse_function(fixed.language, applied(edits))
    known = fixed.find("condition")
    if (
        not edited
        or len(edited.find("condition")) != len(known)
        or oddities(edited) > oddities(fixed)
    ):
        return False
    wrong = edited.find("condition")[known.index(decision.new)]
    conditions = [
        each for each in (decision.new, decision.old, wrong) if not isinstance(each, bool)
    ]
    subjects = sorted({_subject(t)[0] for each in conditions for t in _simple_tests(each)})
    if len(subjects) > _MOST_TESTS:
        return False
    worlds = [
        dict(zip(subjects, signs, strict=True))
        for signs in product((-1, 0, 1), repeat=len(subjects))
    ]
    old, new, third = (
        [_holds(each, w) for w in worlds] for each in (decision.old, decision.new, wrong)
    )
    # A patch that changes nothing is no credible one.
    return (
        old != new
        and third != old
        and all(c == a for a, b, c in zip(old, new, third, strict=True) if a != b)
    )


def _subject(test: Node) -> tuple[tuple[str, ...], Sequence[int]]:
    """What a simple test is about, and for which signs of that it holds."""
    if not is_comparison(test) or len(test.operands) != 2:
        return (shape(test),), (0,)
    sides, signs = [*map(shape, test.operands)], _SIGNS.get(test.operator, (0,))
    if test.operator.endswith("in"):
        return (*sides, "in"), signs
    return tuple(sorted(sides)), signs if sides[0] <= sides[1] else [-each for each in signs]


def _holds(node: Node | bool, world: _World) -> bool:
    if isinstance(node, bool):
        return node
    node = node.bare
    if node.operator in LOGICAL:
        parts = (_holds(each, world) for each in node.operands)
        return all(parts) if node.operator in CONJUNCTIONS else any(parts)
    if node.has("not") and len(node.operands) == 1:
        return not _holds(node.operands[0], world)
    subject, signs = _subject(node)
    return world[subject] in signs
