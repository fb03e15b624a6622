"""The calls that a function makes, the members that it uses, and its own signature."""

from typing import NamedTuple

from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node


class Usage(NamedTuple):
    """A call or a member access. `arity` is None if nothing is called."""

    receiver: str
    name: str
    arity: int | None
    # Whether the receiver is some object other than the function's own.
    is_foreign: bool
    # Whether that is a class or a module: a plain name that is no local.
    is_static: bool


def usage_at(function: Function, name: Node) -> Usage:
    """How a node in the role `call.name` or `member.name` is used."""
    receiver, arity, is_global = "", None, False
    if name.has("member.name"):
        member = next((node for node in name.ancestors() if node.has("member")), None)
        owner = member.part("member.object") if member else None
        receiver = owner.text if owner else ""
        is_global = bool(owner and receiver.isalnum() and not scopes_of(function).resolve(owner))
    if name.has("call.name"):
        call = next((node for node in name.ancestors() if node.has("call")), None)
        arguments = call.part("call.arguments") if call else None
        arity = len(arguments.operands) if arguments else 0
    is_own = not receiver or receiver in function.language.settings.receivers
    return Usage(receiver, name.text, arity, not is_own, is_global and not is_own)


def usages_of(function: Function) -> list[Usage]:
    return [usage_at(function, name) for name in function.find("call.name", "member.name")]


def calls_of(function: Function) -> list[Usage]:
    return [usage for usage in usages_of(function) if usage.arity is not None]


def parameters_of(function: Function) -> list[Node]:
    """What a caller passes: the parameters, without the receiver."""
    receivers = function.language.settings.receivers
    names = function.find("function.name")
    lists = [
        node for node in function.find("parameters") if not names or node.start > names[0].start
    ]
    return [node for each in lists[:1] for node in each.operands if node.text not in receivers]
