"""Forms of code that are equal whenever the code is plainly the same."""

import re
from functools import lru_cache

from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node

MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_OPPOSITES = {"==": "!=", "===": "!==", "is": "is not", "in": "not in"}
NEGATED = _OPPOSITES | {negative: positive for positive, negative in _OPPOSITES.items()}
SYMMETRIC = frozenset({"==", "!=", "===", "!==", "is", "is not"})
CONJUNCTIONS = frozenset({"and", "&&"})
DISJUNCTIONS = frozenset({"or", "||"})
LOGICAL = CONJUNCTIONS | DISJUNCTIONS

_PROSE = re.compile(r"[A-Za-z][a-z']+[,:]? [a-z']+[,:]? [a-z']{2,}")
_QUOTED = re.compile(r"(?s)[uU]?([A-Za-z@$]*)(\"\"\"|'''|[\"'`])(.*)\2")


class _Former:
    """Sees through layout, comments, annotations, brackets and equivalent expressions."""

    def form(self, node: Node) -> str:
        if node.shape is None:
            node.shape = self._compose(node)
        return node.shape

    def _compose(self, node: Node) -> str:
        if not node.children:
            return _token(node)
        if node.bare is not node:
            return self.form(node.bare)
        if node.has("binary", "not", "assignment") and (form := self._equivalent(node)):
            return form
        children = node.operands if node.has("block") else node.visible
        parts = [part for part in map(self.form, children) if part]
        if len(parts) == 1 and not node.has("collection"):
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
    if node.has("string") and (quoted := _QUOTED.fullmatch(node.text)):
        content = re.sub(r"\\([\"'])", r"\1", quoted[3])
        return f'{quoted[1].lower() if quoted[1] != "r" or chr(92) in content else ""}"{content}"'
    if node.parent and node.parent.has("string"):
        return node.text.replace("'", '"')
    return " ".join(node.text.split())


class _BehaviourFormer(_Former):
    """Also sees through the names of locals, logging, and the wording of messages."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._scopes = scopes_of(function)
        self._numbers = {local: number for number, local in enumerate(self._scopes.locals)}

    def form(self, node: Node) -> str:
        if node.is_statement and is_logging(self._function, node):
            return ""
        if is_message(self._function, node):
            return "\x02message\x03"
        local = self._scopes.resolve(node)
        if local and not node.has("shorthand"):
            return f"\x02local {self._numbers[local]}\x03"
        return self._compose(node)


def shape(node: Node) -> str:
    """A node's form, with its names kept."""
    return _Former().form(node)


@lru_cache(maxsize=128)
def behaviour(function: Function) -> str:
    """A function's form, without anything that only a reader or a log would notice."""
    return _BehaviourFormer(function).form(function.root)


def is_logging(function: Function, statement: Node) -> bool:
    core = statement.core
    if core.has("branch"):
        inner = [child for block in core.find("block") for child in block.operands]
        return bool(inner) and all(is_logging(function, child) for child in inner)
    return core.has("call") and bool(re.match(function.language.settings.logging, core.text))


def is_message(function: Function, node: Node) -> bool:
    """Whether a node is text meant for people: prose, or what an error is built from."""
    if node.has("string") and _PROSE.search(node.text):
        return True
    parent = node.parent
    if not parent or not node.named:
        return False
    if parent.has("call.arguments") and parent.parent:
        heading = node.source[parent.parent.start : parent.start]
    elif node.has("assignment.value"):
        heading = node.source[parent.start : node.start]
    else:
        return node.has("string") and parent.has("throw")
    wanted = parent.parent is not None and re.search(function.language.settings.messages, heading)
    return bool(wanted) and any(" " in string.text for string in node.find("string"))
