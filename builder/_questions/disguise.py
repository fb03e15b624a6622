"""Renames and rewrites a function, line for line, so that it behaves alike but is not recalled."""

import re

from builder._syntax import patterns
from builder._syntax.canonical import MIRRORED
from builder._syntax.lines import has_word
from builder._syntax.scopes import Local, scopes_of
from builder._syntax.tree import Function, Node
from builder._syntax.values import is_truth

_SYNONYMS = {
    "result": "outcome",
    "res": "outcome",
    "ret": "outcome",
    "rv": "outcome",
    "value": "datum",
    "val": "datum",
    "item": "entry",
    "items": "entries",
    "element": "entry",
    "name": "ident",
    "index": "position",
    "idx": "position",
    "count": "tally",
    "start": "origin",
    "err": "problem",
    "error": "problem",
    "msg": "notice",
    "message": "notice",
    "data": "content",
    "buf": "chunk",
    "parts": "pieces",
    "part": "piece",
    "size": "extent",
    "current": "present",
}
_PREFIXES = ("the", "cur", "my", "this")
_REWRITTEN = frozenset({"binary", "conditional", "call", "not"})
_EQUALITIES = frozenset({"==", "!=", "===", "!=="})


def new_name(name: str, taken: set[str], salt: int, is_camel: bool) -> str:
    """A name that still says what the variable is for."""
    sigil = re.match(r"\$?_*", name)
    assert sigil
    stem = name[sigil.end() :]
    prefix = _PREFIXES[salt % len(_PREFIXES)]
    prefixed = prefix + stem[:1].upper() + stem[1:] if is_camel else f"{prefix}_{stem}"
    choices = [sigil[0] + each for each in (_SYNONYMS.get(stem), prefixed) if each]
    fits = stem[:1].islower()
    return next((each for each in choices if fits and each.lstrip("$") not in taken), name)


class Disguise:
    """One renaming, for every version of a defect's functions.

    Parameters keep their names, since callers may use them, and so do the words in `fixed_words`.
    """

    def __init__(self, functions: list[Function], fixed_words: set[str], salt: int) -> None:
        text = " ".join(function.text for function in functions)
        taken = set(re.findall(r"\w+", text))
        is_camel = len(re.findall(r"\b[a-z]+[A-Z]", text)) > len(re.findall(r"[a-z]_[a-z]", text))
        kept = set(fixed_words)
        for function in functions:
            scopes = scopes_of(function)
            kept |= {x.name for x in scopes.locals if x.is_parameter or x not in scopes.renamable}
        self._kept, self._taken, self._salt, self._is_camel = kept, taken, salt, is_camel
        self._names: dict[str, str] = {}
        for function in functions:
            self._learn(function)

    def _learn(self, function: Function) -> None:
        self._taken.update(re.findall(r"\w+", function.text))
        for name in (local.name for local in scopes_of(function).locals):
            if name not in self._kept and name not in self._names:
                self._names[name] = new_name(name, self._taken, self._salt, self._is_camel)
                self._taken.add(self._names[name].lstrip("$"))

    def _renaming(self, function: Function) -> dict[Local, str]:
        self._learn(function)
        renamable = (each for each in scopes_of(function).renamable if not each.is_parameter)
        names = {each: self._names[each.name] for each in renamable if each.name in self._names}
        # A function that was met later may already use the new name.
        return {each: name for each, name in names.items() if not has_word(name, function.text)}

    def function(self, function: Function) -> str:
        if function.unparsed:
            return function.text  # A name in a line that was not read would be left behind.
        renaming = self._renaming(function)
        # Every task shows the same functions.
        if (key := (Disguise, *renaming.items())) not in function.analyses:
            names = {node: name for local, name in renaming.items() for node in local.occurrences}
            text, root = function.text, function.root
            written = _Writer(function, names).node(root)
            function.analyses[key] = text[: root.start] + written + text[root.end :]
        return str(function.analyses[key])


class _Writer:
    def __init__(self, function: Function, names: dict[Node, str]) -> None:
        self._names = names
        self._equivalents = function.language.settings.edits.equivalents

    def node(self, node: Node) -> str:
        if not node.children:
            return self._names.get(node, node.text)
        may_change = not _REWRITTEN.isdisjoint(node.roles) and "\n" not in node.text
        if may_change and (rewritten := self._rewritten(node)):
            return rewritten
        pieces, offset = [], node.start
        for child in node.children:
            if child.children or child in self._names:
                pieces += [node.source[offset : child.start], self.node(child)]
                offset = child.end
        return "".join(pieces) + node.source[offset : node.end]

    def _rewritten(self, node: Node) -> str:
        operator, operands = node.operator, node.operands
        # Outside a condition, an overloaded comparison may build something that shows its order.
        is_comparison = len(operands) == 2 and (operator in MIRRORED or operator in _EQUALITIES)
        if is_comparison and is_truth(node) and all(map(_is_inert, operands)):
            left, right = (self.node(operand) for operand in operands)
            return f"{right} {MIRRORED.get(operator, operator)} {left}"
        for old, new in self._equivalents:
            if holes := patterns.match(old, node):
                around = sum(each.has("conditional") for each in node.ancestors())
                is_nested = len(node.find("conditional")) + around > 1
                return "" if is_nested else patterns.filled(new, holes, node, self.node)
        return ""


def _is_inert(node: Node) -> bool:
    """Whether an operand can change sides: it does nothing, and needs no brackets."""
    return not node.find("call", "assignment", "binary", "not", "conditional")
