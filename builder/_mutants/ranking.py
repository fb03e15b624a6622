"""Applies every operator, and puts the results in order of credibility."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from builder._mutants.layout import mutable_nodes
from builder._mutants.mutation import Mutation
from builder._mutants.oddities import oddities
from builder._mutants.operators import OPERATORS
from builder._mutants.vocabulary import Vocabulary
from builder._syntax.canonical import behaviour
from builder._syntax.tree import Function, Node, parse_function

# These mostly change edge cases, which one test seldom has, so a run is often spent in vain.
_NOTICED = {"comparison": 0.3, "idiom": 0.3, "element": 0.5, "operand": 0.6, "transplant": 0.6}


def mutations(
    function: Function, vocabulary: Vocabulary | None = None, nodes: Iterable[Node] | None = None
) -> list[Mutation]:
    """All that the operators make of a function, or of some of its `mutable_nodes`."""
    known = vocabulary or Vocabulary([function])
    return [
        replace(mutation, operator=name)
        for node in (mutable_nodes(function) if nodes is None else nodes)
        for name, operator in OPERATORS.items()
        for mutation in operator.mutate(function, node, known)
    ]


def ranked(candidates: Iterable[Mutation], source: random.Random) -> list[Mutation]:
    """The more credible come first, give or take a factor of two for the seed to decide.

    Each counts for less than the last of its operator, so that no one sort fills the top.
    """
    scored = [
        (each.credibility * _NOTICED.get(each.operator, 1) * 2 ** source.random(), each)
        for each in candidates
    ]
    scored.sort(key=lambda pair: -pair[0])
    earlier = Counter[str]()
    for index, (score, each) in enumerate(scored):
        scored[index] = score / (1 + earlier[each.operator] / 5), each
        earlier[each.operator] += 1
    return [each for _, each in sorted(scored, key=lambda pair: -pair[0])]


def valid(
    function: Function, candidates: Iterable[Mutation], unlike: Function | None = None
) -> Iterator[Mutation]:
    """Those that parse, look no odder, and do not plainly behave like an earlier one."""
    seen, allowed = {behaviour(function), behaviour(unlike or function)}, oddities(function)
    for each in candidates:
        result = parse_function(function.language, each.result)
        if result is None or result.unparsed != function.unparsed:
            continue
        if _lacks_a_declaration(function, result):
            continue
        if behaviour(result) not in seen and oddities(result) <= allowed:
            seen.add(behaviour(result))
            yield each


def _lacks_a_declaration(function: Function, result: Function) -> bool:
    lost = function.bound_names - result.bound_names
    return bool(lost) and any(node.is_variable and node.text in lost for node in result.leaves)
