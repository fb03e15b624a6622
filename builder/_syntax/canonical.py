"""Forms of code that are equal whenever the code is plainly the same."""

import re
from collections.abc import Iterable
from itertools import accumulate

from builder._syntax.messages import is_logging, messages_in
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node, once_per_function

MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_OPPOSITES = {"==": "!=", "===": "!==", "is": "is not", "in": "not in"}
NEGATED = _OPPOSITES | {negative: positive for positive, negative in _OPPOSITES.items()}
SYMMETRIC = frozenset({"==", "!=", "===", "!==", "is", "is not"})
CONJUNCTIONS = frozenset({"and", "&&"})
DISJUNCTIONS = frozenset({"or", "||"})
LOGICAL = CONJUNCTIONS | DISJUNCTIONS

_REWRITABLE = frozenset({"binary", "not", "assignment"})
_QUOTED = re.compile(r"(?s)[uU]?([A-Za-z@$]*)(\"\"\"|'''|[\"'`])(.*)\2")


class _Former:
    """Sees through layout, comments, annotations, brackets and equivalent expressions."""

    def form(self, node: Node) -> str:
        if node.shape is None:
            node.shape = self._compose(node)
        return node.shape

    def _compose(self, node: Node) -> str:
        if not node.children:
            return node.shape or _token(node)
        roles = node.roles
        if "group" in roles and node.bare is not node:
            return self.form(node.bare)
        if not _REWRITABLE.isdisjoint(roles) and (form := self._equivalent(node)):
            return form
        # A block's brackets say nothing, but a word such as Ruby's `ensure` does.
        is_block = "block" in roles
        children = (
            [c for c in node.visible if c.named or c.type.isalpha()] if is_block else node.visible
        )
        parts = [*filter(None, map(self.form, children))]
        if len(parts) == 1 and "collection" not in roles:
            return parts[0]
        return f"\x02{' '.join(parts)}\x03" if parts else ""

    def _equivalent(self, node: Node) -> str:
        operands, operator = node.operands, node.operator
        if node.has("not") and len(operands) == 1:
            inner = operands[0].bare
            if inner.has("binary") and inner.operator in NEGATED and len(inner.operands) == 2:
                return _binary(NEGATED[inner.operator], *map(self.form, inner.operands))
        elif node.has("binary") and len(operands) == 2:
            return _binary(operator, *map(self.form, operands))
        elif node.has("assignment") and len(operands) == 2 and operator[:-1] in ("+", "-", "*"):
            target, value = map(self.form, operands)
            return f"\x02{target} = {_binary(operator[:-1], target, value)}\x03"
        return ""


def _binary(operator: str, left: str, right: str) -> str:
    if operator in (">", ">="):
        operator, left, right = MIRRORED[operator], right, left
    elif operator in SYMMETRIC or operator == "*" or (operator == "+" and left.isdigit()):
        left, right = sorted((left, right), key=lambda form: (form.isdigit(), form))
    return f"\x02{left} {operator} {right}\x03"


def _token(node: Node) -> str:
    if not node.named and node.type.isalpha():
        return node.type
    if "string" in node.roles and (quoted := _QUOTED.fullmatch(node.text)):
        content = re.sub(r"\\([\"'])", r"\1", quoted[3])
        return f'{quoted[1].lower() if quoted[1] != "r" or chr(92) in content else ""}"{content}"'
    if node.parent and "string" in node.parent.roles:
        is_quote = node in (node.parent.children[0], node.parent.children[-1])
        return node.text.replace("'", '"') if is_quote else node.text
    # Blanks count within a pattern or a character, but not where they lay out several lines.
    is_exact = node.named and ("\n" not in node.text or "string" in node.roles)
    return node.text.strip("\n") if is_exact else " ".join(node.text.split())


class _BehaviourFormer(_Former):
    """Also sees through the names of locals, logging, and the wording of messages."""

    def __init__(self, function: Function) -> None:
        self._replaced: dict[Node, str] = {}
        for number, local in enumerate(
            () if function.find("reflection") else scopes_of(function).locals
        ):
            if function.folds.hides(local.name):
                continue
            unnamed = [node for node in local.occurrences if "shorthand" not in node.roles]
            self._replaced |= dict.fromkeys(unnamed, f"\x02local {number}\x03")
        self._replaced |= dict.fromkeys(messages_in(function), "\x02message\x03")
        self._replaced |= {node: "" for node in function.statements if is_logging(function, node)}

    def form(self, node: Node) -> str:
        replaced = self._replaced.get(node)
        return self._compose(node) if replaced is None else replaced


def shape(node: Node) -> str:
    """A node's form, with its names kept."""
    return _Former().form(node) if node.shape is None else node.shape


@once_per_function
def behaviour(function: Function) -> str:
    """A function's form, without anything that only a reader or a log would notice."""
    return _BehaviourFormer(function).form(function.root)


def has_telling_word(function: Function, lines: Iterable[int], unless_in: str) -> bool:
    """Whether these lines hold a word that `behaviour` keeps, and that another text lacks.

    That shows two versions to differ, at a small part of the cost of forming either.
    """
    starts = [0, *accumulate(len(line) + 1 for line in function.lines)]
    for line in lines:
        for word in re.finditer(r"\w+", function.lines[line]):
            if word[0] not in unless_in and _is_kept(function, starts[line] + word.start()):
                return True
    return False


def _is_kept(function: Function, offset: int) -> bool:
    """Whether the token at an offset surely stands in the function's behaviour as it is written."""
    node = function.root
    while node.children:
        inner = next((child for child in node.visible if child.start <= offset < child.end), None)
        if inner is None or (not inner.named and node.has("not", "block")):
            return False
        node = inner
        if node in messages_in(function) or (node.is_statement and is_logging(function, node)):
            return False
    is_local = node.is_variable and node.text in function.bound_names
    is_local = is_local and not function.folds.hides(node.text)
    return not (is_local or node.has("operator") or node.within("string"))
