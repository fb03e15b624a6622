"""SPDX expressions without brackets: a choice among sets of licences that each apply at once."""

import re
from collections.abc import Iterable
from functools import lru_cache, reduce

Expression = frozenset[frozenset[str]]

# No choice at all, so that whatever it is joined with is unknown too.
UNKNOWN: Expression = frozenset()
_MOST_NAMES = 12


def all_of(names: Iterable[str]) -> Expression:
    together = frozenset(names)
    return frozenset([together]) if together else UNKNOWN


def both(first: Expression, second: Expression) -> Expression:
    choices = {one | other for one in first for other in second}
    return frozenset(choice for choice in choices if not any(less < choice for less in choices))


def names_in(expression: Expression) -> set[str]:
    return {name for choice in expression for name in choice}


def spell(expression: Expression) -> str:
    return " OR ".join(sorted(" AND ".join(sorted(choice)) for choice in expression))


@lru_cache(maxsize=64)
def parse(text: str) -> Expression:
    from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

    if len(text.split()) > 2 * _MOST_NAMES or text.count("(") > _MOST_NAMES:
        return UNKNOWN
    try:
        checked = canonicalize_license_expression(text)
    except InvalidLicenseExpression:
        return UNKNOWN
    return _choice(re.findall(r"[()]|[^\s()]+(?: WITH [^\s()]+)?", checked)[::-1])


def _choice(stack: list[str]) -> Expression:
    """Reads up to the end, or to the bracket that closes this level."""
    choices: list[list[Expression]] = [[]]
    while stack and (token := stack.pop()) != ")":
        if token == "OR":
            choices.append([])
        elif token != "AND":
            choices[-1].append(_choice(stack) if token == "(" else all_of([token]))
    return UNKNOWN.union(*(reduce(both, parts) for parts in choices if parts))
