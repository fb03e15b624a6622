"""The small mistakes that can be made anywhere in a Python function."""

from builder._mutants.removals import removals
from builder._mutants.swaps import plain_swaps, swappable
from builder._questions.printing import quoted
from builder._records import Slip
from builder._syntax.languages import language_named
from builder._syntax.lines import line_hunks, splice
from builder._syntax.tree import Node, parse_function

# A less credible swap is plain to see.
_QUIET = 0.4


def slips_in(text: str) -> list[Slip]:
    function = parse_function(language_named("python", "function.py"), text)
    if function is None:
        return []

    def slip(node: Node, changed: str, change: str) -> Slip:
        edits = tuple(line_hunks(function.lines, changed.split("\n")))
        return Slip(line=node.line, edits=edits, change=change)

    found = [
        slip(each.node, each.text, f"the missing {each.kind} {quoted(each.node.text)}")
        for each in removals(function)
        # Without types, any call of one argument would pass for a conversion.
        if each.kind != "conversion"
    ]
    for node in swappable(function):
        for swap in plain_swaps(function, node):
            # The order of a set cannot be worked out.
            is_unordered = swap.text.partition("(")[0] == "set"
            if swap.credibility < _QUIET or is_unordered:
                continue
            changed = splice(text, [(node.start, node.end, swap.text)])
            found.append(slip(node, changed, f"{quoted(swap.text)} for {quoted(node.text)}"))
    return [each for each in found if each.edits]
