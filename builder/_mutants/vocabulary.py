"""The members, functions, constants and strings that are known to exist around a defect."""

import re
from collections.abc import Sequence
from functools import cached_property

from builder._syntax.calls import Usage, usage_at, usages_of
from builder._syntax.lines import words
from builder._syntax.messages import messages_in
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node

_MOST = 3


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
    """Read from some functions of one file, whose names are all in reach of each other."""

    def __init__(self, functions: Sequence[Function] = ()) -> None:
        self._functions = functions

    @cached_property
    def _usages(self) -> dict[Usage, set[str]]:
        """Each call or member in use, with the settings that it is seen in."""
        found: dict[Usage, set[str]] = {}
        for function in self._functions:
            names = function.find("call.name", "member.name")
            for name, usage in zip(names, usages_of(function), strict=True):
                found.setdefault(usage, set()).add(_setting(name))
        return found

    def members_like(self, function: Function, name: Node) -> list[tuple[str, float]]:
        """Names that fit the same receiver and the same number of arguments."""
        own, setting = usage_at(function, name), _setting(name)
        known = {
            usage.name: setting in settings
            for usage, settings in self._usages.items()
            if (usage.receiver, usage.arity) == (own.receiver, own.arity)
        }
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

    def strings_like(self, string: Node) -> list[str]:
        known = [
            node.text
            for function in self._functions
            for node in function.find("string")
            if not node.children and len(node.text) < 30 and _look(node.text) == _look(string.text)
            if node.text != string.text and _setting(node) == _setting(string)
            if node not in messages_in(function)
        ]
        return list(dict.fromkeys(known))[:_MOST]

    def _ranked(self, name: str, known: dict[str, bool]) -> list[tuple[str, float]]:
        """`known` says of each name whether it was seen in the same setting."""
        scored = []
        is_tag = not _style(name).startswith("lower")
        for other, fits in known.items():
            shared = len(words(name) & words(other))
            # One thing in common is not enough: `return KeyError` does not pass for `return Empty`.
            if (
                other != name
                and _style(other) == _style(name)
                and fits + min(shared, 2) + is_tag > 1
            ):
                scored.append((other, 0.2 * (1 + fits + min(shared, 2))))
        return sorted(scored, key=lambda pair: -pair[1])[:_MOST]
