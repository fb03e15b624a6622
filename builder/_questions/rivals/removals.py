"""Takes out of a function something that a fix could have put in."""

from collections.abc import Iterator
from dataclasses import dataclass

from builder._questions.rivals.swaps import swappable
from builder._syntax.canonical import LOGICAL
from builder._syntax.flow import always_exits
from builder._syntax.lines import indentation, splice
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node


@dataclass(frozen=True)
class Removal:
    # Such as "check", "step", "operand" or "argument".
    kind: str
    node: Node
    # The function without it.
    text: str


def removals(function: Function) -> list[Removal]:
    found: list[Removal] = []
    for node in swappable(function):
        if node.is_statement:
            found += _of_statement(function, node)
        elif node.parent and node.parent.has("branch", "try") and _is_clause(node):
            found.append(Removal("clause", node, _without_clause(function, node)))
        if node.has("call.arguments", "collection"):
            found += _of_elements(function, node)
        elif node.children and not node.is_statement and not node.has("assignment.target"):
            for kind, kept in _remnants(node):
                found.append(
                    Removal(kind, node, splice(function.text, [(node.start, node.end, kept.text)]))
                )
    return found


def stands_alone(function: Function, node: Node) -> bool:
    """Whether a node has its lines to itself."""
    return "\n".join(function.lines[node.line : node.last_line + 1]).strip(
        " \t;"
    ) == node.text.strip(" \t\n;")


def without_lines(function: Function, first: Node, last: Node) -> str:
    return "\n".join(function.lines[: first.line] + function.lines[last.last_line + 1 :])


def declares_for_later(function: Function, statement: Node) -> bool:
    """Whether later code needs a name that this statement declares."""
    return any(
        statement.holds(local.binding) and not statement.holds(local.occurrences[-1])
        for local in scopes_of(function).locals
        if local.occurrences
    )


def _of_statement(function: Function, statement: Node) -> Iterator[Removal]:
    core, block = statement.core, statement.parent
    is_fixture = statement.has("handler", "string", "import") or core.has("result", "function")
    if block is None or is_fixture or not stands_alone(function, statement):
        return
    if len(block.operands) > 1 and not declares_for_later(function, statement):
        kind = "check" if core.has("branch") else "exit" if always_exits(statement) else "step"
        is_last_word = core.has("return") and statement is block.operands[-1]
        if not is_last_word and not core.has("loop", "try"):
            yield Removal(kind, statement, without_lines(function, statement, statement))
    blocks = [
        node for node in core.find("block") if node.parent and node.parent.statement is statement
    ]
    blocks = [node for node in blocks if not any(o is not node and o.holds(node) for o in blocks)]
    if blocks and (core.has("try") or (core.has("branch") and len(blocks) == 1)):
        yield from _unwrapped(function, statement, blocks[0])


def _unwrapped(function: Function, statement: Node, block: Node) -> Iterator[Removal]:
    inner = [node for node in block.operands if not node.has("handler")]
    # Code after an exit that no longer has a condition could never run.
    is_last = statement.parent is not None and statement is statement.parent.operands[-1]
    if (
        inner
        and all(stands_alone(function, n) for n in inner)
        and (is_last or not always_exits(inner[-1]))
    ):
        outer, deeper = (indentation(function.lines[n.line]) for n in (statement, inner[0]))
        body = function.lines[inner[0].line : inner[-1].last_line + 1]
        lines = list(function.lines)
        lines[statement.line : statement.last_line + 1] = [
            outer + x.removeprefix(deeper) for x in body
        ]
        yield Removal("wrapper", statement, "\n".join(lines))


def _is_clause(node: Node) -> bool:
    """Whether a node is an `else`, a `catch` or the like, that begins with its own keyword."""
    holds_block = any(child.has("block") for child in node.children)
    return holds_block and not node.has("block", "branch") and node.text[:1].isalpha()


def _without_clause(function: Function, clause: Node) -> str:
    start = len(function.text[: clause.start].rstrip())
    return splice(function.text, [(start, clause.end, "")])


def _of_elements(function: Function, node: Node) -> Iterator[Removal]:
    elements = node.operands
    if len(elements) < 2 or node.has("assignment.target") or node.find("binding"):
        return
    for index, element in enumerate(elements):
        is_last = index == len(elements) - 1
        # A positional argument can go only from the end.
        is_named = any(child.has("label") for child in element.children)
        if node.has("collection") or is_named or is_last:
            span = (
                (elements[index - 1].end, element.end)
                if index
                else (element.start, elements[1].start)
            )
            kind = "entry" if node.has("collection") else "option" if is_named else "argument"
            yield Removal(kind, element, splice(function.text, [(*span, "")]))


def _remnants(node: Node) -> Iterator[tuple[str, Node]]:
    """The parts that could stand for the whole of an expression."""
    operands = node.operands
    if node.has("binary") and len(operands) == 2:
        if node.operator in LOGICAL or node.operator == "??":
            yield from (("operand", operand) for operand in operands)
        elif node.operator in ("+", "-", "|"):
            yield "term", operands[0]
    elif node.has("conditional"):
        yield from (("alternative", each) for each in operands if not each.has("condition"))
    elif node.has("call") and not (node.statement and node.statement.core is node):
        if not node.has("condition") and not node.within("throw"):
            yield from (("conversion", inner) for inner in converted_by(node))


def converted_by(call: Node) -> list[Node]:
    """The value that a call may only adjust: `x` in `int(x)` or in `x.strip()`."""
    arguments, name = call.part("call.arguments"), call.part("call.name")
    given = arguments.operands if arguments else []
    if name and name.has("member.name") and not given:
        member = next((node for node in name.ancestors() if node.has("member")), None)
        owner = member.part("member.object") if member else None
        return [owner] if owner and owner.text not in ("self", "this", "$this") else []
    return given if len(given) == 1 and given[0].has("name", "member", "call", "index") else []
