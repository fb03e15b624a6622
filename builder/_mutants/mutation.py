"""What an operator does to a function, and the mutant that results."""

from collections.abc import Iterable
from dataclasses import dataclass

from builder._syntax.lines import splice
from builder._syntax.tree import Node

# The credibility of a mutation that is valid, but that reads as a mistake even out of context.
STRAINED = 0.15


@dataclass(frozen=True)
class Mutation:
    """Other text for a range of a function's characters."""

    # The code that it is about.
    node: Node
    start: int
    end: int
    text: str
    description: str
    # How much the result looks like what a maintainer could have written. 1 is a typical bug.
    credibility: float = 1
    # It agrees with the original on most inputs, so only a run can tell them apart.
    is_subtle: bool = False
    operator: str = ""

    @property
    def result(self) -> str:
        """The whole function after it."""
        return applied([self])

    def overlaps(self, other: "Mutation") -> bool:
        return self.start <= other.end and other.start <= self.end


def applied(mutations: Iterable[Mutation]) -> str:
    """The function after several mutations that do not overlap."""
    first, *rest = mutations
    return splice(first.node.source, [(each.start, each.end, each.text) for each in (first, *rest)])


def substitution(node: Node, text: str, credibility: float, *, is_subtle: bool = False) -> Mutation:
    description = f"with {_brief(text)} for {_brief(node.text)}"
    return Mutation(node, node.start, node.end, text, description, credibility, is_subtle)


def omission(node: Node, start: int, end: int, credibility: float, kept: str = "") -> Mutation:
    """`node` goes, and with it the rest of the range but for `kept`."""
    return Mutation(node, start, end, kept, f"without {_brief(node.text)}", credibility, True)


def _brief(code: str) -> str:
    first = code.strip().partition("\n")[0][:60]
    return f"`{first}`" if first == code.strip() else f"`{first} ...`"
