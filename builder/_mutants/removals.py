"""Takes out of a function something that a fix could have put in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from builder._mutants.swaps import swappable
from builder._syntax.canonical import LOGICAL
from builder._syntax.flow import always_exits
from builder._syntax.lines import indentation, splice
from builder._syntax.scopes import scopes_of
from builder._syntax.tree import Function, Node


@dataclass(frozen=True)
class Removal:
    # Such as "check", "step", "operand" or "argument".
    kind: str
    # What goes, or the first of it.
    node: Node
    # The function without it.
    text: str
    # For a conversion, the function that is no longer called.
    callee: str = ""


def removals(function: Function, run: int = 1) -> list[Removal]:
    """Statements go singly, and also `run` at a time."""
    found: list[Removal] = []
    for node in swappable(function):
        if node.is_statement:
            found += [each for size in {1, run} for each in _of_statements(function, node, size)]
            found += _unwrapped(function, node)
        elif _is_clause(node):
            start = len(function.text[: node.start].rstrip())
            found.append(Removal("clause", node, splice(function.text, [(start, node.end, "")])))
        if node.has("call.arguments", "collection"):
            found += _of_elements(function, node)
        elif node.children and not node.is_statement and not node.has("assignment.target"):
            found += _of_expression(function, node)
    return found


def stands_alone(function: Function, node: Node) -> bool:
    """Whether a node has its lines to itself."""
    lines = "\n".join(function.lines[node.line : node.last_line + 1])
    return lines.strip(" \t;") == node.text.strip(" \t\n;")


def declares_for_later(function: Function, statements: Sequence[Node]) -> bool:
    """Whether later code needs a name that these neighbouring statements declare."""
    start, end = statements[0].start, statements[-1].end
    return any(
        start <= local.binding.start < end <= local.occurrences[-1].start
        for local in scopes_of(function).locals
        if local.occurrences
    )


def _of_statements(function: Function, first: Node, size: int) -> Iterator[Removal]:
    assert first.parent
    siblings = first.parent.operands
    run = siblings[siblings.index(first) :][:size]
    last = run[-1]
    if len(run) < size or len(run) == len(siblings) or declares_for_later(function, run):
        return
    is_needed = any(
        node.has("handler", "string", "import") or node.core.has("result", "function", "return")
        for node in run
    )
    if not is_needed and all(stands_alone(function, node) for node in run):
        kind = "check" if last.core.has("branch") else "loop" if last.find("block") else "step"
        lines = function.lines[: first.line] + function.lines[last.last_line + 1 :]
        yield Removal("run of statements" if size > 1 else kind, first, "\n".join(lines))


def _unwrapped(function: Function, statement: Node) -> Iterator[Removal]:
    """The body of an `if` or a `try`, without the statement around it."""
    core = statement.core
    if not core.has("try", "branch") or not stands_alone(function, statement):
        return
    blocks = [node for node in core.find("block") if node.statement is statement]
    if not blocks or (core.has("branch") and (len(blocks) > 1 or _binds_in_heading(core))):
        return
    inner = [node for node in blocks[0].operands if not node.has("handler")]
    if not inner or not all(stands_alone(function, node) for node in inner):
        return
    # Code after an exit that no longer has a condition could never run.
    if not always_exits(inner[-1]) or core.has("try"):
        outer, deeper = (indentation(function.lines[node.line]) for node in (statement, inner[0]))
        body = function.lines[inner[0].line : inner[-1].last_line + 1]
        lines = list(function.lines)
        lines[statement.line : statement.last_line + 1] = [
            outer + line.removeprefix(deeper) for line in body
        ]
        yield Removal("wrapper", statement, "\n".join(lines))


def _binds_in_heading(branch: Node) -> bool:
    return any(node.has("binding") for node in branch.walk(into_blocks=False))


def _is_clause(node: Node) -> bool:
    """Whether a node is an `else`, a `catch` or the like, that begins with its own keyword."""
    holds_block = any(child.has("block") for child in node.children)
    is_part = node.parent is not None and node.parent.has("branch", "try")
    return is_part and holds_block and not node.has("block", "branch") and node.text[:1].isalpha()


def _of_elements(function: Function, node: Node) -> Iterator[Removal]:
    elements = node.operands
    if len(elements) < 2 or node.has("assignment.target") or node.find("binding"):
        return
    for index, element in enumerate(elements):
        is_named = any(child.has("label") for child in element.children)
        # A positional argument can go only from the end.
        if node.has("collection") or is_named or element is elements[-1]:
            start = elements[index - 1].end if index else element.start
            end = element.end if index else elements[1].start
            kind = "entry" if node.has("collection") else "option" if is_named else "argument"
            yield Removal(kind, element, splice(function.text, [(start, end, "")]))


def _of_expression(function: Function, node: Node) -> Iterator[Removal]:
    def leaving(kept: Node, kind: str, gone: Node, callee: str = "") -> Removal:
        return Removal(
            kind, gone, splice(function.text, [(node.start, node.end, kept.text)]), callee
        )

    operands = node.operands
    if node.has("binary") and len(operands) == 2:
        left, right = operands
        if node.operator in LOGICAL or node.operator in ("??", "+", "-", "|"):
            yield leaving(left, "operand" if node.operator not in "+-|" else "term", right)
        if node.operator in LOGICAL and left.operator != node.operator:
            yield leaving(right, "operand", left)
    elif node.has("conditional"):
        arms = [each for each in operands if not each.has("condition")]
        yield from (leaving(arm, "alternative", node) for arm in arms)
    elif node.has("call") and not node.has("condition") and not node.within("throw"):
        name, is_whole = node.part("call.name"), node.statement and node.statement.core is node
        if name and not is_whole and (inner := _converted(function, node, name)):
            yield leaving(inner, "conversion", node, name.text)


def _converted(function: Function, call: Node, name: Node) -> Node | None:
    """The value that a call may only adjust: `x` in `int(x)` or in `x.strip()`."""
    arguments = call.part("call.arguments")
    given = arguments.operands if arguments else []
    if len(given) == 1 and given[0].has("name", "member", "call", "index"):
        return given[0]
    member = next((node for node in name.ancestors() if node.has("member")), None)
    owner = member.part("member.object") if member and name.has("member.name") else None
    return (
        owner
        if owner and not given and owner.text not in function.language.settings.receivers
        else None
    )
