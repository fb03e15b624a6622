"""What can be told about a value from the way that a function uses it."""

import re
from functools import lru_cache

from builder._syntax.canonical import LOGICAL, MIRRORED, NEGATED
from builder._syntax.lines import words
from builder._syntax.scopes import Local, scopes_of
from builder._syntax.tree import Function, Node

ARITHMETIC = frozenset({"+", "-", "*", "/", "//", "%", "<<", ">>"})
_COUNT_WORDS = words(
    "len length size count index idx pos position offset width height depth num total limit start"
    " end min max page"
)
_NUMERIC_TYPE = re.compile(
    r"(?i)(?:unsigned)?(?:u?int\w*|long|short|s?size_t|[iu](?:size|\d+)|number)"
)


def is_truth(node: Node) -> bool:
    """Whether an expression is tested, alone or as part of a condition."""
    while node.parent and not node.has("condition"):
        if not (node.parent.has("group", "not") or node.parent.operator in LOGICAL):
            return False
        node = node.parent
    return node.has("condition")


def is_comparison(node: Node) -> bool:
    return node.has("binary") and (node.operator in MIRRORED or node.operator in NEGATED)


def is_number(function: Function, node: Node) -> bool:
    node = node.bare
    if node.has("binary"):
        numbers = (is_number(function, operand) for operand in node.operands)
        return node.operator in ("-", "*", "/", "//") or (node.operator == "+" and any(numbers))
    if local := scopes_of(function).resolve(node):
        return "number" in _traits(function, local)
    name = node.part("call.name") if node.has("call") else node.part("member.name")
    counts = node.has("call", "member") and name and _last_word(name.text) in _COUNT_WORDS
    return node.has("number") or bool(counts)


def _last_word(name: str) -> str:
    return "".join(re.findall(r"[A-Z]?[a-z]+", name)[-1:]).lower()


@lru_cache(maxsize=256)
def _traits(function: Function, local: Local) -> frozenset[str]:
    traits = {f"word {word}" for word in words(local.name)}
    if _NUMERIC_TYPE.fullmatch(local.declared_type) or _last_word(local.name) in _COUNT_WORDS:
        traits.add("number")
    for node in local.occurrences:
        traits.update(filter(None, _traits_of_use(node)))
    return frozenset(traits)


def _traits_of_use(node: Node) -> list[str]:
    parent = node.parent
    if parent is None:
        return []
    if node.has("member.object"):
        name = parent.part("member.name")
        return [f"member {name.text}" if name else ""]
    if parent.has("call.arguments") and parent.parent:
        name = parent.parent.part("call.name")
        return [f"argument {name.text} {parent.operands.index(node)}" if name else ""]
    if parent.has("index"):
        return ["indexed" if node.start == parent.start else "subscript"]
    if parent.has("assignment") or is_comparison(parent) or parent.operator in ARITHMETIC:
        traits = ["number" if parent.operator in ("-", "*", "/", "//") else ""]
        return traits + [
            _trait_beside(node, other) for other in parent.operands if other is not node
        ]
    return ["tested"] if is_truth(node) else []


def _trait_beside(node: Node, other: Node) -> str:
    """What a variable has in common with a value that it is compared with or assigned."""
    if other.has("number", "string"):
        return "number" if other.has("number") else "text"
    if other.is_variable:
        return "beside " + " ".join(sorted((node.text, other.text)))
    name = other.part("call.name") if other.has("call") else None
    return f"from {name.text}" if name else ""


def lookalikes(function: Function, node: Node) -> list[tuple[str, int]]:
    """The locals that could stand where this one does, and how many traits each shares with it."""
    scopes = scopes_of(function)
    local = scopes.resolve(node)
    if local is None:
        return []
    own = _traits(function, local)
    found = []
    for other in scopes.visible_at(node.start):
        theirs = _traits(function, other)
        shared = own & theirs
        if local.declared_type and other.declared_type:
            likeness = (len(shared) + 2) * (local.declared_type == other.declared_type)
        elif ("number" in own) != ("number" in theirs):
            likeness = 0
        elif node.has("member.object"):
            likeness = len(shared) * any(trait.startswith(("member", "beside")) for trait in shared)
        else:
            likeness = len(shared)
        if likeness and other.name != local.name:
            found.append((other.name, likeness))
    return sorted(dict(found).items(), key=lambda pair: -pair[1])
