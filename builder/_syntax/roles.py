"""Which roles each node of a grammar plays, as its roles.scm files say."""

import re
from collections import defaultdict
from functools import cache
from operator import attrgetter
from typing import NamedTuple

import tree_sitter

Roles = frozenset[str]
Captures = dict[str, list[tree_sitter.Node]]

_TYPES = r"(\(\w+\)|\[(?:\s*\(\w+\))+\s*\])"
_BY_TYPE_ALONE = re.compile(rf"{_TYPES}((?: @[\w.]+)+)(?:\s|;.*)*")
# These are wanted of code that is never made into nodes, so they are always captured.
_CAPTURED = frozenset({"binding", "parameter", "reflection"})
_ATOMS = frozenset({"name", "number", "constant", "comment", "operator", "folded"})
_UNSEEN = frozenset({"comment", "docstring", "cosmetic"})


class Kind(NamedTuple):
    """What many nodes have in common."""

    type: str
    named: bool
    roles: Roles
    # Whether it bears on behaviour.
    is_visible: bool
    # Whether it is one token, whatever the grammar finds in it.
    is_atom: bool


class RoleRules:
    """Half of all captures follow from a node's type alone, and a table gives those for less."""

    def __init__(self, grammar: tree_sitter.Language, source: str) -> None:
        self._grammar = grammar
        self._query = query = tree_sitter.Query(grammar, source)
        self.by_type = defaultdict[str, Roles](Roles)
        # The types that are blocks, if only in some places.
        self.blocks = set(re.findall(r"\w+", " ".join(re.findall(f"{_TYPES} @block", source))))
        self.kind = cache(self._kind)
        ids = filter(grammar.node_kind_is_visible, range(grammar.node_kind_count))
        concrete, data = set(map(grammar.node_kind_for_id, ids)), source.encode()
        for index in range(query.pattern_count):
            pattern = data[query.start_byte_for_pattern(index) : query.end_byte_for_pattern(index)]
            if plain := _BY_TYPE_ALONE.fullmatch(pattern.decode()):
                types, roles = re.findall(r"\w+", plain[1]), Roles(plain[2].split(" @")[1:])
                if concrete.issuperset(types) and _CAPTURED.isdisjoint(roles):
                    query.disable_pattern(index)
                    for name in types:
                        self.by_type[name] |= roles

    def captures(self, node: tree_sitter.Node) -> Captures:
        """The roles within a node that do not follow from a type alone."""
        return tree_sitter.QueryCursor(self._query).captures(node)

    def _kind(self, kind_id: int, captured: Roles | None) -> Kind:
        name = self._grammar.node_kind_for_id(kind_id) or ""
        named = self._grammar.node_kind_is_named(kind_id)
        roles = (captured or Roles()) | (self.by_type[name] if named else Roles())
        is_visible = name not in ",;\n" and _UNSEEN.isdisjoint(roles)
        return Kind(name, named, roles, is_visible, not _ATOMS.isdisjoint(roles))


def roles_by_node(captures: Captures) -> dict[int, Roles]:
    roles: dict[int, Roles] = {}
    for role, nodes in captures.items():
        if role[0] != "_":
            alone = _with(None, role)
            for key in map(attrgetter("id"), nodes):
                roles[key] = _with(roles[key], role) if key in roles else alone
    return roles


@cache
def _with(roles: Roles | None, role: str) -> Roles:
    """There are few distinct sets of roles, so nodes share them."""
    return Roles({role, *(roles or ())})
