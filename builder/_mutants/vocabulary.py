"""The members, functions, constants and strings that are known to exist around a defect."""

import re
from functools import cached_property, lru_cache

from builder._questions.case import Case
from builder._syntax.calls import Usage, parameters_of, usage_at, usages_of
from builder._syntax.canonical import messages_in
from builder._syntax.lines import words
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node

_MOST = 5


def _style(name: str) -> str:
    """Tells `MAX_SIZE` from `Size`, `size` and `__size__`."""
    letters = name.lstrip("_$@")
    case = "upper" if letters.isupper() else "title" if letters[:1].isupper() else "lower"
    return case + "__" * name.endswith("__") + "".join(re.findall(r"[$@?]", name))


def _look(literal: str) -> str:
    """Tells `"GET"` from `"get"`, `"/"` and `'c'`."""
    look = re.sub(r"[a-z_]+", "a", re.sub(r"[A-Z_]{2,}", "A", literal[1:-1]))
    return literal[0] + re.sub(r"[^\w]+", "-", look)[:3]


def _setting(node: Node) -> str:
    """What a name is used for, as far as the syntax around it shows."""
    whole = node
    while whole.parent and whole.parent.has("member", "call") and whole.parent.holds(node):
        if whole.has("member.object", "call.arguments"):
            break
        whole = whole.parent
    parent = whole.parent
    if parent and parent.has("call.arguments") and parent.parent:
        callee = parent.parent.part("call.name")
        return f"argument of {callee.text if callee else ''}"
    is_tested = whole.has("condition") or (parent and parent.has("not", "condition"))
    return "tested" if is_tested else f"{parent.type} {parent.operator}" if parent else ""


class Vocabulary:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._symptom_words = case.symptom.words

    @cached_property
    def _functions(self) -> list[Function]:
        """The faulty functions and the others of their file, whose names are all in reach."""
        case = self._case
        near = case.definitions("neighbour", "callee", "caller", "sibling")
        parsed = [case.parsed(each) for each in near if each.path == case.defect.path]
        return [*(place.faulty for place in case.places), *filter(None, parsed[:10])]

    @cached_property
    def _usages(self) -> dict[Usage, set[str]]:
        """Each call or member in use, with the settings that it is seen in."""
        found: dict[Usage, set[str]] = {}
        for function in self._functions:
            names = function.find("call.name", "member.name")
            for name, usage in zip(names, usages_of(function), strict=True):
                found.setdefault(usage, set()).add(_setting(name))
        return found

    @cached_property
    def _methods(self) -> list[tuple[str, int]]:
        """The name and arity of each other method of the faulty function's class."""
        separator = self._case.language.settings.separator
        owner = self._case.defect.symbol.rpartition(separator)[0]
        return [
            (definition.name, len(parameters_of(function)))
            for definition in self._case.definitions("neighbour", "callee", "sibling")
            if definition.symbol.rpartition(separator)[0] == owner
            and definition.path == self._case.defect.path
            and (function := self._case.parsed(definition))
        ]

    def members_like(self, function: Function, name: Node) -> list[tuple[str, float]]:
        """Names that fit the same receiver and the same number of arguments."""
        own, setting = usage_at(function, name), _setting(name)
        known = {
            usage.name: setting in settings
            for usage, settings in self._usages.items()
            if (usage.receiver, usage.arity) == (own.receiver, own.arity)
        }
        if not own.is_foreign:
            known = {each: False for each, arity in self._methods if arity == own.arity} | known
        return self._ranked(own.name, known)

    def globals_like(self, name: Node) -> list[tuple[str, float]]:
        """Constants, classes and fields that are named without a receiver."""
        known: dict[str, bool] = {}
        for function in self._functions:
            for node in function.nodes:
                is_global = node.is_variable and not scopes_of(function).resolve(node)
                if is_global and not node.has("call.name", "member.object"):
                    known[node.text] = known.get(node.text) or _setting(node) == _setting(name)
        alike = {other: fits for other, fits in known.items() if words(other) & words(name.text)}
        return self._ranked(name.text, alike)

    def strings_like(self, string: Node) -> list[tuple[str, float]]:
        known = {
            node.text: 1.0 + bool(words(node.text) & self._symptom_words)
            for function in self._functions
            for node in function.find("string")
            if not node.children and len(node.text) < 30 and _look(node.text) == _look(string.text)
            if node.text != string.text and _setting(node) == _setting(string)
            if node not in messages_in(function)
        }
        return sorted(known.items(), key=lambda pair: -pair[1])[:_MOST]

    def _ranked(self, name: str, known: dict[str, bool]) -> list[tuple[str, float]]:
        """`known` says of each name whether it was seen in the same setting."""
        scored = []
        is_tag = not _style(name).startswith("lower")
        for other, fits in known.items():
            shared = len(words(name) & words(other))
            # One thing in common is not enough: `return KeyError` is no rival to `return Empty`.
            if (
                other != name
                and _style(other) == _style(name)
                and fits + min(shared, 2) + is_tag > 1
            ):
                hinted = bool(words(other) & self._symptom_words)
                scored.append((other, 0.25 * 2 ** (fits + min(shared, 2) + hinted)))
        return sorted(scored, key=lambda pair: -pair[1])[:_MOST]


@lru_cache(maxsize=2)
def vocabulary_of(case: Case) -> Vocabulary:
    return Vocabulary(case)
