"""Puts in place of a token or a small expression another that fits there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from builder._mutants import bank
from builder._mutants.vocabulary import vocabulary_of
from builder._questions.case import Case
from builder._syntax import patterns
from builder._syntax.canonical import LOGICAL, MIRRORED, NEGATED, is_logging, messages_in
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node
from builder._syntax.values import ARITHMETIC, is_number, is_truth, lookalikes

# The credibility of a swap that is valid, but that reads as a mistake even out of context.
_STRAINED = 0.15


@dataclass(frozen=True)
class Swap:
    node: Node
    text: str
    # "operator", "keyword", "constant", "variable", "member", "call", "negation" or "idiom".
    kind: str
    credibility: float
    # A near miss agrees with the original on most inputs, so only a run can tell them apart.
    is_near_miss: bool = False


def swappable(function: Function) -> list[Node]:
    """The nodes whose change could matter: in the body, and not in a log or a message."""
    muted = [*messages_in(function), *(s for s in function.statements if is_logging(function, s))]
    silent = {inner for node in muted for inner in node.walk()}
    return [node for node in function.nodes if node not in silent and node.statement]


def swaps_for(case: Case, function: Function, node: Node) -> list[Swap]:
    found = plain_swaps(function, node)
    if node.children:
        return found
    if node.has("string"):
        found += [Swap(node, s, "constant", c) for s, c in vocabulary_of(case).strings_like(node)]
    if (not found or node.is_variable) and _is_plain_use(node):
        found += _names(case, function, node)
    return found


def plain_swaps(function: Function, node: Node) -> list[Swap]:
    """Those that need nothing but the function itself."""
    if node.children:
        return [*_negations(function, node), *_idioms(function, node)]
    found = [*_exchanges(function, node), *_numbers(node), *_negations(function, node)]
    return [*found, *_variables(function, node)] if _is_plain_use(node) else found


def _exchanges(function: Function, node: Node) -> Iterator[Swap]:
    parent = node.parent
    if parent is None or node.has("string", "label") or scopes_of(function).resolve(node):
        return
    exchanges = bank.exchanges(function.language, is_member=node.has("member.name"))
    for other in exchanges.get(node.text, []):
        if node.has("operator"):
            yield from _operator(function, node, parent, other)
        elif node.has("constant"):
            is_flag = {node.text.lower(), other.lower()} == {"true", "false"}
            yield Swap(node, other, "constant", 0.7, is_near_miss=not is_flag)
        elif node.has("call.name") or (
            node.within("handler", "throw") and node.has("name", "type")
        ):
            yield Swap(node, other, "call", 0.6, is_near_miss=True)
        elif node.within("jump") and any(outer.has("loop") for outer in node.ancestors()):
            yield Swap(node, other, "keyword", 1, is_near_miss=True)
        elif node.has("name") and not node.has("member.object"):
            yield Swap(node, other, "member", 0.6)


def _operator(function: Function, node: Node, parent: Node, other: str) -> Iterator[Swap]:
    old = node.text
    if parent.has("assignment"):
        # Making a declaration compound, or the reverse, leaves a name without a value.
        numeric = any(is_number(function, operand) for operand in parent.operands)
        if numeric and old != "=":
            yield Swap(node, other, "operator", _STRAINED)
    elif old in ARITHMETIC:
        if any(is_number(function, operand) for operand in parent.operands):
            yield Swap(node, other, "operator", 1 if old in "+-" else _STRAINED)
    elif old in MIRRORED:
        is_strictness = old[0] == other[0]
        yield Swap(node, other, "operator", 1 if is_strictness else 0.4, is_strictness)
    elif old in LOGICAL:
        yield Swap(node, other, "operator", 0.5, is_near_miss=True)
    else:
        is_opposite = NEGATED.get(old) == other
        yield Swap(node, other, "operator", _STRAINED, is_near_miss=not is_opposite)


def _numbers(node: Node) -> Iterator[Swap]:
    if node.has("number") and node.text in ("0", "1", "2"):
        value = int(node.text)
        # Any other number means something, and its neighbours do not.
        is_offset = node.parent is not None and node.parent.operator.rstrip("=") in ARITHMETIC
        for other in (value + 1, value - 1):
            if other > 0 or (other == 0 and not is_offset):
                yield Swap(node, str(other), "constant", 0.7, is_near_miss=True)


def _is_plain_use(node: Node) -> bool:
    # Which error is raised or caught is plain from the line itself.
    is_error = re.search(r"(?:Error|Exception)$", node.text)
    return not is_error and not node.has("binding", "parameter", "shorthand", "label")


def _variables(function: Function, node: Node) -> Iterator[Swap]:
    if not scopes_of(function).resolve(node):
        return
    whole = next((n for n in node.ancestors() if n.has("call", "binary", "assignment")), node)
    # Nobody writes `x == x`, or `x.equals(x)`.
    beside = {leaf.text for leaf in whole.leaves()}
    for name, likeness in lookalikes(function, node)[:4]:
        if name not in beside:
            yield Swap(node, name, "variable", min(likeness, 3) / 2, is_near_miss=is_truth(node))


def _names(case: Case, function: Function, node: Node) -> Iterator[Swap]:
    """Members, functions and constants, where the name is no local's."""
    if scopes_of(function).resolve(node):
        return
    is_receiver = node.text in function.language.settings.receivers
    if node.has("call.name", "member.name"):
        kind = "call" if node.has("call.name") else "member"
        for name, credibility in vocabulary_of(case).members_like(function, node):
            yield Swap(node, name, kind, credibility)
    elif node.is_variable and not node.has("member.object") and not is_receiver:
        for name, credibility in vocabulary_of(case).globals_like(node):
            yield Swap(node, name, "member", credibility)


def _negations(function: Function, node: Node) -> Iterator[Swap]:
    parent = node.parent
    if parent is None or parent.has("not") or not is_truth(node):
        return
    statement = node.statement
    # Nobody writes `unless not`, or `if not` before an `else`.
    if statement and (len(statement.find("block")) > 1 or "unless " in statement.text):
        return
    if node.has("not") and len(node.operands) == 1:
        yield Swap(node, node.operands[0].text, "negation", _STRAINED)
    elif node.has("name", "member", "call"):
        yield Swap(node, function.language.settings.negation + node.text, "negation", _STRAINED)


def _idioms(function: Function, node: Node) -> Iterator[Swap]:
    if node.is_statement or node.has("assignment.target", "block") or "\n" in node.text:
        return
    for old, new in bank.rewrites(function.language):
        if holes := patterns.match(old, node):
            text = patterns.filled(new, holes, node)
            # A method that is not called is plain to see.
            if node.text != f"{text}()":
                yield Swap(node, text, "idiom", 0.7, is_near_miss=True)
